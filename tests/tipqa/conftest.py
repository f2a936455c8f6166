import json

import pytest

REPLY = "こんにちは。\nクエン酸を入れて沸かすと取れます。\n塊はミネラルなので害はありません。"


@pytest.fixture
def labelled():
    """Make a labelled post with two questions, of which the second is unanswered."""

    def make(id="a", topic="暮らし > 家事", reply=REPLY, **fields):
        body = f"ケトル{id}に白い塊が付きました。どう取りますか？値段はいくらですか？"
        start = body.index("どう")
        first = {"start": 0, "end": start + 8, "core": [start, start + 8], "answer": [7, 24]}
        second = {"start": start + 8, "end": len(body), "answer": None}
        segments = [
            {"field": "body", "type": "how-to", "category": "instruction", **first},
            {"field": "body", "type": "name", "category": "factoid", **second},
        ]
        post = {"id": id, "topic": topic, "body": body, "replies": [{"text": reply}]}
        return post | {"segments": segments} | fields

    return make


@pytest.fixture
def squad(tmp_path):
    """Write (question, context, answer text or None) as a SQuAD file, with ids q0, q1..."""

    def write(rows, name="squad.json"):
        paragraphs = [
            {
                "context": context,
                "qas": [
                    {
                        "id": f"q{index}",
                        "question": question,
                        "answers": [{"text": text, "answer_start": context.find(text)}]
                        if text
                        else [],
                    }
                ],
            }
            for index, (question, context, text) in enumerate(rows)
        ]
        path = tmp_path / name
        path.write_text(json.dumps({"version": "v2.0", "data": [{"paragraphs": paragraphs}]}))
        return path

    return write
