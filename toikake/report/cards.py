"""What the page shows of one result, as plain values for the templates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import NamedTuple

from toikake.core.results import AnswerResult, LoneResult, PostResult, QuestionResult
from toikake.core.segments import Segment, Span

_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")
_AROUND = 600  # characters of a reply, on each side of its tip


@dataclass(frozen=True)
class Card:
    id: object
    topic: object
    asked: Sequence[QuestionResult]
    lang: str | None = None
    title: str = ""
    body: str = ""
    segments: Sequence[Segment] = ()

    def pieces(self, field: str) -> Iterator[tuple[str, int, Segment | None]]:
        """A text as runs: what precedes each segment, then that segment and its number."""
        text, done = self.title if field == "title" else self.body, 0
        numbered = sorted(enumerate(self.segments, 1), key=lambda item: item[1].start)
        for number, segment in numbered:
            if segment.field == field and segment.start >= done:
                yield text[done : segment.start], number, segment
                done = segment.end
        yield text[done:], 0, None


class Excerpt(NamedTuple):
    """A reply around its tip, and how many characters are left out at each end."""

    skipped_before: int
    before: str
    tip: str
    after: str
    skipped_after: int


def as_card(result: PostResult | LoneResult) -> Card:
    if isinstance(result, LoneResult):
        return Card(result.id, None, result.questions)
    labelled, post = result.labelled, result.labelled.post
    return Card(
        post.id,
        post.topic,
        result.questions,
        labelled.lang,
        post.title,
        post.body,
        labelled.segments,
    )


def outcome(answer: AnswerResult) -> str:
    return "answered" if answer.span else "unanswered" if answer.context else "without a reply"


def excerpt(text: str, tip: Span | None = None) -> Excerpt:
    start, end = tip or (0, 0)
    first, last = max(0, start - _AROUND), min(len(text), end + _AROUND)
    return Excerpt(first, text[first:start], text[start:end], text[end:last], len(text) - last)


def file_name(source: str) -> str:
    """A shared page shows no folders."""
    return PureWindowsPath(source).name or source  # this class knows both kinds of slash


def script_language(text: str) -> str:
    """For `lang`, by which a browser picks Japanese glyphs and line breaks."""
    return "ja" if _JAPANESE.search(text) else "en"
