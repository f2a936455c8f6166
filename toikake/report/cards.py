"""What the page shows of one result, as plain values for the templates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import NamedTuple

from toikake.core.results import AnswerResult, LoneResult, PostResult, QuestionResult
from toikake.core.segments import Segment, Span

_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")
AROUND = 600  # characters of a reply, on each side of a tip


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

    def replies(self) -> list["ShownReply"]:
        """Each reply that answers, once. A lone question's context is shown in any case."""
        shown: dict[object, ShownReply] = {}
        for number, asked in enumerate(self.asked, 1):
            first = None if asked.repeats is None else self.asked[asked.repeats]
            if first and first.found == asked.found:
                continue
            is_lone = not self.segments and asked.answer is not None and bool(asked.answer.context)
            for answer in asked.found or ([asked.answer] if asked.answer and is_lone else []):
                key = answer.archived, answer.reply, answer.context
                tips = shown.setdefault(key, ShownReply(answer, [])).tips
                tips += [(answer.span, number)] if answer.span else []
        return list(shown.values())


class Piece(NamedTuple):
    text: str
    is_tip: bool = False
    opens: tuple[int, ...] = ()  # the numbers of the questions whose answers start here
    skipped: int = 0  # characters that are left out after it


class ShownReply(NamedTuple):
    origin: AnswerResult  # any answer from it
    tips: list[tuple[Span, int]]  # with the numbers of their questions

    def pieces(self) -> Iterator[Piece]:
        """The reply, cut at each tip's edges, since tips may overlap."""
        text = self.origin.context
        edges = sorted({0, len(text), *(edge for span, _ in self.tips for edge in span)})
        for start, end in pairwise(edges):
            if any(low <= start < high for (low, high), _ in self.tips):
                opens = tuple(number for (low, _), number in self.tips if low == start)
                yield Piece(text[start:end], True, opens)
                continue
            head = min(end, start + AROUND) if start or not self.tips else start
            tail = max(head, end - AROUND) if end < len(text) else end
            yield Piece(text[start:head], skipped=tail - head)
            yield Piece(text[tail:end])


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


def file_name(source: str) -> str:
    """A shared page shows no folders."""
    return PureWindowsPath(source).name or source  # this class knows both kinds of slash


def script_language(text: str) -> str:
    """For `lang`, by which a browser picks Japanese glyphs and line breaks."""
    return "ja" if _JAPANESE.search(text) else "en"
