"""What `report` reads, what it refuses, and how large it gets."""

import json
import re

import pytest

from toikake.report.sample import MOST_CARDS, Sample, share_page


@pytest.fixture
def report(command, tmp_path):
    def run(*inputs):
        path = tmp_path / "report.html"
        status, _, errors = command("report", *inputs, "-o", path)
        return status, path.read_text() if path.exists() else None, errors

    return run


def total(html, name):
    return re.findall(f"<dt>{name}</dt><dd>(.*?)</dd>", html)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_the_results_of_every_command(command, report, examples, write, tmp_path, suffix):
    question = write([{"question": "How do I descale a kettle?", "context": "Boil vinegar."}])
    pair = write([{"reference": "Why is it hot?", "input": "Why is it hot"}], "pair.jsonl")
    runs = {
        "Posts": ("answer", examples, "--fast"),
        "Questions": ("classify", question),
        "Answers": ("answer", question),
        "Relations": ("relate", pair),
    }
    for name, arguments in runs.items():
        assert command(*arguments, "--workers", 1, "-o", tmp_path / f"{name}.{suffix}")[0] == 0
    status, html, _ = report(*(tmp_path / f"{name}.{suffix}" for name in runs))
    assert (status, re.findall("<h2>(.*?)</h2>", html)) == (0, list(runs))
    assert total(html, "posts") == [str(len(examples.read_text().splitlines()))]
    assert str(tmp_path) not in html


def test_clusters_and_matches(report, write):
    member = {"id": 2, "segment": 0, "text": "Narrow?", "relation": "specific", "score": 0.7}
    cluster = {"head": {"id": 1, "segment": None, "text": "Wide?"}, "members": [member] * 60}
    searches = [{"question": "Wide?", "matches": [member]}, {"question": "Odd?", "matches": []}]
    _, html, _ = report(write([cluster, *searches]))
    assert (total(html, "clusters"), total(html, "pairs")) == (["1"], ["60", "1"])
    assert (total(html, "queries"), total(html, "without a match")) == (["2"], ["1"])
    assert "51–60 of 60 pairs" in html


def test_a_search_shows_what_it_knows_of_each_match(report, write):
    match = {"id": 2, "text": "Any ideas?", "relation": "unrelated", "score": 0.7}
    known = {"relevance": 0.31, "title": "Furry <kettle>", "source": "/home/me/a.csv"}
    matches = [{**match, **known, "reply": "Use vinegar."}, {**match, "reply": None}]
    status, html, _ = report(write([{"question": "Why?", "found": False, "matches": matches}]))
    assert (status, total(html, "without a match")) == (0, ["1"])
    for shown in ("No good match", "relevance 0.31", "Furry &lt;kettle", ">a.csv<", "Use vinegar."):
        assert html.count(shown) == 1
    assert "/home/me" not in html


def test_sources_that_share_an_id_share_no_cluster(report, write):
    def pair(source):
        a, b = ({"id": id, "text": "Why?", "source": source} for id in (1, 2))
        return {"a": a, "b": b, "relation": "equivalent", "score": 0.9, "relevance": 0.8}

    assert total(report(write([pair("a.csv"), pair("b.csv")]))[1], "clusters") == ["2"]


def test_imported_answers_have_no_types_and_are_shown(report, write):
    segment = {"field": "body", "start": 0, "end": 4, "answer": [0, 3]}
    _, html, _ = report(write([{"body": "Why?", "replies": ["So. Bye."], "segments": [segment]}]))
    assert '<mark class="tip">So.</mark>' in html


def test_a_reply_is_shown_once_with_each_questions_span(report, post, write):
    asked = [(text, "how-to", "instruction", 0.9) for text in ("How?", "Why?", "So how?")]
    result = post(1, "How? Why? So how?", *asked, replies=["Boil it. It is acid. Bye.", "Scrub."])
    spans = [(0, 20), (9, 20), (0, 20)]
    for segment, (start, end) in zip(result["segments"], spans, strict=True):
        segment["answer"] = {"reply": 0, "start": start, "end": end, "score": 0.9}
    first, _, again = result["segments"]
    first["answers"] = again["answers"] = [first["answer"], {"reply": 1, "start": 0, "end": 6}]
    again["repeats"] = 0
    _, html, _ = report(write([result]))
    assert re.findall(r"<blockquote.*?>(.*?)</blockquote>", html, re.S) == [
        '<mark class="tip" data-n="1">Boil it. </mark>'
        '<mark class="tip" data-n="2">It is acid.</mark> Bye.',
        '<mark class="tip" data-n="1">Scrub.</mark>',
    ]
    assert total(html, "answered") == ["2"]


def test_a_large_input_gives_exact_totals_and_a_stated_sample(report, post, write):
    body = "<長い>" * 400 + "なぜ？"
    posts = [
        post(n, body, *[("なぜ？", "reason", None, 0.5)] * (n % 2), lang="ja") for n in range(4000)
    ]
    _, html, _ = report(write(posts))
    assert (total(html, "posts"), total(html, "questions")) == (["4,000"], ["2,000"])
    assert 8_000_000 < len(html.encode()) < 10_000_000
    ids = [int(id) for id in re.findall(r'<p class="meta"><span class="text">(\d+)', html)]
    assert f"sample of {len(ids):,} of the 4,000" in html
    assert ids == sorted(ids)
    assert sum(id < 2000 for id in ids) / len(ids) == pytest.approx(0.5, abs=0.05)


def test_few_cards_of_a_long_input_are_rendered():
    sample, rendered = Sample(), []
    for _ in range(200_000):
        sample.offer(lambda: rendered.append(1) or b"card")
    assert len(sample.cards()) == MOST_CARDS
    assert len(rendered) < 6 * MOST_CARDS


def test_a_small_section_leaves_its_room_to_a_large_one():
    small, large = Sample(), Sample()
    for sample, count in ((small, 10), (large, 1000)):
        for _ in range(count):
            sample.offer(lambda: b"x")
    share_page([large, small], 100)
    assert (len(small.cards()), len(large.cards())) == (10, 90)


def test_a_post_too_long_to_show_is_counted(report, post, write):
    _, html, _ = report(write([post(1, "&" * 200_000), post(2, "Short.")]))
    assert total(html, "posts") == ["2"]
    assert "Too long to show: 1." in html


@pytest.mark.parametrize(
    "bad",
    [
        {"body": "Why?", "segments": [{"field": "body", "start": 0, "end": 9, "type": "reason"}]},
        {"body": "Why?", "segments": [7]},
        {"body": "Why?"},
        {"a": "x", "b": "y", "relation": "equivalent", "score": 1},
        {"reference": "x", "input": "y", "relation": "alike"},
        {"question": "Why?", "context": "So.", "answer": {"start": 0, "end": 9}},
        {"confusion": {"name": {"name": "many"}}},
    ],
)
def test_a_bad_result_is_rejected_and_counts_nowhere(report, post, write, bad):
    status, html, errors = report(write([post(1, "Hi."), bad, post(3, "Bye.")]))
    assert (status, total(html, "posts"), html.count("<h2>")) == (3, ["2"], 1)
    assert "input.jsonl:2: " in errors
    assert "Rejected, and counted nowhere: 1." in html


def test_what_is_no_result_is_refused(command, report, examples, tmp_path):
    status, html, errors = report(examples)
    assert (status, html) == (1, None)
    assert "posts.jsonl:1: not a result" in errors
    (tmp_path / "empty.jsonl").touch()
    assert "no results" in report(tmp_path / "empty.jsonl")[2]


def test_results_are_never_overwritten(command, post, write):
    path = write([post(1, "Hi.")])
    assert command("report", path, "-o", path)[0] == 2
    assert json.loads(path.read_text())["id"] == 1
