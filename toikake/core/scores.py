"""What the evaluation of every task shares: counts, the scores made of them, the worst errors.

A task's scores are a mapping of numbers and tables (`{row: {column: number}}`), with its
`confusion` and its `errors`. The terminal and the HTML report show any such mapping.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

WORST = 20  # how many errors an evaluation lists
NO_LABEL = "(none)"  # in a confusion table, for the side that has nothing
DEPTH = 10  # of the rankings that are scored
_BINS = 10

Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Mistake:
    text: str
    gold: str | None
    predicted: str | None
    score: float | None  # how sure the model was


def worst_errors(mistakes: Iterable[Mistake]) -> list[dict[str, Any]]:
    """Those that the model was surest of."""
    return [asdict(m) for m in sorted(mistakes, key=lambda m: -(m.score or 0))[:WORST]]


@dataclass(frozen=True)
class Tally:
    right: int = 0
    gold: int = 0
    predicted: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.right + other.right, self.gold + other.gold, self.predicted + other.predicted
        )

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.gold + self.predicted)

    def scores(self) -> dict[str, float]:
        return {
            "precision": self.right / max(1, self.predicted),
            "recall": self.right / max(1, self.gold),
            "f1": self.f1,
            "count": self.gold,
        }


def compare(gold: AbstractSet[object], predicted: AbstractSet[object]) -> Tally:
    return Tally(len(gold & predicted), len(gold), len(predicted))


def tally_table(tallies: Mapping[str, Tally]) -> Table:
    """A row for each tally that counted anything."""
    return {name: t.scores() for name, t in tallies.items() if t.gold or t.predicted}


def class_tallies(pairs: Sequence[tuple[str, str]], labels: Iterable[str]) -> dict[str, Tally]:
    """For each label that occurs in (gold, predicted) pairs."""
    right = Counter(gold for gold, predicted in pairs if gold == predicted)
    golds, guesses = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    return {n: Tally(right[n], golds[n], guesses[n]) for n in labels if golds[n] or guesses[n]}


def accuracy(pairs: Sequence[tuple[object, object]]) -> float:
    return sum(gold == predicted for gold, predicted in pairs) / max(1, len(pairs))


def macro_f1(pairs: Sequence[tuple[str, str]]) -> float:
    """Over the labels that the gold side has."""
    tallies = class_tallies(pairs, {gold for gold, _ in pairs})
    return sum(tally.f1 for tally in tallies.values()) / max(1, len(tallies))


def label_scores(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    return {"accuracy": accuracy(pairs), "macro-F1": macro_f1(pairs), "count": len(pairs)}


def mean(values: Iterable[float]) -> float | None:
    """None, an empty cell, where there is nothing to count."""
    listed = list(values)
    return fmean(listed) if listed else None


def confusion(pairs: Iterable[tuple[str, str]]) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    for (gold, predicted), count in sorted(Counter(pairs).items()):
        table.setdefault(gold, {})[predicted] = count
    return table


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float:
    """The expected gap between a score and the share that is right, over ten equal-width bins."""
    gaps = [0.0] * _BINS
    for score, right in outcomes:
        gaps[min(int(score * _BINS), _BINS - 1)] += score - right
    return sum(map(abs, gaps)) / max(1, len(outcomes))


def ranking_scores(ranks: Sequence[float]) -> dict[str, float | None]:
    """Of where each query's first right result stands, from 1."""
    hits = {f"hit@{k}": mean(rank <= k for rank in ranks) for k in (1, 5, DEPTH)}
    reciprocal = mean((rank <= DEPTH) / rank for rank in ranks)
    return {**hits, f"MRR@{DEPTH}": reciprocal, "count": len(ranks)}
