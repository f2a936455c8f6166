"""The learnt layer over the reader: how likely a span answers, and which reply to give first.

Each decision is a weighted sum of named signals. A signal without a weight counts for nothing,
so a model keeps its meaning when signals are added.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from toikake.core.post import Reply
from toikake.core.segments import Span, Style

Signals = dict[str, float]

ODDS = "odds"  # the reader's own, that the text is on the subject and answers
_SURE = 7.0  # log odds, beyond which the reader's outputs tell nothing more
_CONVINCING = 3.0  # log odds; of two replies that both reach them, neither is better for its score
_LONG_REPLY = 1_000  # characters, beyond which a reply is no better for its length


@dataclass(frozen=True, slots=True)
class AnswerCandidate:
    """The best span of a context, before it is decided whether that is an answer."""

    span: Span
    style: Style  # the context's own, whichever was asked for
    signals: Signals
    reply: int | None = None


@dataclass(frozen=True)
class Choice:
    """The defaults are those of a reader that was trained without --dev."""

    phrase: Signals = field(default_factory=lambda: {ODDS: 1.0})  # for a phrase of a context
    context: Signals = field(default_factory=lambda: {ODDS: 1.0})  # for sentences of a context
    thread: Signals = field(default_factory=lambda: {ODDS: 1.0})  # for those of a post's reply
    preference: Signals = field(default_factory=lambda: {ODDS: 1.0, "accepted": 1.0, "votes": 0.5})

    def odds(self, candidate: AnswerCandidate) -> float:
        """The log odds that the candidate answers the question."""
        if candidate.style == "phrase":
            return weigh(self.phrase, candidate.signals)
        return weigh(self.context if candidate.reply is None else self.thread, candidate.signals)

    def score(self, candidate: AnswerCandidate) -> float:
        return probability(self.odds(candidate))

    def support(self, candidate: AnswerCandidate) -> float:
        """What a threshold is held against. A passage that answers gives its likeliest phrase."""
        is_phrase = candidate.style == "phrase"
        return probability(candidate.signals[ODDS]) if is_phrase else self.score(candidate)

    def merit(self, reply: Reply, place: int, candidate: AnswerCandidate | None = None) -> float:
        """Without its candidate, the most that a reply can reach, whatever it turns out to say."""
        outcomes = [self.odds(candidate)] if candidate else [-_CONVINCING, _CONVINCING]
        return max(weigh(self.preference, merits(reply, place, odds)) for odds in outcomes)


def merits(reply: Reply, place: int, odds: float) -> Signals:
    """What tells the better of two replies. `place` counts the replies written before it."""
    votes = reply.votes or 0
    return {
        ODDS: bounded(odds, _CONVINCING),
        "length": math.log1p(min(len(reply.text), _LONG_REPLY)),
        "place": math.log1p(place),
        "by the asker": is_follow_up(reply),
        "accepted": bool(reply.accepted),
        "votes": math.log(1 + votes) if votes > 0 else -math.log(1 - votes),
    }


def probability(odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -odds)))


def weigh(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    return sum(weight * signals.get(name, 0.0) for name, weight in weights.items())


def reader_signals(related: float, answered: float, confidence: float) -> Signals:
    """From the log odds that a text is about the question, and that it then answers."""
    both = -np.logaddexp(0, -related) - np.logaddexp(0, -answered)
    return {
        "bias": 1.0,
        ODDS: float(both - math.log(max(-math.expm1(both), 1e-9))),
        "related": bounded(related),
        "answered": bounded(answered),
        "confidence": confidence,
    }


def is_follow_up(reply: Reply) -> bool:
    """An asker may also post the solution; then it is accepted or voted for."""
    return bool(reply.by_asker) and not reply.accepted and (reply.votes or 0) <= 0


def bounded(odds: float, limit: float = _SURE) -> float:
    return max(-limit, min(odds, limit))


def places(replies: Sequence[Reply]) -> list[int]:
    """For each reply, how many came before it: by their dates where all have one."""
    dated = all(reply.created for reply in replies)
    order = sorted(range(len(replies)), key=lambda index: dated and str(replies[index].created))
    return sorted(range(len(replies)), key=order.__getitem__)
