"""Scoring a `relations` model on pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from toikake.core import scores as tally
from toikake.core.errors import InputError
from toikake.core.post import Post
from toikake.relations.defaults import THRESHOLD
from toikake.relations.duplicates import find_duplicates
from toikake.relations.features import GROUPS, NAMES, PAPER_GROUPS
from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS, UNRELATED
from toikake.relations.linking import Search
from toikake.relations.model import Model
from toikake.relations.pairs import Pair, plain
from toikake.relations.questions import PostQuestions
from toikake.relations.svm import FOLDS, group_folds, train_svm
from toikake.relations.verdict import Relation

Judged = tuple[Pair, Relation]

THRESHOLDS = (0.2, 0.3, THRESHOLD, 0.5, 0.6, 0.8)
_RESAMPLES = 500
_WORST = 20
_ABLATIONS = {
    "the paper's four": PAPER_GROUPS,
    **{f"four without {g}": tuple(o for o in PAPER_GROUPS if o != g) for g in PAPER_GROUPS},
    "four and surface": GROUPS[:-2],
    "four, surface and bi-encoder": GROUPS[:-1],
    "cross-encoder alone": GROUPS[-1:],
    "all": GROUPS,
}


def judge_pairs(model: Model, pairs: Iterable[Pair]) -> list[Judged]:
    analyse = cache(model.comparer.analyse)
    return [(p, model.explain(analyse(p.reference), analyse(p.input))) for p in pairs]


def pair_scores(judged: Sequence[Judged]) -> dict[str, Any]:
    """Real, model-written and linked pairs are scored apart: they are not equally hard."""
    linked = [(pair, found) for pair, found in judged if pair.linked]
    written = [(pair, found) for pair, found in judged if pair.written and not pair.linked]
    real = [(pair, found) for pair, found in judged if not (pair.written or pair.linked)]
    scores: dict[str, Any] = {}
    if real:
        low, high = _macro_f1_interval(real)
        scores["real"] = {**_six_way(real), "macro_f1_low": low, "macro_f1_high": high}
        scores["majority"] = _six_way(_majority(real))
        tallies = tally.class_tallies(_outcomes(real), RELATIONS)
        scores["classes"] = {name: counts.scores() for name, counts in tallies.items()}
    if written:
        scores["written"] = _six_way(written)
    if linked:
        scores["linked"] = _link_scores(linked)
    scores["confusion"] = tally.confusion(_outcomes(real or judged))
    wrong = [(p, found) for p, found in real or judged if found.relation != p.relation]
    scores["errors"] = [
        {
            "text": f"{pair.reference}\n{pair.input}",
            "gold": pair.relation,
            "predicted": found.relation,
            "score": found.scores[found.relation],
        }
        for pair, found in sorted(wrong, key=lambda item: item[1].scores[item[0].relation])[:_WORST]
    ]
    return scores


def ablation(judged: Sequence[Judged]) -> dict[str, dict[str, float]]:
    """Wang and Li's experiment: an SVM on each set of features, in five folds split by group."""
    judged = [(pair, found) for pair, found in judged if not pair.written] or judged
    pairs = [pair for pair, _ in judged]
    folds = group_folds([pair.group for pair in pairs])
    trained = [[pair for pair, out in zip(pairs, held, strict=True) if not out] for held in folds]
    if len(folds) < FOLDS or any(len({pair.relation for pair in some}) < 2 for some in trained):
        raise InputError(f"--ablation needs {FOLDS} groups, and two relations in several of them")
    rows = np.array([list(found.features.values()) for _, found in judged])
    table = {"majority": _six_way(_majority(judged))}
    for name, groups in _ABLATIONS.items():
        columns = rows[:, [feature.partition(".")[0] in groups for feature in NAMES]]
        shares = np.zeros((len(pairs), len(RELATIONS)))
        for held, some in zip(folds, trained, strict=True):
            svm = train_svm(columns[~held], [p.relation for p in some], [p.group for p in some])
            shares[held] = svm.probabilities(columns[held])
        found = [Relation(dict(zip(RELATIONS, row, strict=True))) for row in shares.tolist()]
        table[name] = _six_way(list(zip(pairs, found, strict=True)))
    shown = ("macro_f1", "equivalent_f1", "entailment_accuracy", "usefulness_accuracy")
    return {name: {key: scores[key] for key in shown} for name, scores in table.items()}


def duplicate_scores(
    pairs: Sequence[Pair], model: Model, read: Callable[[Post], PostQuestions]
) -> dict[str, dict[str, float]]:
    """Run `duplicates` on all the questions as one file, and score it over the labelled pairs."""
    texts = {plain(text): text for pair in pairs for text in (pair.reference, pair.input)}
    posts = [read(Post(body=text, id=key)) for key, text in texts.items()]
    found = find_duplicates(posts, model, Search(), clusters=False)
    return {
        str(threshold): found_scores(
            pairs, [(d.a.id, d.b.id) for d in found.cut(threshold).pairs()]
        )
        for threshold in THRESHOLDS
    }


def found_scores(pairs: Sequence[Pair], found: Iterable[tuple[str, str]]) -> dict[str, float]:
    """Precision and recall over the labelled pairs, of duplicates given as `plain` texts."""
    reported = set(map(frozenset, found))
    scores: dict[str, float] = {}
    for prefix, some in (("", pairs), ("real_", [pair for pair in pairs if not pair.written])):
        keyed = {frozenset([plain(pair.reference), plain(pair.input)]): pair for pair in some}
        gold = {key for key, pair in keyed.items() if pair.relation == EQUIVALENT and len(key) > 1}
        counts = tally.compare(gold, reported & keyed.keys()).scores()
        scores |= {prefix + name: counts[name] for name in ("precision", "recall")}
    return scores


def _outcomes(judged: Iterable[Judged]) -> list[tuple[str, str]]:
    return [(pair.relation, found.relation) for pair, found in judged]


def _six_way(judged: Sequence[Judged]) -> dict[str, float]:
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


def _majority(judged: Sequence[Judged]) -> list[Judged]:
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
