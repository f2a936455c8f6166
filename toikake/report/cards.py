"""What the page shows of one result, as plain values for the templates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.core.results import Answered, answered_questions, result_kind
from toikake.core.segments import CATEGORIES, TYPES, Segment, check_label
from toikake.corpora.labelled import as_labelled

_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")
_AROUND = 600  # characters of a reply, on each side of its tip


class Asked(NamedTuple):
    """One question of a card."""

    text: str
    type: str | None = None
    category: str | None = None
    score: float = 1.0
    repeats: int | None = None
    answer: Answered | None = None  # None where none was looked for


@dataclass(frozen=True)
class Card:
    id: object
    topic: object
    asked: Sequence[Asked]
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


def post_card(result: Fields) -> Card:
    labelled = as_labelled(result)
    post, segments = labelled.post, labelled.segments
    is_answered = result_kind(result) == "answers"
    answers = answered_questions(result) if is_answered else [None] * len(segments)
    asked = [
        Asked(s.text, s.type, s.category, float(s.score), s.repeats, answer)
        for s, answer in zip(segments, answers, strict=True)
    ]
    lang = text_field(result, "lang") or None
    return Card(post.id, post.topic, asked, lang, post.title, post.body, segments)


def question_card(result: Fields) -> Card:
    kind = result.get("type") and check_label("type", result["type"], TYPES)
    category = check_label("category", result["category"], CATEGORIES)
    score = float(result.get("category_score") or 1)
    return Card(
        result.get("id"), None, [Asked(text_field(result, "question"), kind, category, score)]
    )


def passage_card(result: Fields) -> Card:
    [answer] = answered_questions(result)
    if not answer.question:
        raise RecordError("the question is empty; remove it")
    return Card(result.get("id"), None, [Asked(answer.question, score=answer.score, answer=answer)])


def outcome(answer: Answered) -> str:
    return "answered" if answer.span else "unanswered" if answer.context else "without a reply"


def excerpt(answer: Answered) -> Excerpt:
    text, (start, end) = answer.context, answer.span or (0, 0)
    first, last = max(0, start - _AROUND), min(len(text), end + _AROUND)
    return Excerpt(first, text[first:start], text[start:end], text[end:last], len(text) - last)


def script_language(text: str) -> str:
    """For `lang`, by which a browser picks Japanese glyphs and line breaks."""
    return "ja" if _JAPANESE.search(text) else "en"
