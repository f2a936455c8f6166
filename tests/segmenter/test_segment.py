"""The shipped models, through the Python API."""

import itertools
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toikake
from toikake.core.post import MAX_POST_CHARACTERS, Post
from toikake.core.segments import CATEGORIES
from toikake.segmenter.model.pipeline import load_segmenter
from toikake.segmenter.model.schemes import to_chunks

both = pytest.mark.parametrize("fast", [True, False], ids=["fast", "default"])
KETTLE = "ケトルに白い塊が付きました。どうすれば取れますか？体に害はありますか？"
PARTS = ["Why is it red? ", "It broke. ", "Any ideas?\n", "壊れました。", "なぜですか？", "\0", " "]
PARTS += ["\n```\nwhy?\n```\n", "😢", "$x?$", "\r\n"]
PARTS += ["\n> Is it? ", "\n### Version\n", "\n-- \n", "How do I fix it? ", "\nError: no\n"]


def found(post, fast):
    return [(s.type, s.text) for s in toikake.segment(post, fast=fast).segments]


@both
def test_a_bare_question_takes_the_sentence_before(fast):
    first, second = toikake.segment(KETTLE, fast=fast).segments
    assert (first.type, first.text) == (
        "how-to",
        "ケトルに白い塊が付きました。どうすれば取れますか？",
    )
    assert first.core_text == "どうすれば取れますか？"
    assert (second.type, second.text) == ("yes-no", "体に害はありますか？")
    assert first.category == (None if fast else "instruction")


@both
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("札幌駅の近くで傘を買える店はどこですか", "location"),
        ("空が青いのはなぜですか？", "reason"),
        ("革靴のカビを落とす方法を教えてください。", "how-to"),
        ("how do i get mould off leather shoes", "how-to"),
        ("When does the ferry to Oslo leave?", "time"),
    ],
)
def test_one_question(text, kind, fast):
    assert found(text, fast) == [(kind, text)]


@both
@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "おかげさまで解決しました。ありがとうございました。",
        "I fixed it, thanks to all of you.",
        "```\nHow do I exit this loop?\n```",
        "$$\\text{Why is this true?}$$",
        "https://example.com/how?why=what",
    ],
)
def test_no_question(text, fast):
    assert found(text, fast) == []


@both
def test_the_body_repeats_the_title(fast):
    body = "What is the best way to descale a kettle? Also, why is the scale white?"
    result = toikake.segment({"title": "How do I descale a kettle?", "body": body}, fast=fast)
    assert [s.repeats for s in result.segments] == [None, 0, None]
    assert [s.type for s in result.questions] == ["how-to", "reason"]


@both
@pytest.mark.parametrize("title", ["空が青いのはなぜですか？夕方...", "空が青いのはな…"])
def test_a_title_cut_from_the_body_is_no_second_question(title, fast):
    body = "空が青いのはなぜですか？夕方に赤くなる時刻はいつですか？"
    result = toikake.segment({"title": title, "body": body}, fast=fast)
    assert result.segments == toikake.segment(body, fast=fast).segments
    assert result.sentences[0].tag == "O"


def test_another_language_has_no_segments():
    result = toikake.segment("Comment est-ce que je peux détartrer ma bouilloire sans vinaigre ?")
    assert (result.lang, result.segments, len(result.sentences)) == ("fr", (), 1)
    assert toikake.segment("なぜ空は青いのですか？", lang="en", fast=True).lang == "en"


@both
@settings(max_examples=40)
@given(*[st.lists(st.sampled_from(PARTS), max_size=size).map("".join) for size in (2, 12)])
def test_tags_offsets_and_segments_agree(fast, title, body):
    result = toikake.segment({"title": title, "body": body}, fast=fast)
    sentences = result.sentences
    chunks = to_chunks([sentence.tag for sentence in sentences])
    assert [(s.field, s.start, s.end, s.type) for s in result.segments] == [
        (sentences[b - 1].field, sentences[a].start, sentences[b - 1].end, t) for a, b, t in chunks
    ]
    for index, segment in enumerate(result.segments):
        assert segment.text == getattr(result.post, segment.field)[segment.start : segment.end]
        assert segment.core in [(s.start, s.end) for s in sentences if s.field == segment.field]
        assert segment.start <= segment.core[0] < segment.core[1] <= segment.end
        assert 0 < segment.score <= 1
        assert segment.repeats is None or segment.repeats < index
        assert segment.field == "title" or "```\nwhy" not in segment.text


@both
def test_a_long_post_is_read_to_its_end(fast):
    filler = "".join(f"On day {day} we walked along the coast to a village. " for day in range(80))
    question = "Where can I buy a map of Cornwall?"
    assert found(filler + question, fast)[-1] == ("location", question)


def test_a_post_does_not_depend_on_its_neighbours(examples):
    posts = [json.loads(line) for line in examples.read_text().splitlines()]
    assert list(toikake.segment_many(posts[::-1])) == [toikake.segment(p) for p in posts][::-1]


def test_segment_many_is_lazy_and_numbers_its_posts():
    results = toikake.segment_many(itertools.repeat(KETTLE), fast=True)
    assert [result.post.id for result in itertools.islice(results, 2)] == [1, 2]


def test_a_batch_gives_what_each_post_gives_alone(examples):
    posts = [*toikake.read(examples), {"id": "empty", "body": ""}] * 8
    results = toikake.segment_many([*posts, {"body": 3}], fast=True)
    assert list(itertools.islice(results, len(posts))) == [
        toikake.segment(p, fast=True) for p in posts
    ]
    with pytest.raises(toikake.RecordError, match=f"post {len(posts) + 1}:"):
        next(results)


def test_a_lone_surrogate_is_replaced_and_other_keys_pass_through():
    record = toikake.segment({"body": "a\ud800\0", "votes": 3}, fast=True).to_dict()
    assert (record["body"], record["votes"]) == ("a\ufffd\0", 3)


def test_refusals():
    with pytest.raises(toikake.RecordError, match="past the limit of 200,000"):
        toikake.segment("a" * (MAX_POST_CHARACTERS + 1), fast=True)
    with pytest.raises(toikake.RecordError, match="post 2: `body` must be text"):
        list(toikake.segment_many(["a", {"body": 3}], fast=True))
    with pytest.raises(toikake.RecordError, match="empty"):
        toikake.classify(" ")


@pytest.mark.parametrize(
    ("question", "kind", "category"),
    [
        ("How do I descale a kettle?", "how-to", "instruction"),
        ("Why does bread go stale?", "reason", "reason"),
        ("What is the difference between ale and lager?", "description", "comparison"),
        ("東京タワーが完成したのはいつですか？", "time", "factoid"),
        ("The kettle was bought in a shop last year.", None, "not-a-question"),
        ("昨日は家族で海に行きました。", None, "not-a-question"),
    ],
)
def test_classify(question, kind, category):
    result = toikake.classify(question)
    assert (result.type, result.category) == (kind, category)
    assert sum(result.category_scores.values()) == pytest.approx(1, abs=0.001)
    wide = question.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
    for form in (question.rstrip("?？"), question.lower(), wide):
        assert toikake.classify(form).category == category


def test_each_category_has_an_answer_structure():
    assert tuple(toikake.ANSWER_STRUCTURES) == CATEGORIES


@both
def test_a_post_that_asks_in_both_languages_gives_both(fast):
    post = {"title": "How do I reset the router?", "body": "保証は何年ですか？\nWhere is the shop?"}
    result = toikake.segment(post, fast=fast)
    assert [s.text for s in result.segments] == [post["title"], *post["body"].split("\n")]
    assert [sentence.tag[0] for sentence in result.sentences] == ["B"] * 3


@both
def test_no_segment_reaches_across_a_quote(fast):
    text = "My dough won't rise.\n> Is the yeast fresh?\nAny ideas?"
    assert [text for _, text in found(text, fast)] == ["Any ideas?"]


BACKGROUND = (
    "去年の春に海辺の町へ引っ越しました。家は古く、広い庭があります。"
    "隣には姉が犬と住んでいます。日曜日にはよく一緒に料理をします。"
    "先週は姉が市場でかご一杯の果物を買ってきてくれました。"
)


@pytest.fixture(scope="module")
def read_of():
    """What the transformer reads of a text, and the segments that come of it."""
    segmenter = load_segmenter()
    transformer = segmenter.classifier.transformer

    def read(text, **settings):
        seen = []

        def encode(ids, marks):
            seen.extend(ids)
            return transformer.encode(ids, marks)

        watched = replace(transformer, encode=encode)
        classifier = replace(segmenter.classifier, transformer=watched, **settings)
        found = replace(segmenter, classifier=classifier).segment(Post(body=text)).segments
        return transformer.vocabulary.tokenizer.decode(seen), [(s.type, s.text) for s in found]

    return read


def test_the_transformer_passes_over_distant_background(read_of):
    question = "りんごの切り口が茶色くなるのはなぜですか？"
    part, found = read_of(BACKGROUND + question)
    whole, found_in_whole = read_of(BACKGROUND + question, least_read={})
    assert found == found_in_whole == [("reason", question)]
    assert ("庭" in whole, "庭" in part, "切り口" in part) == (True, False, True)


def test_a_post_in_which_the_crfs_see_no_question_is_read_whole(read_of):
    assert read_of(BACKGROUND)[0].replace(" ", "").startswith(BACKGROUND)
