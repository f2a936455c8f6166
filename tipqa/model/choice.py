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

    context: Signals = field(default_factory=lambda: {ODDS: 1.0})  # for sentences of a context
    thread: Signals = field(default_factory=lambda: {ODDS: 1.0})  # for those of a post's reply
    preference: Signals = field(default_factory=lambda: {ODDS: 1.0, "accepted": 1.0, "votes": 0.5})

    def odds(self, candidate: AnswerCandidate) -> float:
        """The log odds that the candidate answers the question."""
        if candidate.style == "phrase":
            return candidate.signals[ODDS]
        return weigh(self.context if candidate.reply is None else self.thread, candidate.signals)

    def score(self, candidate: AnswerCandidate) -> float:
        return float(np.exp(-np.logaddexp(0, -self.odds(candidate))))

    def merits(self, candidate: AnswerCandidate, reply: Reply, place: int) -> Signals:
        """What tells the better of two replies. `place` counts the replies written before it."""
        votes = reply.votes or 0
        return {
            ODDS: self.odds(candidate),
            "length": candidate.signals["length"],
            "place": math.log1p(place),
            "by the asker": is_follow_up(reply),
            "accepted": bool(reply.accepted),
            "votes": math.log(1 + votes) if votes > 0 else -math.log(1 - votes),
        }


def weigh(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    return sum(weight * signals.get(name, 0.0) for name, weight in weights.items())


def reader_signals(related: float, answered: float, lang: str) -> Signals:
    """From the log odds that a text is about the question, and that it then answers."""
    both = -np.logaddexp(0, -related) - np.logaddexp(0, -answered)
    return {
        "bias": 1.0,
        ODDS: float(both - np.log(max(-np.expm1(both), 1e-9))),
        "Japanese": lang == "ja",
    }


def is_follow_up(reply: Reply) -> bool:
    """An asker may also post the solution; then it is accepted or voted for."""
    return bool(reply.by_asker) and not reply.accepted and (reply.votes or 0) <= 0


def bounded(odds: float) -> float:
    return max(-_SURE, min(odds, _SURE))


def places(replies: Sequence[Reply]) -> list[int]:
    """For each reply, how many came before it: by their dates where all have one."""
    dated = all(reply.created for reply in replies)
    order = sorted(range(len(replies)), key=lambda index: dated and str(replies[index].created))
    return sorted(range(len(replies)), key=order.__getitem__)
