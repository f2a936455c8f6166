"""The shipped models on model-written posts from trackers, mail and forums."""

import runpy
from pathlib import Path

import pytest

import toikake

HERE = Path(__file__).parent
BENCHMARK = runpy.run_path(str(HERE.parents[1] / "benchmarks" / "post_kinds.py"))
CASES = list(BENCHMARK["read_cases"](HERE / "posts" / "seen.txt"))
BY_PATTERN = {"form", "quote", "signature", "code", "language", "boundary"}


@pytest.mark.parametrize("fast", [True, False], ids=["fast", "default"])
def test_what_is_not_the_authors_is_never_asked(fast):
    faults = [BENCHMARK["faults"](case, fast) for case in CASES if case.kind in BY_PATTERN]
    assert [fault for own in faults for fault in own if not fault.startswith("missed")] == []


@pytest.mark.parametrize("fast", [True, False], ids=["fast", "default"])
@pytest.mark.parametrize("kind", sorted({case.kind for case in CASES}))
def test_most_posts_of_each_kind_are_wholly_right(kind, fast):
    faults = [BENCHMARK["faults"](case, fast) for case in CASES if case.kind == kind]
    assert faults.count([]) >= 0.75 * len(faults), faults


@pytest.mark.parametrize("fast", [True, False])
def test_a_body_left_as_html_gives_questions_without_its_paragraph_tags(fast):
    asked = ["How do I descale a kettle?", "Why does bread go stale in the fridge?"]
    body = f"<p>{asked[0]}</p><pre>ok?</pre>\n<ul>\n<li>{asked[1]}<br /></li></ul>"
    segments = toikake.segment(body, fast=fast).segments
    assert [body[segment.start : segment.end] for segment in segments] == asked


def test_a_question_about_a_tag_keeps_it():
    asked = "<br> or <p>: which should I use between lines?"
    assert [segment.text for segment in toikake.segment(asked).segments] == [asked]
