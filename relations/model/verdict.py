"""A pair's relation, made of the classifier's probabilities for its two directions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS, UNRELATED
from toikake.relations.model.svm import Floats

_MIRROR = [0, 2, 1]  # equivalent, specific, general


@dataclass(frozen=True, slots=True)
class Relation:
    """How an input question relates to a reference."""

    scores: Mapping[str, float]  # the probability of each relation
    features: Mapping[str, float] = field(default_factory=dict, repr=False)
    shortened: bool = False  # the cross-encoder read only a long question's start and end

    @property
    def relation(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def entailment(self) -> float:
        """The probability of equivalent, general or specific."""
        return min(1.0, round(sum(self.scores[name] for name in ENTAILING), 6))

    @property
    def usefulness(self) -> float:
        """The probability of anything but unrelated."""
        return round(1 - self.scores[UNRELATED], 6)

    def to_dict(self) -> dict[str, Any]:
        """The keys that `toikake relate` adds to a record."""
        return {
            "relation": self.relation,
            "scores": dict(self.scores),
            "entailment": self.entailment,
            "usefulness": self.usefulness,
            "shortened": self.shortened,
        }


IDENTICAL = Relation({name: float(name == EQUIVALENT) for name in RELATIONS})


def reconcile(forward: Floats, backward: Floats) -> tuple[Relation, Relation]:
    """Both directions' relations, such that one is general just when the other is specific."""
    entailing = (forward[:3] + backward[_MIRROR]) / 2
    others = np.array([forward[3:], backward[3:]]) + 1e-12
    others *= (1 - entailing.sum()) / others.sum(axis=1, keepdims=True)
    wins = others.max(axis=1) < entailing.max()
    if wins[0] != wins[1]:  # only because one direction's remainder is spread more thinly
        others[:] = others.mean(axis=0)
    return _relation(entailing, others[0]), _relation(entailing[_MIRROR], others[1])


def _relation(entailing: Floats, others: Floats) -> Relation:
    scores = np.concatenate([entailing, others]).clip(0, 1).round(6)
    return Relation(dict(zip(RELATIONS, scores.tolist(), strict=True)))
