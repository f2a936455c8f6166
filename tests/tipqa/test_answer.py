import csv
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toikake
from toikake.cli.answers_views import answered_view
from toikake.core.results import parse_answers
from toikake.tipqa.model.limits import MAX_CONTEXT_CHARACTERS, MAX_QUESTION_CHARACTERS

ARTICLE = (
    "青葉橋は、宮城県の広瀬川に架かる橋である。1932年に技師の佐藤健一が設計し、"
    "長さは116メートルある。現在は歩行者専用となっている。"
)
KETTLE = "電気ケトルの底に付いた白い塊は、どうすれば取れますか？"
TIP = "水を満たしてクエン酸を大さじ一杯入れ、沸かしてから一時間置くと取れます。"
REPLY = f"こんにちは。\n{TIP}\n参考になれば幸いです。"
OTHER = "面接には紺のスーツで行くのが無難です。靴も磨いておきましょう。"


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        ("青葉橋を設計したのは誰？", ARTICLE, "佐藤健一"),
        ("青葉橋の長さは？", ARTICLE, "116メートル"),
        (KETTLE, REPLY, TIP),
        (
            "Who designed the Aoba Bridge?",
            "The Aoba Bridge is an arch bridge in Sendai. It was designed by Kenichi Sato in 1932.",
            "Kenichi Sato",
        ),
        (
            "How do I get limescale out of my kettle?",
            "Hi there! I boil vinegar in the kettle, and the limescale comes right off. Good luck!",
            "I boil vinegar in the kettle, and the limescale comes right off.",
        ),
    ],
)
def test_the_context_decides_between_phrase_and_sentences(question, context, expected):
    found = toikake.answer(question, context).answer
    assert found.text == context[found.start : found.end] == expected


def test_span_overrides_the_style():
    sentence = toikake.answer("青葉橋を設計したのは誰？", ARTICLE, span="sentences").answer
    assert "1932年に技師の佐藤健一が設計し、長さは116メートルある。" in sentence.text
    phrase = toikake.answer(KETTLE, REPLY, span="phrase").answer
    assert phrase.text in TIP
    assert phrase.text != TIP


def test_offsets_survive_characters_that_normalise_to_others():
    context = "😀㍿ｶﾞｲﾄﾞ㎏\r\n\0" + ARTICLE
    found = toikake.answer("青葉橋を設計したのは誰？", context).answer
    assert (found.start, found.text) == (context.index("佐藤"), "佐藤健一")


@pytest.mark.parametrize("context", ["", " \n\u3000", OTHER])
def test_an_empty_or_unrelated_context_gives_none(context):
    assert toikake.answer(KETTLE, context).answer is None


@pytest.mark.parametrize("question", ["電話を発明したのは誰？", "青葉橋の建設費はいくら？"])
def test_a_fact_that_the_passage_lacks_gives_none(question):
    assert toikake.answer(question, ARTICLE).answer is None


@pytest.mark.parametrize(
    "question",
    [
        "富士山の高さは何メートル？",
        "金閣寺を建てたのは誰？",
        "信濃川の長さは？",
        "東京タワーが完成したのは何年？",
    ],
)
def test_a_phrase_of_the_right_kind_about_something_else_is_no_answer(question):
    assert toikake.answer(question, ARTICLE).answer is None


@pytest.mark.parametrize(
    ("question", "tip"),
    [
        ("ポットの水垢はどうやって落としますか？", "クエン酸を入れて沸かすといいですよ。"),
        (
            "How do I get limescale out of my kettle?",
            "Fill it with equal parts water and white vinegar, boil it, and rinse.",
        ),
    ],
)
def test_a_right_reply_needs_no_word_of_the_question(question, tip):
    assert toikake.answer(question, f"Hi!\n{tip}").answer.text.endswith(tip)


@pytest.mark.parametrize("before", [0, 20, 40])
def test_an_answer_is_found_anywhere_in_a_long_context(before):
    filler = [f"第{n}回の市民祭は晴天に恵まれ、多くの屋台が並んだ。" for n in range(40)]
    context = "".join([*filler[:before], ARTICLE, *filler[before:]])
    assert toikake.answer("青葉橋を設計したのは誰？", context).answer.text == "佐藤健一"


def test_the_end_of_a_long_question_is_read():
    preamble = "昨日は一日中雨で、家でのんびり過ごしていました。" * 14
    unasked, asked = (toikake.answer(preamble + end, REPLY).answer for end in ("", KETTLE))
    assert TIP in asked.text
    assert (unasked.score if unasked else 0) < 0.5 < asked.score


@settings(max_examples=40)
@given(st.text(min_size=1, max_size=60), st.sampled_from([None, "phrase", "sentences"]))
def test_any_text_gives_a_span_of_itself(context, span):
    from toikake.api.answering import Answerer

    reading = Answerer().reader.read("これは何？", context, span)
    assert reading is None or 0 <= reading.span[0] < reading.span[1] <= len(context)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"question": "何？", "context": "あ" * (MAX_CONTEXT_CHARACTERS + 1)}, "context of 50,001"),
        ({"question": "何" * (MAX_QUESTION_CHARACTERS + 1), "context": "あ"}, "question of 4,001"),
        ({"body": KETTLE, "replies": ["あ" * (MAX_CONTEXT_CHARACTERS + 1)]}, "reply of 50,001"),
        ({"body": KETTLE, "replies": ["あ" * MAX_CONTEXT_CHARACTERS] * 41}, "limit of 2,000,000"),
        ({"question": " ", "context": "あ"}, "question is empty"),
        ({"question": "何？", "context": 3}, "`context` must be text"),
        ({"question": "何？"}, "--index"),
    ],
)
def test_bad_records_are_refused_by_name(record, message):
    with pytest.raises(toikake.RecordError, match=message):
        toikake.answer(record)


def test_each_question_is_answered_from_its_own_reply():
    post = {
        "body": f"{KETTLE}それと、就職の面接には何を着て行けばいいですか？",
        "replies": [{"text": OTHER, "id": "r7"}, {"text": ""}, {"text": REPLY}],
    }
    answered = toikake.answer(post)
    assert [found.reply for found in answered.answers] == [2, 0]
    assert answered.to_dict()["segments"][0]["answer"]["text"] == TIP
    assert (
        "reply 1 of 3 (id r7)"
        in answered_view(parse_answers(answered.to_dict()), searched=False).plain
    )


def test_the_command_takes_posts_and_passages_and_goes_past_a_bad_one(command, write):
    records = [
        {"question": KETTLE, "context": REPLY, "note": 1},
        {"question": KETTLE, "context": "あ" * (MAX_CONTEXT_CHARACTERS + 1)},
        {"body": KETTLE, "replies": [{"text": REPLY}]},
        {"body": KETTLE},
    ]
    status, (passage, post, unreplied), err = command("answer", write(records), "--workers", 1)
    assert status == 3
    assert "input.jsonl:2: a context of 50,001 characters" in err
    assert (passage["note"], passage["answer"]["text"]) == (1, TIP)
    assert post["segments"][0]["answer"]["reply"] == 0
    assert unreplied["segments"][0]["answer"] is None


def test_a_table_of_passages_comes_out_as_a_table(command, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f"Question,Context\n青葉橋の長さは？,{ARTICLE}\n", encoding="cp932")
    assert command("answer", source, "-o", output, "--workers", 1)[0] == 0
    [row] = csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines())
    assert row["answer.text"] == "116メートル"


def test_an_archive_answers_a_new_question_and_names_its_source(command, write, tmp_path):
    with toikake.Index(tmp_path / "index") as index:
        index.add(
            [
                {"id": "bare", "body": KETTLE},
                {"id": "kettle", "body": KETTLE, "replies": [OTHER, REPLY]},
                {"id": "suit", "body": "面接には何を着て行けばいいですか？", "replies": [OTHER]},
            ]
        )
    new = "電気ケトルの白い塊の取り方を教えてください。"
    asked = write([{"question": new}, {"body": new}, {"question": "富士山の高さは何メートル？"}])
    status, results, _ = command("answer", asked, "--index", tmp_path / "index", "--workers", 1)
    found = results[0]["answer"]
    assert (status, found["source"]["id"], found["reply"]) == (0, "kettle", 1)
    assert found["source"]["context"][found["start"] : found["end"]] == TIP
    assert results[1]["segments"][0]["answer"] == found
    assert results[2]["answer"] is None
    assert "nothing relevant" in answered_view(parse_answers(results[2]), searched=True).plain
    assert toikake.answer(new, index=tmp_path / "index").answer.source.id == "kettle"


def test_answering_imports_no_torch():
    code = "import sys, toikake; toikake.answer('Why?', 'No.'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_of_equal_replies_the_accepted_one_wins():
    post = {"body": KETTLE, "replies": [{"text": REPLY}, {"text": REPLY, "accepted": True}]}
    assert toikake.answer(post, fast=True).answer.reply == 1


@pytest.mark.parametrize(
    "spelling", ["ﾊﾞｲｵｶﾞｽﾌﾟﾗﾝﾄ", unicodedata.normalize("NFD", "バイオガスプラント")]
)
def test_kana_of_any_width_read_the_same(spelling):
    question = "{}を設計したのは誰？"
    context = "浄水場は1950年に山田太郎が設計した。{}は1998年にジョン・バードが設計した。"
    wide = "バイオガスプラント"
    expected = toikake.answer(question.format(wide), context.format(wide)).answer
    for asked, told in [(spelling, wide), (wide, spelling), (spelling, spelling)]:
        found = toikake.answer(question.format(asked), context.format(told)).answer
        assert (found.text, found.score) == ("ジョン・バード", expected.score)


def test_an_answer_in_half_width_kana_is_whole():
    context = "浄水場は1950年にｼﾞｮﾝ･ﾊﾞｰﾄﾞが設計した。"
    assert toikake.answer("浄水場を設計したのは誰？", context).answer.text == "ｼﾞｮﾝ･ﾊﾞｰﾄﾞ"


ASKED = {
    "en": (
        "How do I remove limescale from my kettle?",
        "Boil some white vinegar in it, then rinse.",
    ),
    "ja": (KETTLE, TIP),
}


@pytest.mark.parametrize(
    ("lang", "reply"),
    [
        ("en", "Thanks for asking how to remove limescale from a kettle. We'll answer by Friday."),
        ("en", "My kettle is full of limescale as well, and I have no idea what to do."),
        ("en", "What kind of kettle is it, steel or plastic?"),
        ("en", "> How do I remove limescale from my kettle?"),
        ("en", {"text": "Thanks, I will try removing the limescale tonight.", "by_asker": True}),
        ("ja", "電気ケトルの白い塊に関するご質問を頂戴しました。確認でき次第お返事します。"),
        ("ja", "うちの電気ケトルにも白い塊が付いていて、取り方を知りたいです。"),
        ("ja", "ケトルの材質は何ですか？"),
        ("ja", f"＞{KETTLE}"),
        ("ja", {"text": "ありがとうございます。白い塊、今夜取ってみます。", "by_asker": True}),
    ],
)
def test_a_reply_on_the_subject_is_not_yet_an_answer(lang, reply):
    question, tip = ASKED[lang]
    assert toikake.answer({"body": question, "replies": [reply]}, fast=True).answer is None
    found = toikake.answer({"body": question, "replies": [reply, tip]}, fast=True).answer
    assert (found.reply, found.text) == (1, tip)


def test_a_quoted_question_is_not_in_its_answer():
    post = {"body": KETTLE, "replies": [f"＞{KETTLE}\n{TIP}"]}
    assert toikake.answer(post, fast=True).answer.text == TIP


def test_an_answer_holds_all_of_a_long_code_block():
    code = "\n".join(["```", *(f"items{n} = items{n}[::-1]" for n in range(200)), "```"])
    tip = f"Use a slice with a negative step.\n\n{code}"
    post = {"title": "How do I reverse a list in Python?", "replies": [f"{tip}\n\nGood luck!"]}
    assert toikake.answer(post, fast=True).answer.text == tip


def test_a_question_that_is_asked_twice_has_one_answer(command, write):
    question, tip = ASKED["en"]
    post = {"title": question, "body": f"Our water is hard. {question}", "replies": [tip]}
    _, [result], err = command("answer", write([post]), "--workers", 1)
    first, again = result["segments"]
    assert (again["repeats"], again["answer"]) == (0, first["answer"])
    assert "answered: 1" in err


def test_top_gives_every_good_reply_and_votes_order_them(command, write, tmp_path):
    question, tip = ASKED["en"]
    other = "Citric acid dissolves limescale: boil a spoonful in the kettle."
    for votes, order in (((0, 40), [2, 1]), ((40, 0), [1, 2])):
        good = [{"text": text, "votes": n} for text, n in zip((tip, other), votes, strict=True)]
        post = {"body": question, "replies": ["Same here!", *good]}
        answered = toikake.answer(post, top=5, fast=True)
        assert [found.reply for found in answered.ranked[0]] == order
    table = tmp_path / "out.csv"
    assert (
        command("answer", write([post]), "--top", 2, "--fast", "--workers", 1, "-o", table)[0] == 0
    )
    [segment] = next(iter(toikake.read(table)))["segments"]
    assert segment["answers"] == answered.to_dict()["segments"][0]["answers"]
    assert segment["answers"][0] == segment["answer"]
