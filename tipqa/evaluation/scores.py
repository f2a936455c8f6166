"""Scores of several systems in several conditions, beside the whole reply as a baseline."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from toikake.core.post import Post, Reply
from toikake.core.scores import WORST, Mistake, mean, worst_errors
from toikake.segmenter.model.pipeline import Segmenter
from toikake.tipqa.evaluation.gold import post_questions
from toikake.tipqa.evaluation.metrics import (
    PARTLY_CORRECT,
    WRONG,
    Outcome,
    Prediction,
    Row,
    grade,
    no_answer_scores,
    summarise,
)
from toikake.tipqa.evaluation.questions import GoldQuestion, Neighbours
from toikake.tipqa.evaluation.systems import BASELINE, System
from toikake.tipqa.model.reader import Reader

Answers = Mapping[str, Sequence[tuple[GoldQuestion, Prediction]]]  # by system


def condition_scores(answers: Answers) -> dict[str, Any]:
    """The tables of one condition. `confusion` and `errors` are the first system's."""
    outcomes = {
        system: [grade(*pair) for pair in pairs if pair[0].answers is not None]
        for system, pairs in answers.items()
    }
    first = next(iter(outcomes.values()))
    scores: dict[str, Any] = {
        "all": {system: summarise(own) for system, own in outcomes.items()},
        "answerable": {system: summarise(_answerable(own)) for system, own in outcomes.items()},
        "no answer": {system: no_answer_scores(own) for system, own in outcomes.items()},
    }
    if any(outcome.gold.category for outcome in first):
        scores["overlap F1 by category"] = _grouped(outcomes, "category", "overlap F1")
    if any(outcome.gold.topic for outcome in first):
        answerable = {system: _answerable(own) for system, own in outcomes.items()}
        scores["answerable and correct, by topic"] = _grouped(answerable, "topic", "correct")
    return scores | {"confusion": _confusion(first), "errors": _errors(first)}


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


def neighbour_nulls(
    questions: Sequence[GoldQuestion], systems: Mapping[str, System], seed: int
) -> dict[str, Row]:
    """How often a reply to another post of the same topic is given no answer."""
    neighbours = Neighbours(questions, random.Random(seed))
    others = [other for question in questions for other in neighbours.draw(question)]
    return {
        name: {"n": len(others), "null": mean(not system(other).text for other in others)}
        for name, system in systems.items()
    }


def reply_choice(
    posts: Sequence[Post], readers: Mapping[str, Reader], segmenter: Segmenter, seed: int
) -> dict[str, Row]:
    """Segment each post and answer it from its reply, shuffled with two others of its topic."""
    rng = random.Random(seed)
    replied = [post for post in posts if post.replies]
    wholes = [post_questions(post, None)[0] for post in replied]
    neighbours = Neighbours(wholes, rng)
    picks: dict[str, list[bool | None]] = {name: [] for name in (*readers, BASELINE)}
    for post, whole in zip(replied, wholes, strict=True):
        replies = [whole.context, *(other.context for other in neighbours.draw(whole, 2))]
        if len(replies) < 3:
            continue
        rng.shuffle(replies)
        true = replies.index(whole.context)
        questions = [segment.text for segment in segmenter.segment(post).segments]
        picks[BASELINE] += [true == 0] * len(questions)  # it takes the first
        for name, reader in readers.items():
            answers = reader.answer_all(questions, whole.post, list(map(Reply, replies)))
            picks[name] += [answer.reply == true if answer else None for answer in answers]
    return {
        name: {
            "n": len(own),
            "answered": mean(pick is not None for pick in own),
            "from the true reply": mean(pick for pick in own if pick is not None),
        }
        for name, own in picks.items()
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
