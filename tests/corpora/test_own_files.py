"""What toikake writes, it reads back."""

import pickle
from pathlib import Path

import pytest

import toikake
from toikake.core.merging import add_results
from toikake.core.post import Source, as_post, post_fields
from toikake.core.records import AS_WRITTEN, PASSAGES_OR_POSTS, QUESTIONS, ReadOptions
from toikake.core.records import POSTS as POST_KIND
from toikake.corpora.reading import scan
from toikake.corpora.shapes import POST_COLUMNS, SEGMENT_COLUMNS, SEGMENTED_POST_COLUMNS, Shape
from toikake.corpora.sources import Watch
from toikake.corpora.writing import choose_writer

TABLES = ["o.csv", "o.tsv", "o.parquet"]
POSTS = [
    {"id": "1", "title": "", "body": "-5 degrees?", "replies": [{"text": "=Cold."}], "n": [1]},
    {"id": "2", "title": "'-5", "body": "'tis\r\nso?", "topic": "t", "replies": [{"text": "42"}]},
    {"id": "3", "title": "", "body": "", "votes": 2, "extra": "mine"},
    {
        "id": "4",
        "title": "Why?",
        "body": "",
        "replies": [{"id": "9", "text": "So.", "accepted": True, "votes": 3}, {"text": '["x"]'}],
    },
]
SEGMENT = {"field": "body", "start": 0, "end": 4, "text": "Why?", "core": [0, 4], "type": "reason"}
SEGMENT |= {"category": None, "score": 0.5, "repeats": None}


def save(name, shape, records):
    writer = choose_writer(shape, Path(name), None)
    Path(name).write_bytes(writer.header() + b"".join(map(writer.encode, records)))
    if writer.packs:
        with Path(name).rename("encoded").open("rb") as encoded, Path(name).open("wb") as file:
            writer.pack(encoded, file)


@pytest.mark.parametrize("name", TABLES)
def test_posts_come_back_the_same(read, name):
    save(name, Shape(POST_COLUMNS), POSTS)
    assert read(name) == POSTS


@pytest.mark.parametrize("name", TABLES)
def test_the_rows_of_a_result_are_one_post_again(read, name):
    results = [{**post, "lang": "en", "segments": [SEGMENT] * n} for n, post in enumerate(POSTS)]
    results.append(results[-1])
    save(name, Shape(SEGMENTED_POST_COLUMNS, rows="segments"), results)
    assert read(name) == read(name, kind=AS_WRITTEN) == results


def test_each_row_of_segments_is_a_question(read):
    result = {**POSTS[0], "segments": [SEGMENT, {**SEGMENT, "text": "-5?"}]}
    save("o.csv", Shape(SEGMENTED_POST_COLUMNS, rows="segments"), [result])
    assert [row["question"] for row in read("o.csv", kind=QUESTIONS)] == ["Why?", "-5?"]


@pytest.mark.parametrize("name", TABLES)
def test_answers_to_posts_and_to_passages_share_a_table(read, name):
    answer = {"start": int, "end": int, "text": str, "score": float}
    columns = {**SEGMENTED_POST_COLUMNS, "question": str, "context": str, "answer": answer}
    shape = Shape(columns | {"segments": [SEGMENT_COLUMNS | {"answer": answer}]}, rows="segments")
    found = {"start": 0, "end": 3, "text": "So.", "score": 0.25}
    results = [
        {"id": "q", "question": "Why?", "context": "So.", "answer": found},
        {"id": "r", "question": "How?", "context": "So.", "answer": None},
        {**POSTS[3], "lang": "en", "segments": [SEGMENT | {"answer": a} for a in (found, None)]},
    ]
    save(name, shape, results)
    assert read(name, kind=PASSAGES_OR_POSTS) == results


def test_a_table_that_was_given_a_title_is_still_ours(read):
    save("o.csv", Shape(POST_COLUMNS), POSTS)
    headings, rest = Path("o.csv").read_bytes().decode("utf-8-sig").split("\n", 1)
    assert read("o.csv", f"Our FAQ\n\n{headings.upper()}\n{rest}") == POSTS


def test_the_apostrophe_of_another_program_stays(read):
    assert read("p.csv", '"id","body","extra"\n1,\'-5?,x\n')[0]["body"] == "'-5?"


def test_a_record_knows_its_source(read):
    Path("site").mkdir()
    Path("site/Posts.xml").write_text('<posts><row Id="1" PostTypeId="1" Title="Why?"/></posts>')
    Path("a.csv").write_text("id,body\n1,Why?\n")
    records = pickle.loads(pickle.dumps(list(toikake.read(["site", "a.csv"]))))
    assert [as_post(record | {"n": 1}).source for record in records] == [
        Source(name, str(Path(name).resolve())) for name in ("site", "a.csv")
    ]
    assert records[1] == {"id": "1", "body": "Why?"}
    assert as_post(next(toikake.read("a.csv", source="desk"))).source == Source("desk", "desk")


@pytest.mark.parametrize(
    ("own", "results"),
    [
        ({"type": "bug", "category": None}, {"type": "name", "category": "factoid"}),
        ({"lang": "en-GB", "segments": ["retail"]}, {"lang": "en", "segments": [SEGMENT]}),
        ({"answer": "Vinegar."}, {"answer": None}),
        ({"relation": "same"}, {"relation": "related", "scores": {"equivalent": 0.1}}),
    ],
)
def test_results_overwrite_nothing_and_do_not_pile_up(own, results):
    if "type" in own:
        results = {**results, "type_scores": {"how-to": 0.1}}
    once = add_results({"Type": "x", **own}, results)
    assert once == {"Type": "x", **{f"original_{key}": own[key] for key in own}, **results}
    assert add_results(once, results) == once


def test_details_are_typed_and_keep_their_spelling():
    reply = {"text": "So.", "votes": "-2", "by_asker": False, "created": 1706745600}
    record = {"id": 1, "title": "", "body": "Why?", "views": "1,200", "votes": "many"}
    record |= {"created": "2024/1/2 3:04", "replies": [reply]}
    post = as_post(record)
    assert (post.views, post.votes, post.created) == (1200, None, "2024-01-02T03:04:00")
    assert (post.replies[0].votes, post.replies[0].created) == (-2, "2024-02-01T00:00:00+00:00")
    assert post_fields(post) == record
    assert as_post(toikake.Post(body="Why?", votes=3, duplicate_of=("7",))).duplicate_of == ("7",)
    assert as_post({"body": "", "created": "01/02/2024"}).created is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.csv", "id,title,body,topic,replies,extra\n1,a,'-b,,c,\n"),
        ("p.tsv", "OLQ-1\t1\t2\ta\tb\tc\td\t1\t1\te\tf\tg\n"),
        ("p.json", '{"data": [{"paragraphs": [{"context": "a", "qas": [{"question": "b"}]}]}]}'),
        ("p.xml", '<posts><row Id="1" PostTypeId="1" Title="a"/></posts>'),
        ("p.eml", "Subject: a\n\nb"),
    ],
)
def test_a_worker_gets_the_same_record(read, name, content):
    [post] = read(name, content)
    [entry] = scan((Path(name),), POST_KIND, ReadOptions(), Watch())
    sent = pickle.loads(pickle.dumps(entry)).fields()
    assert (sent, sent.source) == (post, post.source)
