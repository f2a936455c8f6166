import csv
import json

import numpy as np
import pytest
from markdown_it import MarkdownIt

import toikake
from toikake.api.digest.gathering import Asking, SourcedAnswer
from toikake.api.digest.likeness import alike_groups
from toikake.api.digest.linkage import Edges, average_linkage
from toikake.encoder.embedding import unit_rows
from toikake.report.faq import faq_html, faq_markdown

MARKUP = "<img src=x onerror=alert(1)> *a* _b_ [c](javascript:d) &amp; </script>"


def entry(rank, question, answer=None, url=None, under=None):
    asking = Asking(rank, None, url, None, None, "en", 0, 0, question, question)
    found = answer and SourcedAnswer(answer, 0.9, rank, None, 0, url, None, None)
    return toikake.FaqEntry(rank, (asking,), found, under)


@pytest.fixture
def posts():
    kettle = "Fill the kettle with vinegar and water, boil it, and rinse the limescale away."
    tea = "Green tea keeps for about a year in a sealed tin."
    return [
        {"title": "How long does green tea keep?", "replies": [tea], "views": 9},
        {"title": "How do I get limescale out of my kettle?"},
        {"title": "How can I remove limescale from a kettle?", "replies": [kettle]},
        {"title": "What is the best way to remove limescale from my kettle?"},
        {"body": "パスワードを変更するにはどうすればいいですか？"},
        {"body": "パスワードの変更方法を教えてください。"},
        {"title": "Why is the sky blue?"},
    ]


def test_the_most_asked_come_first_with_an_answer_from_any_member(posts):
    kettle, password, tea = toikake.faq(posts)
    assert sorted(member.id for member in kettle.members) == [2, 3, 4]
    assert (kettle.answer.id, kettle.answer.text) == (3, posts[2]["replies"][0])
    assert (password.count, password.answer) == (2, None)
    assert (tea.rank, tea.count, tea.question) == (3, 1, posts[0]["title"])


def test_no_questions_make_no_entries():
    assert toikake.faq([]) == toikake.faq(["?"]) == []


def test_copies_are_one_entry():
    [entry] = toikake.faq(["How do I reset my password?"] * 20)
    assert entry.count == 20


def test_a_subject_is_no_entry():
    places = "Oslo Lima Cairo Perth Kyoto Porto Quito Hanoi Accra Turin".split()  # noqa: SIM905
    asked = """Is the museum in {} open on Mondays?|Who founded the museum in {}?
        |Can I take photographs at the museum in {}?|How much is a ticket to the museum in {}?
        |Why did the museum in {} burn down?|Where can I park near the museum in {}?
        |Does the museum in {} hire guides?|Which painting is oldest in the museum in {}?
        |Are dogs allowed in the museum in {}?|When was the museum in {} built?"""
    posts = map(str.format, map(str.strip, asked.split("|")), places)
    assert toikake.faq(posts) == []


def test_each_format_has_the_entries(posts, command, write, tmp_path):
    arguments = "faq", write(posts), "--top", 2, "--workers", 1
    status, records, _ = command(*arguments)
    assert (status, [record["count"] for record in records]) == (0, [3, 2])
    for name in ("faq.md", "faq.html", "faq.csv"):
        assert command(*arguments, "-o", tmp_path / name)[0] == 0
        text = (tmp_path / name).read_text("utf-8-sig")
        assert all(record["question"] in text for record in records)
    rows = csv.DictReader(text.splitlines())
    assert [json.loads(r["extra"])["members"] for r in rows] == [r["members"] for r in records]


def test_an_input_is_never_overwritten(command, tmp_path):
    path = tmp_path / "post.md"
    path.write_text("Why?")
    assert command("faq", path, "-o", path)[0] == 2
    assert path.read_text() == "Why?"


def test_groups_do_not_chain():
    angles = np.radians([0, 10, 45, 85, 95])
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float16)
    chain = Edges(np.arange(4), np.arange(1, 5), np.zeros(4, np.float32))
    assert average_linkage(vectors, chain).tolist() == [0, 0, 0, 3, 3]


@pytest.mark.parametrize("size", [20, 300])
def test_a_crowd_is_one_group_however_many_ask(size):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(5, 64)).repeat(size, axis=0)
    vectors = unit_rows(centres + rng.normal(0, 0.5, centres.shape)).astype(np.float16)
    groups = alike_groups(vectors, map(str, range(len(vectors)))).reshape(5, size)
    assert [len(set(own)) for own in groups] == [1] * 5
    assert len(set(groups[:, 0])) == 5


def test_markdown_keeps_code_and_web_links_and_nothing_else():
    answer = f"{MARKUP}\n===\n# no\n![see](https://example.com/a_(b))\n```\n<b>x_y</b>"
    entries = [entry(1, f"Why {MARKUP}?", answer, "javascript:x"), entry(2, "Why tea?", "So.")]
    tokens = MarkdownIt().parse(faq_markdown(entries).decode())
    inline = [child for token in tokens for child in token.children or ()]
    assert [t.tag for t in tokens if t.type == "heading_open"] == ["h1", "h2", "h2"]
    assert [t.content for t in tokens if t.type == "fence"] == ["<b>x_y</b>\n"]
    assert {t.type for t in inline} == {"text", "hardbreak", "link_open", "link_close"}
    assert [t.attrs["href"] for t in inline if t.attrs] == ["https://example.com/a_%28b%29"]
    assert "".join(t.content for t in inline).count(MARKUP) == 2


def test_the_page_nests_searches_and_keeps_text(browser):
    entries = [
        entry(1, "How is tea kept?", MARKUP, "https://example.com/1"),
        entry(2, "Why is the sky blue?"),
        entry(3, "How is coffee ground?", "Finely.", "javascript:x"),
        entry(4, "How is green tea kept?", "Cold.", under=1),
    ]
    page = browser.new_page()
    page.set_content(faq_html(entries).decode())
    shown = "articles => articles.map(one => one.id)"
    assert page.locator("article").evaluate_all(shown) == ["q1", "q4", "q3", "q2"]
    assert page.locator("#q1 > .text").inner_text() == MARKUP
    assert page.locator("img, #q3 a").count() == 0
    data = json.loads(page.locator("script[type='application/ld+json']").text_content())
    answers = [question["acceptedAnswer"]["text"] for question in data["mainEntity"]]
    assert (data["@type"], answers) == ("FAQPage", [MARKUP, "Finely.", "Cold."])
    page.fill("input", "ＴＥＡ green")
    assert page.locator("article:visible").evaluate_all(shown) == ["q4"]
