"""The report as a browser shows it."""

import json

import pytest

MARKUP = '</script><img src="x.png" onerror="document.title=1"><b>&amp; {{ 7*7 }}'


@pytest.fixture
def posts(post, write):
    descale = ("ケトルの水垢は\nどう取る？", "how-to", "instruction", 0.9)
    harm = ("害はある？", "yes-no", "factoid", 0.4)
    return write(
        [
            post("ja", "困った😢𠮷ケトルの水垢は\nどう取る？害はある？", descale, harm, lang="ja"),
            post(
                "en",
                "Hi. Why is my Kettle loud?",
                ("Why is my Kettle loud?", "reason", "reason", 0.7),
            ),
            post("none", "Thanks, all."),
        ]
    )


def shown(page):
    return page.locator("article:visible > div > .meta").all_inner_texts()


def totals(page):
    names, counts = (page.locator(f".totals {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(names, counts, strict=True))


def chart(page, title):
    rows = page.locator(".chart", has=page.get_by_text(title, exact=True)).locator("tr")
    cells = (row.rsplit(maxsplit=2) for row in rows.all_inner_texts())
    return {label.strip(): count for label, count, _ in cells}


def test_segments_are_marked_exactly_and_counted(opened, posts):
    page = opened(posts)
    marks = page.locator("mark").all_text_contents()
    assert marks == ["ケトルの水垢は\nどう取る？", "害はある？", "Why is my Kettle loud?"]
    text = page.locator("p[lang=ja]").text_content()
    assert text == "困った😢𠮷ケトルの水垢は\nどう取る？害はある？"
    assert totals(page) == {"posts": "3", "questions": "3", "posts with several": "1"}
    assert chart(page, "Types").items() >= {"how-to": "1", "reason": "1", "time": "0"}.items()
    assert chart(page, "Categories")["instruction"] == "1"
    assert list(chart(page, "Questions in a post").values()) == ["1", "1", "1", "0", "0", "0"]
    assert page.locator(".sample").count() == 0


def test_numbers_and_words_say_what_colours_say(opened, posts):
    card = opened(posts).locator("article").first
    number = "element => getComputedStyle(element, '::before').content"
    assert [mark.evaluate(number) for mark in card.locator("mark").all()] == ['"1"', '"2"']
    labels = card.locator(".labels b").all()
    assert [(b.evaluate(number), b.inner_text()) for b in labels] == [
        ('"1"', "how-to"),
        ('"2"', "yes-no"),
    ]


def test_search_and_filters(opened, posts):
    page = opened(posts)
    for words, found in [
        ("ｹﾄﾙ", ["ja"]),
        ("水垢はどう", ["ja"]),
        ("LOUD kettle", ["en"]),
        ("(", []),
    ]:
        page.get_by_label("Search").fill(words)
        assert shown(page) == found
    page.get_by_label("Search").fill("")
    assert shown(page) == ["ja", "en", "none"]
    page.get_by_label("Category").select_option("reason")
    assert shown(page) == ["en"]
    page.get_by_label("Category").select_option("")
    page.locator("[name=most]").fill("0.5")
    assert shown(page) == ["ja"]
    page.get_by_label("Type").select_option("how-to")  # one segment must meet both
    assert shown(page) == []
    page.locator("[name=most]").fill("")
    page.get_by_label("Score from").fill("0.9")
    assert (shown(page), page.locator("output").inner_text()) == (["ja"], "1 of 3")


def test_search_reaches_past_the_first_page(opened, post, write):
    page = opened(write([post(number, f"Post number{number}.") for number in range(120)]))
    assert len(shown(page)) == 50
    page.get_by_role("button").click()
    assert len(shown(page)) == 120
    page.get_by_label("Search").fill("number119")
    assert shown(page) == ["119"]


def test_a_long_stretch_is_folded_but_searched(opened, post, write):
    body = "😀" * 400 + " needle " + "y" * 400 + " Why?"
    page = opened(write([post(1, body, ("Why?", "reason", None, 1))]))
    text = page.locator("p.text")
    assert (text.text_content(), "needle" in text.inner_text()) == (body, False)
    page.get_by_label("Search").fill("needle")
    assert text.inner_text() == body
    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="529 more characters").click()
    assert text.inner_text() == body


def test_markup_stays_text_everywhere(opened, post, write):
    side, span = {"id": MARKUP, "text": MARKUP}, {"start": 0, "end": len(MARKUP), "score": 1}
    error = dict.fromkeys(["text", "gold", "predicted"], MARKUP)
    results = [
        post(MARKUP, MARKUP, (MARKUP, "name", None, 1), lang=MARKUP, topic=MARKUP, title=MARKUP),
        {"a": side, "b": side, "relation": "equivalent", "score": 1},
        {"question": MARKUP, "context": MARKUP, "answer": span},
        {MARKUP: {MARKUP: 1}, "confusion": {MARKUP: {MARKUP: 2}}, "errors": [error]},
    ]
    page = opened(write(results), "--title", MARKUP)
    assert page.title() == MARKUP
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.locator("mark").all_text_contents() == [MARKUP, MARKUP]


def test_duplicates_are_clustered_and_show_their_direction(opened, write):
    def pair(a, b, relation):
        return {"a": {"id": a, "text": f"{a}?"}, "b": {"id": b, "text": f"{b}?"}} | {
            "relation": relation,
            "score": 0.8,
        }

    pairs = [pair("x", "y", "equivalent"), pair("a", "b", "general"), pair("a", "c", "specific")]
    page = opened(write([*pairs, pair("x", "a", "related"), pair("c", "d", "equivalent")]))
    assert totals(page) == {"clusters": "2", "pairs": "5"}
    rows = page.locator("article").first.locator("li")
    assert [" ".join(row.split()) for row in rows.all_inner_texts()] == [
        "a narrower a? ← general 0.80 b wider b?",
        "a wider a? → specific 0.80 c narrower c?",
        "c c? = equivalent 0.80 d d?",
    ]
    left, right = (side.bounding_box() for side in rows.first.locator("> div").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]


def test_tips_are_marked_in_their_reply(opened, post, write):
    asked = [("How?", "how-to", "instruction", 0.9), ("Why?", "reason", "reason", 0.9)]
    reply = "x" * 700 + "😀 Use vinegar. Bye."
    result = post(1, "How? Why?", *asked, replies=[{"text": "No idea."}, {"text": reply}])
    result["segments"][0]["answer"] = {"reply": 1, "start": 702, "end": 714, "score": 0.6}
    result["segments"][1]["answer"] = None
    page = opened(write([result, post(2, "Thanks.")]))
    assert page.locator("blockquote mark").all_text_contents() == ["Use vinegar."]
    assert "[102 characters left out]" in page.locator("blockquote").inner_text()
    assert totals(page).items() >= {"posts": "2", "answered": "1", "unanswered": "1"}.items()
    page.locator("[name=answer]").select_option("unanswered")
    assert page.locator("li.passed").all_inner_texts()[0].split()[0] == "how-to"


def test_evaluations_are_shown_and_compared(opened, tmp_path):
    for name, f1 in (("before", 0.5), ("after", 0.625)):
        scores = {
            "segments": {"segment": {"f1": f1, "count": 8}},
            "confusion": {"name": {"name": 3, "time": 1}},
            "errors": [{"text": "いつ？", "gold": "name", "predicted": "time", "score": 0.9}],
        }
        (tmp_path / f"{name}.json").write_text(json.dumps(scores, indent=1))
    page = opened(tmp_path / "before.json", tmp_path / "after.json")
    assert page.locator("h2").all_inner_texts() == [
        "Comparison",
        "Evaluation: before",
        "Evaluation: after",
    ]
    compared = page.locator("table").first.locator("tr").last.locator("td")
    assert compared.all_inner_texts() == ["0.500", "0.625", "+0.125"]
    matrix = page.locator(".confusion").first.locator("td[style]")
    assert matrix.all_inner_texts() == ["3", "1", "·", "·"]
    errors = page.locator(".errors").first.locator("td")
    assert errors.all_inner_texts() == ["いつ？", "name", "time", "0.900"]


def test_a_phone_needs_no_sideways_scrolling(opened, posts, post, write):
    page = opened(posts, write([post(1, "w" * 500)], "long.jsonl"))
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
