import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.text.blocks import find_blocks, own_words
from toikake.text.structure.page import at_line_starts

PIECES = [
    *"\n\n\n\r >＞#?：【】\ufdd0",
    *["    ", "```", "-- ", "<!--", "-->", "[quote]", "[/quote]", "Regards,", "Ann", "Error: x"],
    *["On Monday, Bo wrote:", "From: a@b.c", "Subject: x", "### Version", "本メールは自動送信です"],
]


def kinds(text, **options):
    return [(kind, text[start:end]) for start, end, kind in find_blocks(text, **options)]


def test_each_kind():
    text = (
        "### What happened?\nIt stops.\nValueError: no rows\n\n> Is it new?\n\nNo.\n-- \nAnn\nSales"
    )
    assert kinds(text) == [
        ("form", "### What happened?"),
        ("prose", "It stops."),
        ("code", "ValueError: no rows"),
        ("quote", "> Is it new?"),
        ("prose", "No."),
        ("signature", "-- \nAnn\nSales"),
    ]
    assert own_words(text).split() == ["It", "stops.", "No."]
    assert "ValueError: no rows" in own_words(text, keep_code=True)


def test_only_an_asker_sets_their_own_question_as_a_quote():
    text = "My question is:\n\n> Can dough be frozen?"
    assert kinds(text) == [("prose", text)]
    assert kinds(text, reply=True)[1] == ("quote", "> Can dough be frozen?")


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.booleans())
def test_blocks_cover_all_that_is_not_blank(text, reply):
    parts = [part for _, part in kinds(text, reply=reply)]
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    own = own_words(text, reply=reply)
    assert all(new in (old, " ") for old, new in zip(text, own, strict=True))


@pytest.mark.parametrize(
    "piece", [*PIECES, "a", "a(", "On ", "\n ", "--\nA\n", "x\n\n", "2024/1/1 "]
)
def test_long_runs_end(piece):
    assert len(own_words(f"?\n{piece * 20_000}")) == 2 + len(piece) * 20_000


@given(st.text("ab\n", max_size=12), st.sampled_from(["^a", "^a+\n", "^a\n?b", "^\n*b$\n*"]))
def test_matching_at_line_starts_is_finditer(page, source):
    pattern = re.compile(source, re.MULTILINE)
    found = [match.span() for match in at_line_starts(pattern, page)]
    assert found == [match.span() for match in pattern.finditer(page)]
