"""Scoring a `relations` model on pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from toikake.core import scores as tally
from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS, UNRELATED
from toikake.relations.model.classifier import RelationModel
from toikake.relations.model.verdict import Relation
from toikake.relations.pairs import Pair

Judged = tuple[Pair, Relation]

_RESAMPLES = 500


def judge_pairs(model: RelationModel, pairs: Iterable[Pair]) -> list[Judged]:
    return [(pair, model.relate(pair.reference, pair.input)) for pair in pairs]


def pair_scores(judged: Sequence[Judged]) -> dict[str, Any]:
    """Real, model-written and linked pairs are scored apart: they are not equally hard."""
    linked = [(pair, found) for pair, found in judged if pair.linked]
    written = [(pair, found) for pair, found in judged if pair.written and not pair.linked]
    real = [(pair, found) for pair, found in judged if not (pair.written or pair.linked)]
    scores: dict[str, Any] = {}
    if real:
        low, high = _macro_f1_interval(real)
        scores["real"] = {**six_way_scores(real), "macro_f1_low": low, "macro_f1_high": high}
        scores["majority"] = six_way_scores(majority_verdicts(real))
        scores["classes"] = tally.tally_table(tally.class_tallies(_outcomes(real), RELATIONS))
    if written:
        scores["written"] = six_way_scores(written)
    if linked:
        scores["linked"] = _link_scores(linked)
    scores["confusion"] = tally.confusion(_outcomes(real or judged))
    wrong = [(p, found) for p, found in real or judged if found.relation != p.relation]
    scores["errors"] = tally.worst_errors(
        tally.Mistake(f"{p.reference}\n{p.input}", p.relation, f.relation, f.scores[f.relation])
        for p, f in wrong
    )
    return scores


def _outcomes(judged: Iterable[Judged]) -> list[tuple[str, str]]:
    return [(pair.relation, found.relation) for pair, found in judged]


def six_way_scores(judged: Sequence[Judged]) -> dict[str, float]:
    outcomes = _outcomes(judged)
    equivalent = tally.class_tallies(outcomes, [EQUIVALENT]).get(EQUIVALENT, tally.Tally())
    return {
        "pairs": len(judged),
        "accuracy": tally.accuracy(outcomes),
        "macro_f1": tally.macro_f1(outcomes),
        "equivalent_f1": equivalent.f1,
        "equivalent_recall": equivalent.scores()["recall"],
        "entailment_accuracy": tally.accuracy(
            [(pair.relation in ENTAILING, found.entailment >= 0.5) for pair, found in judged]
        ),
        "usefulness_accuracy": _usefulness_accuracy(judged),
        "calibration_error": tally.calibration_error(
            [(max(found.scores.values()), found.relation == p.relation) for p, found in judged]
        ),
    }


def _usefulness_accuracy(judged: Sequence[Judged]) -> float:
    return tally.accuracy([(p.relation != UNRELATED, f.usefulness >= 0.5) for p, f in judged])


def majority_verdicts(judged: Sequence[Judged]) -> list[Judged]:
    commonest = Counter(pair.relation for pair, _ in judged).most_common(1)[0][0]
    always = Relation({name: float(name == commonest) for name in RELATIONS})
    return [(pair, always) for pair, _ in judged]


def _macro_f1_interval(judged: Sequence[Judged]) -> list[float]:
    """95%, by resampling whole groups."""
    groups, rng = [_outcomes(group) for group in _by_group(judged)], random.Random(0)
    samples = (rng.choices(groups, k=len(groups)) for _ in range(_RESAMPLES))
    values = [tally.macro_f1([o for group in sample for o in group]) for sample in samples]
    return [float(value) for value in np.percentile(values, [2.5, 97.5])]


def _link_scores(judged: Sequence[Judged]) -> dict[str, float]:
    duplicates = [pair.relation == EQUIVALENT for pair, _ in judged]
    as_equivalent = [found.relation == EQUIVALENT for _, found in judged]
    as_entailing = [found.entailment >= 0.5 for _, found in judged]
    return {
        "pairs": len(judged),
        "majority_accuracy": max(sum(duplicates), duplicates.count(False)) / len(judged),
        "duplicate_accuracy": tally.accuracy(list(zip(duplicates, as_equivalent, strict=True))),
        "duplicate_accuracy_by_entailment": tally.accuracy(
            list(zip(duplicates, as_entailing, strict=True))
        ),
        "usefulness_accuracy": _usefulness_accuracy(judged),
        "map": float(np.mean([_average_precision(group) for group in _by_group(judged)])),
    }


def _average_precision(group: Sequence[Judged]) -> float:
    """Of the inputs ranked by usefulness. As at SemEval, it is 0 where none is relevant."""
    ranked = sorted(group, key=lambda item: -item[1].usefulness)
    ranks = [rank for rank, (pair, _) in enumerate(ranked, 1) if pair.relation != UNRELATED]
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / max(1, len(ranks))


def _by_group(judged: Iterable[Judged]) -> list[list[Judged]]:
    groups = defaultdict(list)
    for pair, found in judged:
        groups[pair.group].append((pair, found))
    return list(groups.values())
