"""What each group of features is worth, as in Wang and Li's experiment."""

from collections.abc import Sequence

import numpy as np

from toikake.core.errors import InputError
from toikake.relations.evaluation.pairs import Judged, majority_verdicts, six_way_scores
from toikake.relations.labels import RELATIONS
from toikake.relations.model.features import GROUPS, NAMES, PAPER_GROUPS
from toikake.relations.model.verdict import Relation
from toikake.relations.training.svm import FOLDS, group_folds, train_svm

_ABLATIONS = {
    "the paper's four": PAPER_GROUPS,
    **{f"four without {g}": tuple(o for o in PAPER_GROUPS if o != g) for g in PAPER_GROUPS},
    "four and surface": GROUPS[:-2],
    "four, surface and bi-encoder": GROUPS[:-1],
    "cross-encoder alone": GROUPS[-1:],
    "all": GROUPS,
}


def ablation(judged: Sequence[Judged]) -> dict[str, dict[str, float]]:
    """An SVM on each set of features, in five folds split by group."""
    judged = [(pair, found) for pair, found in judged if not pair.written] or judged
    pairs = [pair for pair, _ in judged]
    folds = group_folds([pair.group for pair in pairs])
    trained = [[pair for pair, out in zip(pairs, held, strict=True) if not out] for held in folds]
    if len(folds) < FOLDS or any(len({pair.relation for pair in some}) < 2 for some in trained):
        raise InputError(f"--ablation needs {FOLDS} groups, and two relations in several of them")
    rows = np.array([list(found.features.values()) for _, found in judged])
    table = {"majority": six_way_scores(majority_verdicts(judged))}
    for name, groups in _ABLATIONS.items():
        columns = rows[:, [feature.partition(".")[0] in groups for feature in NAMES]]
        shares = np.zeros((len(pairs), len(RELATIONS)))
        for held, some in zip(folds, trained, strict=True):
            svm = train_svm(columns[~held], [p.relation for p in some], [p.group for p in some])
            shares[held] = svm.probabilities(columns[held])
        found = [Relation(dict(zip(RELATIONS, row, strict=True))) for row in shares.tolist()]
        table[name] = six_way_scores(list(zip(pairs, found, strict=True)))
    shown = ("macro_f1", "equivalent_f1", "entailment_accuracy", "usefulness_accuracy")
    return {name: {key: scores[key] for key in shown} for name, scores in table.items()}
