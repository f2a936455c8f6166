import pytest

from toikake.core.post import as_post
from toikake.tipqa.evaluation.squad import read_squad
from toikake.tipqa.evaluation.testsets import CONDITIONS, PostFilter, paragraphs


def read(folder):
    return {name: read_squad(folder / f"{name}.json") for name in CONDITIONS}


@pytest.mark.parametrize(
    ("title", "body", "reply", "kept"),
    [
        (0, 999, 11, True),
        (6, 0, 1999, True),
        (99, 1, 11, True),
        (5, 1, 11, False),
        (100, 1, 11, False),
        (0, 1000, 11, False),
        (0, 1, 10, False),
        (0, 1, 2000, False),
    ],
)
def test_the_papers_length_limits(title, body, reply, kept):
    post = as_post({"title": "題" * title, "body": "文" * body, "replies": ["答" * reply]})
    assert (PostFilter().objection(post) is None) == kept


@pytest.mark.parametrize(
    ("selection", "objection"),
    [
        (PostFilter(topics=("職業/就職活動",)), None),
        (PostFilter(topics=("料理", "就職活動")), None),
        (PostFilter(topics=("就職",)), "of another topic"),
        (PostFilter(keywords=("髪型", "es")), None),
        (PostFilter(keywords=("髪型",)), "without a keyword"),
    ],
)
def test_topics_and_keywords(selection, objection):
    post = {"topic": "職業 > 就職活動 > 面接", "body": "ＥＳの書き方は？", "replies": ["答" * 20]}
    assert selection.objection(as_post(post)) == objection


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\nb\n\nc", ["a\nb", "c"]),
        ("a\r\nb\r\n \r\nc", ["a\r\nb", "c"]),
        ("a\nb\n\n", ["a\nb"]),
        ("```\na\n\nb\n```\n\nc", ["```\na\n\nb\n```", "c"]),
    ],
)
def test_paragraphs(text, expected):
    assert [text[start:end] for start, end in paragraphs(text)] == expected


def test_labelled_posts_keep_their_answers_in_all_conditions(command, write, labelled, tmp_path):
    posts = write([labelled(), labelled(), labelled("c", topic="料理")])
    assert command("export", "tips", posts, "--topic", "家事", "-o", tmp_path / "set")[0] == 0
    sets = read(tmp_path / "set")
    tip = "クエン酸を入れて沸かすと取れます。"
    assert [gold.answer_text for own in sets.values() for gold in own] == [tip] * 8
    assert len({gold.id for own in sets.values() for gold in own}) == 8
    assert sets["original"][0].question == labelled()["body"]
    assert sets["simple-question"][0].context == labelled()["replies"][0]["text"]
    assert (sets["simple-both"][0].question, sets["simple-both"][0].context) == (
        "どう取りますか？",
        labelled()["replies"][0]["text"],  # it has no paragraph breaks
    )
    status, _, err = command("export", "tips", posts, "-o", tmp_path / "set")
    assert (status, "exists" in err) == (1, True)


def test_a_simple_context_is_the_paragraph_around_the_gold_answer(
    command, write, labelled, tmp_path
):
    paragraph = "こんにちは。\nクエン酸を入れて沸かすと取れます。\n私は毎月やります。"
    posts = write([labelled(reply=f"{paragraph}\n\n塊に害はありません。")])
    assert command("export", "tips", posts, "-o", tmp_path)[0] == 0
    assert read(tmp_path)["simple-context"][0].context == paragraph


def test_a_raw_post_gets_the_closest_paragraph_and_no_gold(command, write, tmp_path):
    replies = [
        "短い",
        "＞面接の服装は何がいいですか？\n\n面接の服装はスーツが無難です。\n\n頑張ってください。",
    ]
    posts = write([{"body": "大学生です。面接の服装は何がいいですか？", "replies": replies}])
    assert command("export", "tips", posts, "--fast", "-o", tmp_path)[0] == 0
    [gold] = read(tmp_path)["simple-both"]
    assert gold.question == "面接の服装は何がいいですか？"
    assert (gold.context, gold.answers) == ("面接の服装はスーツが無難です。", None)


def test_an_empty_selection_names_the_topics(command, write, labelled, tmp_path):
    status, _, err = command("export", "tips", write([labelled()]), "--topic", "x", "-o", tmp_path)
    assert (status, "暮らし > 家事" in err) == (1, True)
