"""Sentences and question segments, whether predicted or labelled, and their label names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

from toikake.core.errors import RecordError
from toikake.core.merging import add_results
from toikake.core.post import Post, as_post, post_fields

Field = Literal["title", "body"]
Span = tuple[int, int]  # code points, half-open
Style = Literal["phrase", "sentences"]  # of an answer

TYPES = (
    "yes-no",
    "name",
    "location",
    "time",
    "description",
    "how-to",
    "reason",
    "evaluation",
    "consultation",
)
NOT_A_QUESTION = "not-a-question"
CATEGORIES = (
    "factoid",
    "instruction",
    "reason",
    "evidence-based",
    "comparison",
    "experience",
    "debate",
    NOT_A_QUESTION,
)
# What a good answer looks like, for each category.
ANSWER_STRUCTURES: Mapping[str, str] = MappingProxyType(
    {
        "factoid": "One short fact that can be checked: a name, number, place, date, yes or no.",
        "instruction": "What is needed, then the steps in the order in which to take them.",
        "reason": "The causes, each with the evidence for it.",
        "evidence-based": "An encyclopaedic passage: what it is, how it works, what it does.",
        "comparison": "The things side by side: where they differ, and where they are alike.",
        "experience": "Advice from people who have been there, with the good and the bad points.",
        "debate": "The case for each side, since no one answer settles it.",
        "not-a-question": "None: the text asks nothing.",
    }
)


def check_label(what: str, label: str, known: Sequence[str]) -> str:
    if label not in known:
        raise RecordError(f"unknown {what} {label!r}; use one of {', '.join(known)}")
    return label


@dataclass(frozen=True, slots=True)
class Sentence:
    field: Field
    start: int
    end: int
    tag: str  # IOB2 with the segment's type: O, B-how-to, I-how-to...


@dataclass(frozen=True, slots=True)
class Segment:
    """The shortest run of sentences that tells what one question is."""

    field: Field
    start: int
    end: int
    text: str
    core: Span  # the sentence that asks, in the same field
    type: str
    category: str | None  # None from the CRF alone
    score: float  # the probability that exactly this span is a segment
    repeats: int | None  # the index of an earlier segment that asks the same

    @property
    def core_text(self) -> str:
        return self.text[self.core[0] - self.start : self.core[1] - self.start]


@dataclass(frozen=True, slots=True)
class SegmentedPost:
    post: Post
    lang: str
    sentences: tuple[Sentence, ...]
    segments: tuple[Segment, ...]

    @property
    def questions(self) -> tuple[Segment, ...]:
        """The segments that do not repeat an earlier one."""
        return tuple(segment for segment in self.segments if segment.repeats is None)

    def to_dict(self) -> dict[str, Any]:
        """The record that `toikake segment` writes."""
        sentences = [
            {"field": s.field, "start": s.start, "end": s.end, "tag": s.tag} for s in self.sentences
        ]
        segments = [
            {
                "field": s.field,
                "start": s.start,
                "end": s.end,
                "text": s.text,
                "core": list(s.core),
                "type": s.type,
                "category": s.category,
                "score": s.score,
                "repeats": s.repeats,
            }
            for s in self.segments
        ]
        results = {"lang": self.lang, "sentences": sentences, "segments": segments}
        return add_results(post_fields(self.post), results)


@dataclass(frozen=True)
class LabelledPost:
    """A post whose segments are known: labelled, or a result that toikake wrote."""

    post: Post
    lang: str | None
    sentences: tuple[Span, ...] | None  # of the body, where they are given
    segments: tuple[Segment, ...]


def as_labelled(fields: Mapping[str, Any]) -> LabelledPost:
    post = as_post(fields)
    try:
        segments = tuple(_segment(post, labels) for labels in fields["segments"])
        sentences = fields.get("sentences") and _body_spans(fields["sentences"])
    except KeyError as error:
        raise RecordError(f"{error} is missing; a labelled post is as `segment` writes") from error
    except TypeError as error:
        raise RecordError(f"`segments` is not as `segment` writes it ({error})") from error
    for index, segment in enumerate(segments):
        if segment.repeats is not None and segment.repeats not in range(index):
            raise RecordError(f"segment {index} repeats {segment.repeats}, which is no earlier one")
    return LabelledPost(post, fields.get("lang"), sentences or None, segments)


def _body_spans(sentences: Sequence[Any]) -> tuple[Span, ...]:
    if isinstance(sentences[0], Mapping):
        return tuple((s["start"], s["end"]) for s in sentences if s["field"] == "body")
    return tuple((span[0], span[1]) for span in sentences)


def _segment(post: Post, labels: Mapping[str, Any]) -> Segment:
    field, start, end = labels["field"], labels["start"], labels["end"]
    text = post.title if field == "title" else post.body
    core = labels.get("core") or (start, end)
    if field not in ("title", "body") or not 0 <= start <= core[0] < core[-1] <= end <= len(text):
        raise RecordError(f"segment {field} {start}–{end}, core {core}, lies outside its text")
    kind = check_label("type", labels["type"], TYPES)
    category = labels.get("category") and check_label("category", labels["category"], CATEGORIES)
    score, repeats = labels.get("score", 1.0), labels.get("repeats")
    return Segment(
        field, start, end, text[start:end], (core[0], core[-1]), kind, category, score, repeats
    )
