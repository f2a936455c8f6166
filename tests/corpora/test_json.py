import json

import pytest

from toikake.core.errors import InputError
from toikake.core.records import (
    IDS,
    MAX_RECORD_CHARACTERS,
    PAIRS,
    PASSAGES_OR_POSTS,
    QUESTIONS,
    Numbered,
)
from toikake.corpora.formats import json_records

POSTS = [
    {"id": "a", "body": '駅は "どこ" ですか？ ]}'},
    {"id": 2**70, "title": "Why?", "n": [1, {}]},
]
LINES = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in POSTS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.jsonl", LINES),
        ("p.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("p.jsonl", LINES.encode("utf-16")),
        ("p.jsonl", json.dumps(POSTS)),
        ("p.json", LINES.rstrip()),
        ("p.json", json.dumps(POSTS, indent=2)),
        ("p.json", "[\n" + LINES.replace("\n", ",\n", 1) + "]"),
        ("p.json", "".join(json.dumps(post, indent=1) for post in POSTS)),
        ("p.json", json.dumps({"total": 2, "items": POSTS})),
        ("p.json", '{"posts": [\n' + LINES.replace("\n", ",\n", 1) + "]}"),
        ("p.txt", LINES),
        ("p", json.dumps(POSTS)),
    ],
)
def test_every_layout_gives_the_same_posts(read, name, content):
    assert read(name, content) == POSTS


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"body": "cut', "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"body": "caf\xe9"}', "--encoding"),
        (b'{"votes": 1}', "--columns body=NAME"),
        (b'{"body": "x", "a": ' + b"[" * 100 + b"]" * 100 + b"}", "limit of 100 levels"),
        (b'{"a": ' + b"[" * 99_999, "limit of 100 levels"),
        (b'{"a": ' + b"1" * 5_000 + b"}", "digits"),
        (b'{"body": "' + b"x" * MAX_RECORD_CHARACTERS + b'"}', "limit of 16,000,000"),
    ],
    ids=range(8),
)
def test_a_bad_line_spoils_only_itself(read, line, reason):
    first, reject, last = read("p.jsonl", b'{"body": "a"}\n\n' + line + b'\n{"body": "b"}')
    assert (first, last) == ({"id": 1, "body": "a"}, {"id": 3, "body": "b"})
    assert isinstance(first["id"], Numbered)
    assert reject.startswith("p.jsonl:3: ")
    assert reason in reject


@pytest.mark.parametrize("name", ["p.jsonl", "p.json", "p"])
def test_a_bad_first_line_does_not_hide_the_format(read, name):
    reject, *posts = read(name, "oops\n" + LINES)
    assert reject.startswith(f"{name}:1: not valid JSON")
    assert posts == POSTS


def test_a_bad_item_of_an_array_spoils_only_itself(read):
    bad, scalar, good = read("p.json", '[\n{"body": oops},\n7,\n{"body": "b"}]')
    assert (bad[:9], scalar[:9], good["body"]) == ("p.json:2:", "p.json:3:", "b")


@pytest.mark.parametrize("cut", [1, 2, 20])
def test_a_truncated_array_is_an_error(read, cut):
    with pytest.raises(InputError, match="truncated"):
        read("p.json", json.dumps(POSTS)[:-cut])


def test_a_wrapped_list_may_be_longer_than_any_record(read, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 200)
    assert read("p.json", json.dumps({"n": 1, "data": POSTS * 9, "next": {}})) == POSTS * 9


def test_a_post_with_a_list_is_no_wrapper(read):
    post = {"items": [], "id": 1, "title": "Why?"}
    assert read("p.json", json.dumps(post)) == [post]


@pytest.mark.parametrize(
    ("record", "added"),
    [
        ({"question": "Why?"}, {"body": "Why?"}),
        ({"title": "T", "content": "Why?"}, {"body": "Why?"}),
        ({"質問": "なぜ", "回答": "さあ"}, {"body": "なぜ", "replies": [{"text": "さあ"}]}),
        ({"body": "Why?", "subject": 7, "questions": ["a"]}, {}),
        ({}, {"body": ""}),
    ],
)
def test_other_names_for_a_field_work_and_pass_through(read, record, added):
    assert read("p.jsonl", json.dumps(record)) == [{"id": 1, **record, **added}]


def test_nan_is_a_missing_value(read):
    assert read("p.jsonl", '{"title": NaN, "body": "x"}') == [{"id": 1, "title": None, "body": "x"}]


def test_other_kinds(read):
    assert read("q.jsonl", '{"text": "Why?"}', QUESTIONS)[0]["question"] == "Why?"
    assert read("q.jsonl", '{"a": "x", "b": "y"}', PAIRS)[0]["input"] == "y"
    assert "no `input`" in read("q.jsonl", '{"reference": "x"}', PAIRS)[0]
    assert read("q.jsonl", '{"id": 4}', IDS) == [{"id": 4}]
    both = '{"question": "q", "context": "c"}\n{"question": "q", "replies": ["r"]}'
    passage, post = read("q.jsonl", both, PASSAGES_OR_POSTS)
    assert (passage, post["body"]) == ({"question": "q", "context": "c"}, "q")


def test_reddit(read):
    submission = {"id": "x1", "subreddit": "tea", "author": "someone", "title": "Q&amp;A"}
    kept = {"id": "x1", "title": "Q&A", "topic": "tea"}
    lines = [
        {**submission, "selftext": text} for text in ("&gt; a&amp;#x200B;&amp;lt;", "[removed]")
    ]
    expected = [{**kept, "body": "> a&lt;"}, {**kept, "body": ""}]
    assert read("RS_2020-01", "\n".join(map(json.dumps, lines))) == expected
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": s} for s in lines]}}
    assert read("new.json", json.dumps(listing)) == expected
    assert "not a Reddit submission" in read("c.jsonl", '{"body": "x"}', format="reddit")[0]


def test_discourse(read):
    posts = [
        {"id": 1, "post_number": 1, "cooked": "<p>How?</p>"},
        {"id": 2, "post_type": 3, "cooked": "<p>This topic is now pinned.</p>"},
        {"id": 3, "post_type": 1, "cooked": "<p>So.</p>", "accepted_answer": True},
    ]
    topic = {"post_stream": {"posts": posts}, "id": 9, "title": "Help", "category_id": 4}
    replies = [{"id": 3, "text": "So.", "accepted": True}]
    assert read("t.json", json.dumps(topic, indent=1)) == [
        {"id": 9, "title": "Help", "body": "How?", "topic": "4", "replies": replies}
    ]
    posts[0]["post_number"] = 21
    assert "a later page" in read("t.json", json.dumps(topic))[0]
