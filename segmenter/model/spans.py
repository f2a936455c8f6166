"""From each sentence's likely place in a segment to the segments themselves."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from toikake.segmenter.model.units import Unit

# What the role models predict: a sentence's IOBES place, and whether it is the core.
ROLES = ("O", "S-core", "B-core", "B-context", "I-core", "I-context", "E-core", "E-context")

_LONGEST = 7  # sentences: a core, and three on each side
_UNLIKELY = 0.05  # a span with less chance cannot repay `_COST`, so it is not followed up
_TINY = 1e-6  # keeps logarithms and quotients finite
# A segment is worth its chance of being exact, and a share of its chance of holding a question
# at all: otherwise a sure question would be lost for doubt about where it starts.
_CORE_WORTH, _COST = 0.45, 0.62


class Place(NamedTuple):
    """A sentence's probabilities of each place in a segment, and of being its core."""

    single: float
    begin: float
    inside: float
    end: float
    core: float


OUTSIDE = Place(0.0, 0.0, 0.0, 0.0, 0.0)


class SpanCandidate(NamedTuple):
    start: int  # sentence indexes, half-open
    end: int
    core: int
    score: float


@dataclass(frozen=True)
class SpanCalibration:
    """Platt scaling of a span's probability."""

    slope: float = 1.0
    offset: float = 0.0
    several: float = 0.0  # added for a span of several sentences

    def apply(self, probability: float, length: int) -> float:
        return sigmoid(self.slope * logit(probability) + self.offset + self.several * (length > 1))


def logit(probability: float) -> float:
    return math.log(max(probability, _TINY) / max(1 - probability, _TINY))


def sigmoid(value: float) -> float:
    return 0.5 * (1 + math.tanh(value / 2))


def place_of(roles: Iterable[Any]) -> Place:
    """Sum the probabilities of `ROLES`: a number for each, or an array."""
    _, single, begin_core, begin, inside_core, inside, end_core, end = roles
    core = single + begin_core + inside_core + end_core
    return Place(single, begin_core + begin, inside_core + inside, end_core + end, core)


def blend(first: Sequence[float], second: Sequence[float], share: float) -> list[float]:
    """The mixture of two distributions, `share` of it the second."""
    return [a + share * (b - a) for a, b in zip(first, second, strict=True)]


def candidates(
    units: Sequence[Unit], places: Sequence[Place], calibration: SpanCalibration
) -> list[SpanCandidate]:
    """Every span that might be a segment, in order of start."""
    found = []
    for start, first in enumerate(places):
        if first is OUTSIDE or units[start].excluded:
            continue
        # A title shares no segment with the body, so wherever it stands it stands alone.
        is_title = units[start].field == "title"
        single = min(1.0, sum(first[:4])) if is_title else _alone(units, start, first)
        if single > _UNLIKELY and units[start].can_ask:
            found.append(SpanCandidate(start, start + 1, start, calibration.apply(single, 1)))
        if is_title or first.begin < _UNLIKELY / 2:
            continue
        # Read as a Markov chain from each end; the two estimates are averaged.
        forward, backward = first.begin, first.begin / (first.begin + first.inside)
        for last in range(start + 1, min(start + _LONGEST, len(units))):
            place = places[last]
            if not _joins(units, last) or forward < _UNLIKELY / 2:
                break
            continued = place.inside + place.end + _TINY
            chance = math.sqrt(forward * place.end / continued * backward * place.end)
            within = range(start, last + 1)
            if chance > _UNLIKELY and (cores := [i for i in within if units[i].can_ask]):
                core = max(cores, key=lambda index: places[index].core)
                found.append(SpanCandidate(start, last + 1, core, calibration.apply(chance, 2)))
            forward *= place.inside / continued
            backward *= place.inside / (place.begin + place.inside + _TINY)
    return found


def _joins(units: Sequence[Unit], index: int) -> bool:
    """Whether a segment can run on from the sentence before to this one."""
    return units[index].adjoins and not (units[index].excluded or units[index - 1].excluded)


def _alone(units: Sequence[Unit], index: int, place: Place) -> float:
    """The chance of a segment of one sentence, as a core is when its context is out of reach."""
    chance = place.single
    if place.core <= chance:
        return chance
    if index and not _joins(units, index):
        chance += place.end + place.inside
    if index + 1 < len(units) and not _joins(units, index + 1):
        chance += place.begin
    return min(chance, place.core)


def choose(found: Sequence[SpanCandidate], places: Sequence[Place]) -> list[SpanCandidate]:
    """The set of candidates, none overlapping, that is worth most."""
    ending: dict[int, list[SpanCandidate]] = {}
    for candidate in found:
        ending.setdefault(candidate.end, []).append(candidate)
    worth = [0.0]
    last: list[SpanCandidate | None] = [None]
    for end in range(1, len(places) + 1):
        worth.append(worth[-1])
        last.append(last[-1])
        for candidate in ending.get(end, ()):
            asks = min(1.0, sum(place.core for place in places[candidate.start : end]))
            total = worth[candidate.start] + candidate.score + _CORE_WORTH * asks - _COST
            if total > worth[end]:
                worth[end], last[end] = total, candidate
    chosen = []
    current = last[-1]
    while current:
        chosen.append(current)
        current = last[current.start]
    return chosen[::-1]
