"""Which earlier segment of a post, if any, a segment asks again."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from toikake.segmenter.model.cues import Cues
from toikake.segmenter.model.spans import SpanCandidate
from toikake.segmenter.model.units import Unit

_NEAREST = 8  # besides the first segment; a bound keeps a post of many questions linear
_LEAST_ODDS = -0.3  # log odds; repeats are the rarer class, so a pair need not reach even odds
_IDENTICAL_ODDS = 10.0  # above any that the models give, as the same words need no judging
_MOVES_ON = (
    "also",
    "and ",
    "additional",
    "if ",
    "final",
    "second",
    "また",
    "あと",
    "それ",
    "ちなみ",
)


class SegmentCues(NamedTuple):
    """A segment, as it is compared with the others."""

    sentence: int  # the index of its core
    in_title: bool
    core: Cues
    words: set[str]  # the topics of all its sentences
    bigrams: set[tuple[str, str]]  # of its core
    types: Sequence[float]


def segment_cues(
    span: SpanCandidate, units: Sequence[Unit], cues: Sequence[Cues], types: Sequence[float]
) -> SegmentCues:
    core = cues[span.core]
    words = core.topics.union(*[sentence.topics for sentence in cues[span.start : span.end]])
    in_title = units[span.core].field == "title"
    return SegmentCues(span.core, in_title, core, words, set(pairwise(core.forms)), types)


def earlier_indexes(later: int) -> list[int]:
    return sorted({0, *range(max(0, later - _NEAREST), later)}) if later else []


def pair_features(asked: Sequence[SegmentCues], earlier: int, later: int) -> dict[str, float]:
    first, second = asked[earlier], asked[later]
    shared = len(first.words & second.words)
    bigrams = first.bigrams, second.bigrams
    kinship = (len(first.words & other.words) for other in asked[max(1, later - 3) : later + 4])
    return {
        "bias": 1.0,
        "of the title": first.in_title,
        "of the title, only other": first.in_title and len(asked) == 2,
        "of the title, first other": first.in_title and later == 1,
        "of the title, closest in words": first.in_title and shared == max(kinship),
        "of the first": earlier == 0,
        "last": later == len(asked) - 1,
        "adjacent": not first.in_title and second.sentence - first.sentence == 1,
        "far": second.sentence - first.sentence > 3,
        "segments": min(len(asked), 6) / 6,
        "share of the earlier": shared / (len(first.words) + 0.5),
        "share of the later": shared / (len(second.words) + 0.5),
        "share of the later core": len(first.words & second.core.topics)
        / (len(second.core.topics) + 0.5),
        "new words": min(len(second.core.topics - first.words), 8) / 8,
        "bigrams": len(bigrams[0] & bigrams[1]) / (min(map(len, bigrams)) + 1),
        "same type": sum(map(mul, first.types, second.types)),
        "both yes-no": first.types[0] * second.types[0],
        "later yes-no": second.types[0],
        "moves on": second.core.text.startswith(_MOVES_ON),
    }


def log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum([weight * features[name] for name, weight in weights.items()])


def find_repeats(
    asked: Sequence[SegmentCues], judge: Callable[[int, int], float]
) -> list[int | None]:
    """For each segment, the first of those that ask the same. `judge` gives a pair's log-odds."""
    repeats: list[int | None] = []
    for later, second in enumerate(asked):
        odds = {
            earlier: _IDENTICAL_ODDS
            if (asked[earlier].core.text, asked[earlier].words) == (second.core.text, second.words)
            else judge(earlier, later)
            for earlier in earlier_indexes(later)
        }
        best = max(odds, key=odds.__getitem__, default=None)
        if best is None or odds[best] <= _LEAST_ODDS:
            repeats.append(None)
        else:
            repeats.append(best if repeats[best] is None else repeats[best])
    return repeats
