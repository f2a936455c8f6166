"""How far a score can be trusted: 95% intervals, paired tests, and the agreement of judges."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from toikake.core.scores import accuracy

Row = dict[str, float | None]
Values = Sequence[float | None]  # one for each question; None where it has no score

_DRAWS, _AT_ONCE = 5_000, 100


def intervals(
    measures: Mapping[str, Mapping[str, Values]], groups: Sequence[Hashable]
) -> dict[str, dict[str, Row]]:
    """Each system's mean, and each two systems' difference, in each measure.

    Questions of one group, such as those on one passage, rise and fall together, so groups are
    what is resampled.
    """
    means: dict[str, Row] = {}
    differences: dict[str, Row] = {}
    for measure, systems in measures.items():
        columns = {name: np.array(values, dtype=float) for name, values in systems.items()}
        for name, values in columns.items():
            if (sums := _by_group(values, groups)).size:
                means[f"{measure}: {name}"] = _interval("mean", sums)
        for (one, values), (other, theirs) in combinations(columns.items(), 2):
            if (sums := _by_group(values - theirs, groups)).size:
                row = _interval("difference", sums) | {"p": _sign_test(sums[0])}
                differences[f"{measure}: {one} − {other}"] = row
    tables = {"95% intervals": means, "paired tests": differences}
    return {title: table for title, table in tables.items() if table}


def agreement(judges: Mapping[str, Mapping[str, str]]) -> dict[str, Row]:
    """Of each two judges' verdicts by item, Cohen's kappa; of three or more, also Fleiss'."""
    table: dict[str, Row] = {}
    for (one, ours), (other, theirs) in combinations(judges.items(), 2):
        pairs = [(ours[item], theirs[item]) for item in ours.keys() & theirs.keys()]
        first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        chance = sum(first[level] * second[level] for level in first) / max(1, len(pairs)) ** 2
        table[f"{one} and {other}"] = _agreement_row(len(pairs), accuracy(pairs), chance)
    if len(judges) > 2:
        shared = set.intersection(*map(set, judges.values()))
        verdicts = [[own[item] for own in judges.values()] for item in shared]
        levels = Counter(verdict for own in verdicts for verdict in own)
        chance = sum((count / levels.total()) ** 2 for count in levels.values())
        same = accuracy([pair for own in verdicts for pair in combinations(own, 2)])
        table["all"] = _agreement_row(len(shared), same, chance)
    return table


def _agreement_row(items: int, same: float, chance: float) -> Row:
    kappa = (same - chance) / (1 - chance) if items and chance < 1 else None
    return {"answers": items, "same verdict": same if items else None, "kappa": kappa}


def _by_group(values: NDArray[np.float64], groups: Sequence[Hashable]) -> NDArray[np.float64]:
    """Two rows: each group's sum, and its number of values."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    known = ~np.isnan(values)
    members = np.array([numbers[group] for group in groups], dtype=int)[known]
    sums = np.array([np.bincount(members, values[known]), np.bincount(members)], dtype=float)
    return sums[:, sums[1] > 0]


def _interval(name: str, sums: NDArray[np.float64]) -> Row:
    """The percentile bootstrap."""
    rng, size = np.random.default_rng(0), sums.shape[1]
    means = []
    for _ in range(_DRAWS // _AT_ONCE):
        totals, counts = sums[:, rng.integers(size, size=(_AT_ONCE, size))].sum(-1)
        means.append(totals / counts)
    low, high = np.quantile(means, [0.025, 0.975]).tolist() if size > 1 else (None, None)
    return {name: float(sums[0].sum() / sums[1].sum()), "low": low, "high": high}


def _sign_test(leads: NDArray[np.float64]) -> float:
    """Two-sided: how often swapping the systems in random groups gives as large a difference."""
    rng, seen = np.random.default_rng(0), abs(leads.sum())
    as_large = sum(
        int((abs(rng.choice([-1, 1], (_AT_ONCE, len(leads))) @ leads) >= seen - 1e-9).sum())
        for _ in range(_DRAWS // _AT_ONCE)
    )
    return (as_large + 1) / (_DRAWS + 1)
