"""Scores of several systems in several conditions, beside the whole reply as a baseline."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from toikake.core.scores import WORST, Mistake, mean, worst_errors
from toikake.tipqa.evaluation.metrics import (
    CORRECT,
    PARTLY_CORRECT,
    WRONG,
    Outcome,
    Prediction,
    grade,
    measured,
    no_answer_scores,
    summarise,
    writes_freely,
)
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.evaluation.rouge import rouge_l
from toikake.tipqa.evaluation.statistics import Row, Values, intervals

Answers = Mapping[str, Sequence[tuple[GoldQuestion, Prediction]]]  # by system
# For each answer and gold answer, how far they say the same; nothing if it cannot tell.
Meaning = Callable[[Sequence[tuple[str, str]]], list[float]]


def condition_scores(answers: Answers, meaning: Meaning | None = None) -> dict[str, Any]:
    """The tables of one condition. `confusion` and `errors` are the first system's."""
    outcomes = {
        system: [grade(*pair) for pair in pairs if pair[0].answers is not None]
        for system, pairs in answers.items()
    }
    free = {system for system, own in outcomes.items() if writes_freely(own)}
    placed = {system: own for system, own in outcomes.items() if system not in free}
    first_system, first = next(iter(outcomes.items()))
    scores: dict[str, Any] = {
        "all": {name: summarise(own, name in free) for name, own in outcomes.items()},
        "answerable": {
            name: summarise(_answerable(own), name in free) for name, own in outcomes.items()
        },
        "no answer": {system: no_answer_scores(own) for system, own in outcomes.items()},
    }
    chief = ("EM", "char F1") if first[0].gold.style == "phrase" else ("overlap F1", CORRECT)
    values = {system: measured(own, is_free=False) for system, own in placed.items()}
    compared: dict[str, Mapping[str, Values]] = {
        measure: {system: own[measure] for system, own in values.items()} for measure in chief
    }
    if free:
        written = _free_text(outcomes, meaning)
        scores["free text, answerable"] = {
            system: {
                measure: mean(value for value in own[system] if value is not None)
                for measure, own in written.items()
            }
            for system in outcomes
        }
        compared |= written
    scores |= intervals(compared, [outcome.gold.post or outcome.gold.context for outcome in first])
    if any(outcome.gold.category for outcome in first):
        scores["overlap F1 by category"] = _grouped(placed, "category", "overlap F1")
    if any(outcome.gold.topic for outcome in first):
        answerable = {system: _answerable(own) for system, own in placed.items()}
        scores["answerable and correct, by topic"] = _grouped(answerable, "topic", CORRECT)
    errors = [] if first_system in free else _errors(first)
    return scores | {"confusion": _confusion(first), "errors": errors}


def overview(conditions: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """One condition's tables as they are; of several, first a table of system by condition."""
    if len(conditions) < 2:
        return dict(next(iter(conditions.values()), {}))
    systems = next(iter(conditions.values()))["all"]
    by_condition = {
        measure: {
            system: {name: tables["all"][system][measure] for name, tables in conditions.items()}
            for system in systems
        }
        for measure in ("EM", "char F1", "overlap F1", "correct")
    }
    return {**by_condition, **conditions}


def _free_text(
    outcomes: Mapping[str, Sequence[Outcome]], meaning: Meaning | None
) -> dict[str, dict[str, Values]]:
    """Each measure of each system's answers, against the gold answer that suits it best."""
    cases = {
        (one.predicted.text, one.gold.context[start:end])
        for own in outcomes.values()
        for one in own
        for start, end in one.gold.answers or ()
        if one.predicted.text
    }
    listed = sorted(cases)
    measures = {"ROUGE-L": [rouge_l(answer, gold) for answer, gold in listed]}
    if meaning and (meant := meaning(listed)):
        measures["meaning"] = meant

    def best(one: Outcome, values: Mapping[tuple[str, str], float]) -> float | None:
        golds = (one.gold.context[start:end] for start, end in one.gold.answers or ())
        own = (values.get((one.predicted.text, gold), 0.0) for gold in golds)
        return max(own, default=None)

    by_case = {name: dict(zip(listed, own, strict=True)) for name, own in measures.items()}
    return {
        name: {system: [best(one, values) for one in own] for system, own in outcomes.items()}
        for name, values in by_case.items()
    }


def _answerable(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.gold.answers]


def _grouped(outcomes: Mapping[str, Sequence[Outcome]], key: str, measure: str) -> dict[str, Row]:
    table: dict[str, Row] = defaultdict(dict)
    for system, own in outcomes.items():
        groups = defaultdict(list)
        for outcome in own:
            groups[str(getattr(outcome.gold, key) or "none")].append(outcome)
        for group, members in sorted(groups.items()):
            table[group] |= {"n": len(members), system: summarise(members)[measure]}
    return dict(table)


def _confusion(outcomes: Sequence[Outcome]) -> dict[str, dict[str, int]]:
    names = {True: "answer", False: "no answer"}
    counts = Counter((bool(o.gold.answers), bool(o.predicted.text)) for o in outcomes)
    return {names[gold]: {names[said]: counts[gold, said] for said in names} for gold in names}


def _errors(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The wrong answers first, and then the partly correct."""
    return [
        error
        for level in (WRONG, PARTLY_CORRECT)
        for error in worst_errors(_mistake(own) for own in outcomes if own.level == level)
    ][:WORST]


def _mistake(outcome: Outcome) -> Mistake:
    gold, predicted = outcome.gold, outcome.predicted
    return Mistake(gold.question, gold.answer_text or None, predicted.text or None, predicted.score)
