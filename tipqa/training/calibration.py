"""Fitting, on held-out data, the layer over the reader and the scores below which it says none."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from sklearn.linear_model import LogisticRegression

from toikake.core.scores import calibration_error
from toikake.core.segments import Span, Style
from toikake.text.posts import whole_text
from toikake.tipqa.evaluation.gold import GoldFile, post_questions
from toikake.tipqa.evaluation.metrics import best_overlap
from toikake.tipqa.evaluation.questions import ELSEWHERE, GoldQuestion, GoldThread, Neighbours
from toikake.tipqa.model.choice import AnswerCandidate, Choice, Signals, merits, places
from toikake.tipqa.model.reader import THREAD, Reader
from toikake.tipqa.training.lookalikes import Lookalikes

# A threshold refuses at least this share of lookalikes, or of neighbours.
_REFUSED = {"phrase": 0.95, "sentences": 0.75, THREAD: 0.8}
_THRESHOLDS = np.arange(1, 91) / 100
_AS_GOOD = 0.005  # in overlap F1. Of such thresholds the lowest is taken: a user can raise it
_STRAY_SHARE = 0.25  # of contexts and threads, those taken to meet a reply to some other post
_SITE_WEIGHT = 0.2  # beside a label: votes are for a reply to the post, not to one question
_FEWEST = 40  # examples of each outcome; with fewer, the base's weights are the better guess


@dataclass(frozen=True, slots=True)
class Trial:
    """What the reader made of a text whose label is known."""

    candidate: AnswerCandidate | None
    answers: tuple[Span, ...]
    is_stray: bool = False  # a reply to another post, or a passage asked a lookalike

    @property
    def overlap(self) -> float:
        return best_overlap(self.candidate.span if self.candidate else None, self.answers)


@dataclass(frozen=True, slots=True)
class ReadThread:
    gold: GoldThread
    candidates: list[dict[int, AnswerCandidate]]  # for each question, by reply
    stray: int | None  # the index of the reply that was added from another post

    def trials(self) -> Iterator[Trial]:
        for candidates, labels in zip(self.candidates, self.gold.answers, strict=True):
            for reply, spans in labels.items():
                yield Trial(candidates.get(reply), spans, reply == self.stray)

    def decisions(self, choice: Choice) -> Iterator[Trial]:
        """For each labelled question, the likeliest of its replies, on which a refusal turns."""
        for candidates, labels in zip(self.candidates, self.gold.answers, strict=True):
            if scores := {r: choice.score(candidates[r]) for r in labels if r in candidates}:
                reply = max(scores, key=scores.__getitem__)
                elsewhere = (ELSEWHERE,) if any(labels.values()) else ()
                yield Trial(candidates[reply], labels[reply] or elsewhere)


def calibrate(
    reader: Reader, files: Sequence[GoldFile], rng: random.Random
) -> tuple[Reader, dict[str, float]]:
    """The reader with its new choice and thresholds, and the scores that they give."""
    contexts = {
        style: _read_contexts(reader, files, style, rng) for style in ("phrase", "sentences")
    }
    threads = [thread for file in files for thread in _read_threads(reader, file.threads, rng)]
    replies = [trial for thread in threads for trial in thread.trials()]
    choice = replace(
        reader.choice,
        phrase=_probability(contexts["phrase"], "phrase", _STRAY_SHARE) or reader.choice.phrase,
        context=_probability(contexts["sentences"], "sentences", _STRAY_SHARE)
        or reader.choice.context,
        thread=_probability(replies, "sentences", 1.0) or reader.choice.thread,
    )
    choice = replace(choice, preference=_preference(threads, choice) or choice.preference)
    thresholds = dict(reader.thresholds)
    scores: dict[str, float] = {}
    decisions = [trial for thread in threads for trial in thread.decisions(choice)]
    decisions += [trial for trial in replies if trial.is_stray]
    for name, trials in (*contexts.items(), (THREAD, decisions)):
        if trials:
            thresholds[name], own = _threshold(trials, choice, thresholds[name], _REFUSED[name])
            scores |= {f"{measure}, {name}": value for measure, value in own.items()}
    return replace(reader, choice=choice, thresholds=thresholds), scores


def _read_contexts(
    reader: Reader, files: Sequence[GoldFile], style: str, rng: random.Random
) -> list[Trial]:
    own = [
        q for file in files for q in file.questions if q.style == style and q.answers is not None
    ]
    neighbours, lookalikes = Neighbours(own, rng), Lookalikes(own, rng)

    def strays(gold: GoldQuestion) -> list[GoldQuestion]:
        if style == "sentences":
            return neighbours.draw(gold)
        asked = lookalikes.draw(gold)
        return [replace(gold, question=asked, answers=(), related=False)] if asked else []

    return [
        Trial(reader.read(gold.question, gold.context), gold.answers or (), not gold.related)
        for question in own
        for gold in (question, *strays(question))
    ]


def _read_threads(
    reader: Reader, threads: Sequence[GoldThread], rng: random.Random
) -> Iterator[ReadThread]:
    wholes = [post_questions(thread.post, None)[0] for thread in threads]
    neighbours = Neighbours(wholes, rng)
    for gold, whole in zip(threads, wholes, strict=True):
        post, stray = gold.post, None
        if not any(gold.answers):  # unlabelled: only its first question is needed, to rank replies
            if not any(_site_rankings(gold)):
                continue
            gold = GoldThread(post, gold.questions[:1], gold.answers[:1])
        elif rng.random() < _STRAY_SHARE and (others := neighbours.draw(whole)):
            stray = len(post.replies)
            added = replace(rng.choice(post.replies), text=others[0].context)
            post = replace(post, replies=(*post.replies, added))
            gold = GoldThread(post, gold.questions, tuple({**a, stray: ()} for a in gold.answers))
        yield ReadThread(
            gold, reader.read_all(gold.questions, whole_text(post), post.replies), stray
        )


def _probability(trials: Sequence[Trial], style: Style, stray_weight: float) -> Signals | None:
    """Weights for the odds that a span holds some of the gold answer."""
    read = [(t.candidate, t) for t in trials if t.candidate and t.candidate.style == style]
    right = [trial.overlap > 0 for _, trial in read]
    if min(sum(right), len(right) - sum(right)) < _FEWEST:
        return None
    weights = [stray_weight if trial.is_stray else 1.0 for _, trial in read]
    return _fit([candidate.signals for candidate, _ in read], right, weights)


def _preference(threads: Sequence[ReadThread], choice: Choice) -> Signals | None:
    """Weights by which the better of two replies has the higher sum."""
    leads: list[Signals] = []
    weights: list[float] = []
    for thread in threads:
        for weight, own in _leads(thread, choice):
            leads += own
            weights += [weight / len(own) for _ in own]  # so that a long thread counts as one
    if len(leads) < _FEWEST:
        return None
    mirrored = [{name: -value for name, value in lead.items()} for lead in leads]
    fitted = _fit(leads + mirrored, [True] * len(leads) + [False] * len(leads), weights * 2)
    return choice.preference | fitted


def _leads(thread: ReadThread, choice: Choice) -> Iterator[tuple[float, list[Signals]]]:
    """For each way of ranking the replies, its weight and by what the better ones lead."""
    replies = thread.gold.post.replies
    order = places(replies)
    for index, labels in enumerate(thread.gold.answers):
        candidates = {r: c for r, c in thread.candidates[index].items() if r != thread.stray}
        rankings = [("", {reply: int(bool(spans)) for reply, spans in labels.items()})]
        if index == 0:  # the site ranks replies to the post, which its first question stands for
            rankings += _site_rankings(thread.gold)
        for hidden, ranks in rankings:
            own = {}
            for reply in ranks.keys() & candidates.keys():
                own[reply] = merits(replies[reply], order[reply], choice.odds(candidates[reply]))
                own[reply].pop(hidden, None)  # what does the ranking must not also predict it
            leads = [
                {name: value - own[worse][name] for name, value in own[better].items()}
                for better, worse in permutations(sorted(own), 2)
                if ranks[better] > ranks[worse]
            ]
            yield _SITE_WEIGHT if hidden else 1.0, leads


def _site_rankings(thread: GoldThread) -> Iterator[tuple[str, dict[int, int]]]:
    replies = dict(enumerate(thread.post.replies))
    accepted = {index: int(bool(reply.accepted)) for index, reply in replies.items()}
    votes = {index: reply.votes for index, reply in replies.items() if reply.votes is not None}
    for name, ranks in (("accepted", accepted), ("votes", votes)):
        if len(set(ranks.values())) > 1:
            yield name, ranks


def _fit(rows: Sequence[Signals], outcomes: Sequence[bool], weights: Sequence[float]) -> Signals:
    """A weight for each signal that the rows show at all."""
    names = list(dict.fromkeys(name for row in rows for name, value in row.items() if value))
    table = [[row.get(name, 0.0) for name in names] for row in rows]
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=2_000)
    model.fit(table, outcomes, weights)
    return {name: round(float(w), 4) for name, w in zip(names, model.coef_[0], strict=True)}


def _threshold(
    trials: Sequence[Trial], choice: Choice, present: float, refusing: float
) -> tuple[float, dict[str, float]]:
    """The lowest of the best that refuse that share of strays, and its scores."""
    # Where everything is answerable, nothing tells when to refuse.
    grid = np.array([present]) if all(trial.answers for trial in trials) else _THRESHOLDS
    is_stray = np.array([trial.is_stray for trial in trials])
    supports = np.array([choice.support(t.candidate) if t.candidate else 0.0 for t in trials])
    given = supports[:, None] >= grid
    earned = np.where(given, [[t.overlap] for t in trials], [[not t.answers] for t in trials])
    f1 = earned[~is_stray].mean(0)
    refused = 1 - given[is_stray].mean(0) if is_stray.any() else np.ones(len(grid))
    allowed = np.where(refused >= min(refusing, refused.max()), f1, -1)
    best = int((allowed >= allowed.max() - _AS_GOOD).argmax())
    outcomes = [
        (choice.score(t.candidate), t.overlap > 0) for t in trials if t.candidate and not t.is_stray
    ]
    measures = {"overlap F1": float(f1[best]), "calibration error": calibration_error(outcomes)}
    if is_stray.any():
        measures["strays refused"] = float(refused[best])
    return float(grid[best]), measures
