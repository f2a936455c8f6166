import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from recipes import public_sets, texts
from recipes.build import RecipeStage, without_missing
from recipes.data import SOURCES, fill
from recipes.splits import (
    SPLITS,
    digest,
    read_lines,
    split_names,
    strip_splits,
    texts_of,
    write_lines,
)
from toikake.core.errors import InputError

QUESTIONS = b"question,category\nWhy is ice slippery?,REASON\n"
LINES = "傘が壊れました。 https://shop.test/a?b  Big Blue は直せますか？\n雨の日は？ どうする？\n"
SPLIT = "labelled/tips/ja.dev.jsonl"
POSTS = [
    {
        "id": "a",
        "body": "傘が壊れました。\nhttps://example.com/item?id=1 Big Blue\nは直せますか？",
        "replies": [{"text": "雨の日は？\nどうする？", "accepted": True}],
    },
    {"id": "b", "body": "どこにもない投稿です。"},
]


@pytest.fixture
def run(tmp_path):
    """Fill a data folder from a local repository, which has moved on since the pinned commit."""
    folder = tmp_path / "host" / "owner" / "name"
    folder.mkdir(parents=True)

    def git(*arguments):
        call = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
        return subprocess.check_output(call, cwd=folder, text=True).strip()

    git("init", "-q")
    for questions in (QUESTIONS, b"changed"):
        (folder / "q.csv").write_bytes(questions)
        (folder / "posts.txt").write_text(LINES)
        git("add", ".")
        git("commit", "-qm", "Add")
    write_lines(tmp_path / "original" / SPLIT, POSTS)
    strip_splits(tmp_path / "original", tmp_path / "splits")
    entry = {"from": "q.csv", "sha256": public_sets.content_digest("q.csv", QUESTIONS)}

    def fill_from(commit="HEAD~", data="data", **others):
        own = {
            "commit": git("rev-parse", "--short", commit),
            "texts": {"posts.txt": "japanese_lines"},
            "files": {"set/q.csv": entry},
        }
        sources = others | {"owner/name": own}
        return fill(tmp_path / data, sources, tmp_path / "splits", (tmp_path / "host").as_uri())

    return fill_from


def test_the_pinned_files_and_the_labels_make_the_data(run, tmp_path):
    assert run() == run() == []
    assert (tmp_path / "data/public/set/q.csv").read_bytes() == QUESTIONS
    assert read_lines(tmp_path / "data" / SPLIT) == POSTS[:1]
    assert set((tmp_path / "data/missing.txt").read_text().split()) == {
        "b",
        digest(POSTS[1]["body"]),
    }


def test_other_content_or_a_lost_source_is_named_and_the_rest_is_made(run, tmp_path):
    lost, changed = run("HEAD", gone={"commit": "0000000"})
    assert lost.startswith("gone: ")
    assert changed.startswith("set/q.csv: its digest is")
    assert not (tmp_path / "data/public").exists()
    assert read_lines(tmp_path / "data" / SPLIT) == POSTS[:1]


def test_whole_splits_are_not_written_over(run, tmp_path):
    with pytest.raises(InputError, match="give another folder"):
        run(data="original")
    assert read_lines(tmp_path / "original" / SPLIT) == POSTS


def test_a_build_leaves_out_the_labels_of_missing_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(Path("labels/a.jsonl"), [{"id": "a"}, {"id": "b"}, {"input": ["0f", 0, 2]}])
    stages = [RecipeStage(["train", "labels/a.jsonl:5"], Path("model"))]
    [stage] = without_missing(stages, {"b", "0f"}, Path("build"))
    assert stage.arguments == ["train", "build/labels/a.jsonl:5"]
    assert read_lines(stage.files()[1]) == [{"id": "a"}]


def test_the_splits_hold_no_text_by_people():
    records = [record for name in split_names(SPLITS) for record in read_lines(SPLITS / name)]
    assert {len(bytes.fromhex(text)) for record in records for text in texts_of(record)} == {6}


def test_the_sources_name_readers_that_exist():
    for source in tomllib.loads(SOURCES.read_text()).values():
        assert set(source.get("texts", {}).values()) <= texts.TEXT_READERS.keys()
        for entry in source.get("files", {}).values():
            assert entry.get("convert", "copy") in public_sets.CONVERTERS


def test_doqa_loses_its_stand_in_for_no_answer(tmp_path):
    qas = [
        {"id": f"q#{turn}", "answers": [{"text": text, "answer_start": 0}]}
        for turn, text in enumerate(["Boil it.", "CANNOTANSWER", "Fry it."])
    ]
    path = tmp_path / "doqa-cooking-dev-v2.1.json"
    paragraph = {"context": "Boil it. CANNOTANSWER", "qas": qas}
    path.write_text(json.dumps({"data": [{"paragraphs": [paragraph]}]}))
    [article] = json.loads(public_sets.doqa([path]))["data"]
    [paragraph] = article["paragraphs"]
    assert (article["domain"], paragraph["context"]) == ("cooking", "Boil it.")
    assert [(qa["first_turn"], qa["is_impossible"]) for qa in paragraph["qas"]] == [
        (True, False),
        (False, True),
    ]


def test_quest_has_one_post_for_all_its_answers(tmp_path):
    (tmp_path / "q.csv").write_text(
        "qa_id,question_title,question_body,url,category,host,question_well_written\n"
        "9,Why?, a &lt;  b,u,c,h,1\n4,Why?, a &lt;  b,u,c,h,0.5\n"
    )
    post = json.loads(public_sets.quest([tmp_path / "q.csv"]))
    assert (post["id"], post["body"]) == ("quest:4", "a < b")
    assert post["labels"] == {"question_well_written": 0.75}


def test_ewt_keeps_the_answers_paragraphs(tmp_path):
    (tmp_path / "en_ewt-ud-dev.conllu").write_text(
        "# newdoc id = email-1\n# newpar id = p\n# text = Hi.\n"
        "# newdoc id = answers-1\n# newpar id = p\n# text = Why?\n1\tWhy\n\n# text = How?\n"
    )
    document = json.loads(public_sets.ewt_answers(list(tmp_path.iterdir())))
    assert document == {"id": "answers-1", "split": "dev", "paragraphs": [["Why?", "How?"]]}
