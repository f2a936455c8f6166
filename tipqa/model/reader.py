"""The span reader: the answer to a question in a context, or in a post's replies, or none."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from toikake.core.errors import ModelError
from toikake.core.manifest import read_manifest
from toikake.core.models import Device, shipped_model
from toikake.core.post import Reply
from toikake.core.segments import Span, Style
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer, load_transformer
from toikake.segmenter.model.sentences import Splitter, load_splitter
from toikake.text.asking import asks
from toikake.text.language import detect_language
from toikake.tipqa.model.choice import (
    AnswerCandidate,
    Choice,
    is_follow_up,
    places,
    probability,
    reader_signals,
)
from toikake.tipqa.model.decoding import best_phrase, best_sentences
from toikake.tipqa.model.heads import ANSWERED, PHRASE, RELATED, TASK, token_range
from toikake.tipqa.model.limits import check_size
from toikake.tipqa.model.outline import Outline, outline_of
from toikake.tipqa.model.whole import Widener
from toikake.tipqa.model.windows import (
    CONTEXT_TOKENS,
    OVERLAP_TOKENS,
    QUESTION_OVERLAP_TOKENS,
    QUESTION_TOKENS,
    Tokens,
    make_window,
    slide,
    tokenize,
)

THREAD = "thread"  # beside the styles, the name of the threshold for a post's replies

_LIKELY = 0.5  # no number of votes puts a doubtful answer before one with this score
_PLAINLY_ANSWERS = 0.8  # a reply's main tip comes first, so no window is read after one like this


@dataclass(frozen=True, slots=True)
class Answer:
    start: int
    end: int
    text: str
    score: float  # the probability that this text answers the question
    reply: int | None = None  # an index into the post's replies


class _Placed(NamedTuple):
    """An answer behind what ranks it: the greater is the better."""

    is_likely: bool
    merit: float
    earliness: int
    answer: Answer


@dataclass(frozen=True, slots=True)
class _Reading:
    """What one window gave."""

    span: Span
    style: Style  # the context's own, whichever was asked for
    related: float  # log odds that the context is about the question
    answered: float  # log odds that, if so, it answers
    confidence: float  # in this span, if it does

    @property
    def rank(self) -> float:
        score = probability(self.related) * probability(self.answered)
        # A run's confidence mostly tells how few sentences there were to choose from.
        return score * (self.confidence if self.style == "phrase" else 1)


@dataclass(frozen=True)
class _Context:
    """A text that is prepared once, however many questions it is asked."""

    outline: Outline
    tokens: Tokens
    widener: Widener
    is_reply: bool

    @property
    def windows(self) -> Iterator[Tokens]:
        return slide(self.tokens, CONTEXT_TOKENS, OVERLAP_TOKENS)


@dataclass(frozen=True)
class Reader:
    """A loaded model. It keeps no state, so threads may share it."""

    model: Transformer
    splitter: Splitter
    thresholds: Mapping[str, float]  # the lowest score that is an answer, by style or THREAD
    choice: Choice = field(default_factory=Choice)

    def answer(self, question: str, context: str, style: Style | None = None) -> Answer | None:
        candidate = self.read(question, context, style)
        return self._decide(candidate, context) if candidate else None

    def answer_all(
        self,
        questions: Sequence[str],
        post: str,
        replies: Sequence[Reply],
        style: Style | None = None,
    ) -> list[Answer | None]:
        """For each question of a post, the best answer among all its replies."""
        return [next(iter(own), None) for own in self.rank_all(questions, post, replies, style)]

    def rank_all(
        self,
        questions: Sequence[str],
        post: str,
        replies: Sequence[Reply],
        style: Style | None = None,
        top: int = 1,
    ) -> list[list[Answer]]:
        """For each question of a post, the `top` best answers, one from a reply.

        The most promising replies are read first, and those that can no longer place are left.
        """
        read, order = self._thread(questions, post, replies, style), places(replies)
        ceilings = list(map(self.choice.merit, replies, order))
        promising = sorted(range(len(replies)), key=lambda index: -ceilings[index])

        def ranked(question: str) -> list[Answer]:
            best: list[_Placed] = []
            for index in promising:
                if len(best) == top and best[-1].is_likely and best[-1].merit > ceilings[index]:
                    break
                candidate = read(question, index)
                if candidate and (answer := self._decide(candidate, replies[index].text)):
                    merit = self.choice.merit(replies[index], order[index], candidate)
                    placed = _Placed(answer.score >= _LIKELY, merit, -index, answer)
                    best = sorted([*best, placed], reverse=True)[:top]
            return [placed.answer for placed in best]

        return list(map(ranked, questions))

    def read(
        self, question: str, context: str, style: Style | None = None
    ) -> AnswerCandidate | None:
        """None where either is blank, or the context has no words of its author."""
        check_size([question], [context])
        return self._read(self._question_parts(question), self._prepare(context, question), style)

    def read_all(
        self, questions: Sequence[str], post: str, replies: Sequence[Reply]
    ) -> list[dict[int, AnswerCandidate]]:
        """For each question, the candidate of each reply that has one, by the reply's index."""
        read = self._thread(questions, post, replies, None)
        return [
            {index: found for index in range(len(replies)) if (found := read(question, index))}
            for question in questions
        ]

    def _thread(
        self, questions: Sequence[str], post: str, replies: Sequence[Reply], style: Style | None
    ) -> Callable[[str, int], AnswerCandidate | None]:
        """Reads one of the questions against one of the replies. Nothing is done twice."""
        if questions and replies:
            check_size(list(set(questions)), [reply.text for reply in replies], "reply")
        asked = cache(self._question_parts)
        context = cache(lambda index: self._prepare(replies[index].text, post, is_reply=True))

        @cache
        def read(question: str, index: int) -> AnswerCandidate | None:
            if (found := self._read(asked(question), context(index), style)) is None:
                return None
            signals = found.signals | {
                "first question": question == questions[0],
                "by the asker": is_follow_up(replies[index]),
            }
            return replace(found, signals=signals, reply=index)

        return read

    def _decide(self, candidate: AnswerCandidate, context: str) -> Answer | None:
        threshold = self.thresholds[candidate.style if candidate.reply is None else THREAD]
        if self.choice.support(candidate) < threshold:
            return None
        (start, end), score = candidate.span, round(self.choice.score(candidate), 4)
        return Answer(start, end, context[start:end], score, candidate.reply)

    def _prepare(self, text: str, asked: str, is_reply: bool = False) -> _Context:
        outline = outline_of(text, self.splitter, asked)
        tokens = tokenize(self.model.vocabulary, text, outline.unread() if is_reply else ())
        return _Context(outline, tokens, Widener(outline, asked), is_reply)

    def _read(
        self, parts: Sequence[Tokens], context: _Context, style: Style | None
    ) -> AnswerCandidate | None:
        readings = self._readings(parts, context, style)
        if (best := max(readings, key=lambda reading: reading.rank, default=None)) is None:
            return None
        is_run = (style or best.style) == "sentences"
        span = context.widener.widen(best.span) if is_run else best.span
        signals = reader_signals(best.related, best.answered, best.confidence)
        if best.style == "sentences":
            first, end = token_range(context.tokens, span)
            signals |= {
                "Japanese": context.outline.lang == "ja",
                "question length": math.log(len(parts[0])),
                "length": math.log(min(len(context.tokens), CONTEXT_TOKENS)),
                "span length": math.log(1 + min(end - first, CONTEXT_TOKENS)),
            }
        return AnswerCandidate(span, best.style, signals)

    def _readings(
        self, parts: Sequence[Tokens], context: _Context, style: Style | None
    ) -> Iterator[_Reading]:
        """A reply is forum text. Of any other context, the first window tells the style."""
        own_style: Style | None = "sentences" if context.is_reply else None
        is_settled = False
        for window in context.windows:
            for part in parts:
                odds, vectors = self._encode(part, window)
                own_style = own_style or ("phrase" if odds[PHRASE] > 0 else "sentences")
                if (style or own_style) == "phrase":
                    span, confidence = best_phrase(self.model, vectors, window)
                elif run := best_sentences(self.model, vectors, window, context.outline):
                    span, confidence = run
                else:
                    continue
                related, answered = float(odds[RELATED]), float(odds[ANSWERED])
                yield (reading := _Reading(span, own_style, related, answered, confidence))
                is_settled |= context.is_reply and reading.rank >= _PLAINLY_ANSWERS
            if is_settled:
                return

    def _question_parts(self, question: str) -> list[Tokens]:
        """A long one is read in parts, and a closing question also without its background."""
        asked = tokenize(self.model.vocabulary, question)
        parts = list(slide(asked, QUESTION_TOKENS, QUESTION_OVERLAP_TOKENS))
        if len(parts) > 1:
            lang = detect_language("", question)
            first, end = token_range(asked, self.splitter.split(question, lang)[-1])
            closing = asked[first:end]
            if 0 < len(closing) < QUESTION_TOKENS and asks(question[closing.span[0] :], lang):
                parts.append(closing)
        return parts

    def _encode(self, question: Tokens, context: Tokens) -> tuple[Array, Array]:
        """The `window` head's log odds, and the vectors of the context's tokens."""
        window = make_window(self.model.vocabulary, question, context)
        hidden = self.model.encode(window.ids, window.marks)
        vectors = hidden[window.context]
        summary = np.concatenate([hidden[0], hidden[window.question].mean(0), vectors.mean(0)])
        return self.model.head("window", summary), vectors


def load_reader(
    folder: Path = shipped_model("answers"),
    device: Device = "cpu",
    threads: int = 0,
    splitter: Splitter | None = None,
) -> Reader:
    manifest = read_manifest(folder, TASK)
    if manifest.backbone is None or "thresholds" not in manifest.settings:
        raise ModelError(f"{folder}: its manifest is incomplete; restore it or train again")
    model = load_transformer(folder, manifest.backbone, device, threads)
    thresholds = manifest.settings["thresholds"]
    thresholds = {THREAD: thresholds["sentences"], **thresholds}
    choice = Choice(**manifest.settings.get("choice", {}))
    return Reader(model, splitter or load_splitter(), thresholds, choice)
