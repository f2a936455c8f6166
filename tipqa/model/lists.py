"""Finding a reply's lists, and its procedures in words: what must not be cut in two."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from toikake.core.segments import Span
from toikake.text.verbatim import hide_verbatim
from toikake.tipqa.model.outline import Outline

_MARGIN = r"[^\S\n]*+(?:>[^\S\n]*+)*+"
_NUMBER = r"(?:(?i:step|手順|ステップ) ?\d\d?|[(（]\d\d?[)）]|\d\d?[.)．）、](?!\d))"
_ITEM = re.compile(
    rf"(?:^{_MARGIN}|(?<=[。:：])|(?<=[.:] ))(?P<number>{_NUMBER})|(?P<circled>[①-⑳❶-❿])"
    rf"|^{_MARGIN}(?P<bullet>[-*+] |[•・･●○◆■](?![•・･●○◆■]))",
    re.MULTILINE,
)
_DIGITS = re.compile(r"\d+")
_ITEM_REST = re.compile(r".*(?:\n\s*?^(?: {2,}|\t|　)\S.*)*", re.MULTILINE)  # and indented lines
_BETWEEN_BULLETS = re.compile(r"(?:\n.*\S.*){0,2}\n|\s*")  # an item's wrapped lines, or a gap
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\n){2,}+[^\w\n]*+\w.*")
_BETWEEN_STEPS = 1_500  # characters; a step may have paragraphs and code of its own
_BETWEEN_WORDED_STEPS = 3  # sentences

_FIRST_STEP = re.compile(
    r"まず(?![いかく])|先ず|最初に|はじめに|初めに|第一に"
    r"|(?:^|[,:] )(?i:(?:you )?first(?:ly)?\b|(?:start|begin) (?:by|with)|to (?:start|begin))"
)
LATER_STEP = re.compile(
    r"次に|つぎに|その[後あ次]|続いて|それから|そうしたら|そしたら|最後に|仕上げに|第[二三四]に"
    r"|(?i:(?:and )?(?:then|next|second(?:ly)?|third(?:ly)?|finally|lastly|afterwards"
    r"|after (?:that|this)|once (?:that|this|it|you|done))\b)"
)


class Listing(NamedTuple):
    items: list[Span]
    kind: str  # "numbered", "bulleted" or "worded"

    @property
    def span(self) -> Span:
        return self.items[0][0], self.items[-1][1]


class _Marker(NamedTuple):
    start: int
    shape: str  # with 0 for its digits
    number: int | None


def find_lists(outline: Outline) -> list[Listing]:
    return [*marked_lists(outline.text), *_worded_procedures(outline)]


def marked_lists(text: str) -> Iterator[Listing]:
    """Two or more items with markers of one shape. Lists may lie within each other."""
    open_lists: dict[str, list[_Marker]] = {}
    groups = []
    for marker in _markers(text):
        group = open_lists.get(marker.shape)
        if group and _follows(text, group[-1], marker):
            group.append(marker)
        else:
            open_lists[marker.shape] = [marker]
            groups.append(open_lists[marker.shape])
    for group in groups:
        if len(group) > 1:
            edges = [*(marker.start for marker in group), _list_end(text, group)]
            items = [(a, a + len(text[a:b].rstrip(" \t\r\n　>"))) for a, b in pairwise(edges)]
            yield Listing(items, "bulleted" if group[0].number is None else "numbered")


def starts_with_number(text: str) -> bool:
    marker = next(_markers(text), None)
    return marker is not None and marker.start == 0 and marker.number is not None


def _markers(text: str) -> Iterator[_Marker]:
    for item in _ITEM.finditer(hide_verbatim(text)):
        start = item.start(item.lastgroup or 0)
        if item["circled"]:
            yield _Marker(start, "①", int(unicodedata.numeric(item["circled"])))
        elif digits := _DIGITS.search(item["number"] or ""):
            yield _Marker(start, _DIGITS.sub("0", item["number"]), int(digits[0]))
        else:
            yield _Marker(start, item["bullet"], None)


def _follows(text: str, last: _Marker, marker: _Marker) -> bool:
    if marker.start - last.start > _BETWEEN_STEPS:
        return False
    if last.number is not None and marker.number == last.number + 1:
        return True
    between = text[_item_end(text, last) : marker.start].rstrip(" \t　>")
    # Markdown lets every item be "1.".
    return marker.number == last.number and _BETWEEN_BULLETS.fullmatch(between) is not None


def _list_end(text: str, markers: list[_Marker]) -> int:
    """Where each item is a heading over a paragraph, the last one has its paragraph too."""
    end = _item_end(text, markers[-1])
    bodies = (text[_item_end(text, one) : after.start] for one, after in pairwise(markers))
    body = _PARAGRAPH.match(text, end)
    has_bodies = all(_PARAGRAPH.match(one) for one in bodies)
    return end + len(body[0].rstrip()) if body and has_bodies else end


def _item_end(text: str, marker: _Marker) -> int:
    rest = _ITEM_REST.match(text, marker.start, marker.start + _BETWEEN_STEPS)
    assert rest
    return marker.start + len(rest[0].rstrip())


def _worded_procedures(outline: Outline) -> Iterator[Listing]:
    """まず…次に…, or "First… Then…"."""
    steps: list[Span] = []
    since = 0
    for sentence in outline.sentences:
        words = outline.text[slice(*sentence)]
        since += 1
        if steps and since <= _BETWEEN_WORDED_STEPS and LATER_STEP.match(words):
            steps.append(sentence)
            since = 0
        elif _FIRST_STEP.search(words) or LATER_STEP.match(words):
            if len(steps) > 1:
                yield Listing(steps, "worded")
            steps, since = [sentence], 0
    if len(steps) > 1:
        yield Listing(steps, "worded")
