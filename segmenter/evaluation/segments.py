"""Scoring predicted segments against labelled ones."""

from collections.abc import Iterable, Sequence
from typing import Any

from toikake.core.scores import (
    NO_LABEL,
    Mistake,
    calibration_error,
    compare,
    confusion,
    tally_table,
    worst_errors,
)
from toikake.core.segments import TYPES, LabelledPost, Segment, SegmentedPost, Span
from toikake.segmenter.model.pipeline import Segmenter

Key = tuple[int, str, int, int]  # post, field, start, end


def score_segments(pairs: Iterable[tuple[LabelledPost, SegmentedPost]]) -> dict[str, Any]:
    """A span is right when it is exact, but for punctuation and spaces at its edges."""
    gold, predicted = _SegmentSet(), _SegmentSet()
    for number, (labelled, result) in enumerate(pairs):
        gold.add(number, labelled.segments)
        predicted.add(number, result.segments)
    outcomes = [(segment.score, key in gold.spans) for key, segment in predicted.spans.items()]
    rows = {
        "segment": compare(gold.spans.keys(), predicted.spans.keys()),
        "segment and type": compare(gold.typed(), predicted.typed()),
        "core sentence": compare(gold.cores, predicted.cores),
        "repeats": compare(gold.repeats, predicted.repeats),
    }
    if all(segment.category for side in (gold, predicted) for segment in side.spans.values()):
        rows["segment and category"] = compare(gold.categorised(), predicted.categorised())
    keys = sorted({*gold.spans, *predicted.spans})
    return {
        "segments": tally_table(rows),
        "types": tally_table({t: compare(gold.typed(t), predicted.typed(t)) for t in TYPES}),
        "calibration error": calibration_error(outcomes),
        "confusion": confusion((gold.type_at(key), predicted.type_at(key)) for key in keys),
        "errors": worst_errors(
            Mistake(segment.text, gold.type_at(key), segment.type, segment.score)
            for key, segment in predicted.spans.items()
            if gold.type_at(key) != segment.type
        ),
    }


def f1_summary(segmenter: Segmenter, posts: Iterable[LabelledPost]) -> dict[str, float]:
    """The scores that a model's manifest keeps."""
    rows = score_segments((post, segmenter.segment(post.post)) for post in posts)["segments"]
    return {f"{name} F1": row["f1"] for name, row in rows.items()}


def trimmed(segment: Segment, span: Span) -> Span:
    """`span` without the punctuation, symbols and spaces at its edges."""
    start, end = span
    while start < end and not segment.text[start - segment.start].isalnum():
        start += 1
    while start < end and not segment.text[end - 1 - segment.start].isalnum():
        end -= 1
    return start, end


class _SegmentSet:
    """The gold or the predicted segments of all posts."""

    def __init__(self) -> None:
        self.spans: dict[Key, Segment] = {}
        self.cores: set[Key] = set()
        self.repeats: set[tuple[Key, Key]] = set()  # cores: the later, and the first to ask it

    def add(self, post: int, segments: Sequence[Segment]) -> None:
        cores = [(post, s.field, *trimmed(s, s.core)) for s in segments]
        self.cores.update(cores)
        firsts: list[int] = []
        for index, segment in enumerate(segments):
            self.spans[post, segment.field, *trimmed(segment, (segment.start, segment.end))] = (
                segment
            )
            firsts.append(index if segment.repeats is None else firsts[segment.repeats])
            if segment.repeats is not None:
                self.repeats.add((cores[index], cores[firsts[index]]))

    def typed(self, only: str | None = None) -> set[object]:
        return {(key, s.type) for key, s in self.spans.items() if only in (None, s.type)}

    def categorised(self) -> set[object]:
        return {(key, segment.category) for key, segment in self.spans.items()}

    def type_at(self, key: Key) -> str:
        return self.spans[key].type if key in self.spans else NO_LABEL
