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


def test_a_discourse_topic_says_what_it_lacks(command, write):
    first = {"id": 1, "cooked": "Why?", "user_id": 5, "actions_summary": [{"id": 2, "count": 3}]}
    posts = [first, {"id": 2, "cooked": "So.", "user_id": 5, "created_at": "2024-01-02T03:04:05Z"}]
    topic = {"post_stream": {"posts": posts, "stream": [1, 2, 3, 4, 5]}, "views": 40}
    _, [post], summary = command("segment", "--fast", write([topic], "t.json"), "--workers", 1)
    assert (post["missing_replies"], post["votes"], post["views"]) == (3, 3, 40)
    [reply] = post["replies"]
    assert (reply["by_asker"], reply["created"]) == (True, "2024-01-02T03:04:05Z")
    assert "`missing_replies`): 3" in summary


@pytest.mark.parametrize("gone", ["[deleted]", "[removed]\n", "[ Removed by Reddit ]"])
def test_reddit_with_its_comments(read, write, gone):
    submission = {"id": "x", "subreddit": "tea", "title": gone, "selftext": "Why?", "score": 4}
    comment = {"link_id": "t3_x", "parent_id": "t1_y", "score": 2, "is_submitter": False}
    comments = write([{"id": "y", "body": gone, **comment}, {"id": "z", "body": "So.", **comment}])
    [post] = read("RS.jsonl", json.dumps(submission | {"permalink": "/r/x"}), replies=comments)
    assert (post["title"], post["votes"], post["url"]) == ("", 4, "https://www.reddit.com/r/x")
    assert post["replies"] == [{"id": "z", "text": "So.", "votes": 2, "by_asker": False}]
    assert read("p.csv", f'title,selftext\nWhy?,"{gone}"\n')[0]["body"] == ""


def test_replies_that_call_their_text_otherwise(read):
    answer = {"body": "So.", "is_accepted": True, "upvotes": 2}
    for key in ("replies", "answers", "comments"):
        [post] = read("p.jsonl", json.dumps({"title": "Why?", key: [answer]}))
        assert post["replies"] == [{**answer, "text": "So.", "accepted": True, "votes": 2}]


def test_issues_from_gh(read):
    thumbs = [{"content": "THUMBS_UP", "users": {"totalCount": 2}}]
    comments = [
        {"id": "c1", "author": {"login": "bo"}, "body": "So.", "reactionGroups": thumbs},
        {"id": "c2", "author": {"login": "al"}, "body": "Thanks.", "url": "https://a.example"},
        {"id": "c3", "body": "Buy now", "isMinimized": True},
    ]
    issue = {"number": 7, "author": {"login": "al"}, "title": "T", "body": "", "comments": comments}
    replies = [
        {"id": "c1", "text": "So.", "accepted": False, "votes": 2, "by_asker": False},
        {
            "id": "c2",
            "text": "Thanks.",
            "accepted": False,
            "url": "https://a.example",
            "by_asker": True,
        },
    ]
    [post] = read("issues.json", json.dumps([issue]))
    assert post == {**issue, "id": 7, "replies": replies}
    assert read("again.jsonl", json.dumps(post)) == [post]
    [bare] = read("issues.json", json.dumps([{k: issue[k] for k in ("title", "body", "comments")}]))
    assert [reply["text"] for reply in bare["replies"]] == ["So.", "Thanks."]


def test_issues_from_the_rest_api(read):
    issue = {"number": 7, "title": "Why?", "body": None, "comments": 2, "reactions": {"+1": 5}}
    issue |= {"url": "https://api.example/7", "html_url": "https://a.example/7"}
    post, again = read("issues.json", json.dumps([[issue], [issue]]))
    assert (post["missing_replies"], post["votes"], again) == (2, 5, post)
    assert (post["url"], post["original_url"]) == (issue["html_url"], issue["url"])


@pytest.mark.parametrize("pages", ["{0}{0}", "{0}\n{0}\n", "[{0},{0}]"])
def test_discussions_from_graphql(read, pages):
    comment = {"id": "a", "body": "So.", "replies": {"nodes": [{"id": "b", "body": "Yes."}]}}
    discussion = {"number": 3, "title": "Why?", "upvoteCount": 4, "answer": {"id": "a"}}
    discussion |= {"category": {"name": "Q&A"}, "comments": {"edges": [{"node": comment}]}}
    page = json.dumps({"data": {"repository": {"discussions": {"nodes": [discussion]}}}})
    post, again = read("d.json", pages.format(page))
    assert (post["id"], post["topic"], post["votes"], again) == (3, "Q&A", 4, post)
    assert [(r["text"], r["accepted"]) for r in post["replies"]] == [("So.", True), ("Yes.", False)]


@pytest.mark.parametrize("indent", [None, 1])
def test_squad_is_its_questions(read, indent):
    qas = [{"id": "a", "question": "Why?", "answers": []}, {"id": "b", "question": "How?"}]
    article = {"title": "t", "paragraphs": [{"context": "So.", "qas": qas}]}
    content = json.dumps({"version": "v2.0", "data": [article]}, indent=indent)
    assert read("s.json", content, PASSAGES_OR_POSTS) == [qa | {"context": "So."} for qa in qas]
    assert read("s.json")[1] == {"id": "b", "body": "How?", "replies": [{"text": "So."}]}


def test_a_pair_of_duplicates_is_a_pair(read):
    pair = {"a": {"id": 1, "text": "Why?"}, "b": {"id": 2, "text": "How?"}}
    assert read("p.jsonl", json.dumps(pair), PAIRS) == [
        pair | {"reference": "Why?", "input": "How?"}
    ]
