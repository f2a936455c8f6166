"""The span reader: the answer to a question in a context, or in a post's replies, or none."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from statistics import fmean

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
    Signals,
    bounded,
    is_follow_up,
    places,
    reader_signals,
    weigh,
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


@dataclass(frozen=True, slots=True)
class Answer:
    start: int
    end: int
    text: str
    score: float  # the probability that this text answers the question
    reply: int | None = None  # an index into the post's replies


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
        score = float(np.exp(-np.logaddexp(0, -self.related) - np.logaddexp(0, -self.answered)))
        # A run's confidence mostly tells how few sentences there were to choose from.
        return score * (self.confidence if self.style == "phrase" else 1)


@dataclass(frozen=True)
class _Context:
    """A text that is prepared once, however many questions it is asked."""

    outline: Outline
    tokens: Tokens
    widener: Widener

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
    ) -> list[list[Answer]]:
        """For each question of a post, the answer of every reply that has one, the best first."""
        read = self.read_all(questions, post, replies, style)
        return [self.ranked(candidates, replies) for candidates in read]

    def ranked(
        self, candidates: Mapping[int, AnswerCandidate], replies: Sequence[Reply]
    ) -> list[Answer]:
        order = places(replies)

        def merit(index: int) -> float:
            merits = self.choice.merits(candidates[index], replies[index], order[index])
            return weigh(self.choice.preference, merits)

        best_first = sorted(candidates, key=merit, reverse=True)
        answers = (self._decide(candidates[index], replies[index].text) for index in best_first)
        return [answer for answer in answers if answer]

    def read(
        self, question: str, context: str, style: Style | None = None
    ) -> AnswerCandidate | None:
        """None where either is blank, or the context has no words of its author."""
        check_size([question], [context])
        parts, prepared = self._question_parts(question), self._prepare(context, question)
        if best := self._read(parts, prepared, style):
            signals = reader_signals(best.related, best.answered, prepared.outline.lang)
            return AnswerCandidate(best.span, best.style, signals)
        return None

    def read_all(
        self,
        questions: Sequence[str],
        post: str,
        replies: Sequence[Reply],
        style: Style | None = None,
    ) -> list[dict[int, AnswerCandidate]]:
        """For each question, the candidate of each reply that has one, by the reply's index."""
        found: dict[str, dict[int, AnswerCandidate]] = {question: {} for question in questions}
        if not questions or not replies:
            return [{} for _ in questions]
        check_size(list(found), [reply.text for reply in replies], "reply")
        parts = {question: self._question_parts(question) for question in found}
        # A question may be as bare as "Why?"; the post's opening tells what a reply is about.
        opening = tokenize(self.model.vocabulary, post)[:QUESTION_TOKENS]
        for index, reply in enumerate(replies):
            context = self._prepare(reply.text, post, is_reply=True)
            if not context.tokens:
                continue
            to_post = self._encode(opening, next(context.windows))[0] if opening else None
            for place, question in enumerate(found):
                if best := self._read(parts[question], context, style, own_style="sentences"):
                    signals = _thread_signals(best, to_post, parts[question][0], context)
                    signals |= {"first question": place == 0, "by the asker": is_follow_up(reply)}
                    found[question][index] = AnswerCandidate(best.span, best.style, signals, index)
        return [found[question] for question in questions]

    def _decide(self, candidate: AnswerCandidate, context: str) -> Answer | None:
        score, (start, end) = self.choice.score(candidate), candidate.span
        if score < self.thresholds[candidate.style if candidate.reply is None else THREAD]:
            return None
        return Answer(start, end, context[start:end], round(score, 4), candidate.reply)

    def _prepare(self, text: str, asked: str, is_reply: bool = False) -> _Context:
        outline = outline_of(text, self.splitter, asked)
        tokens = tokenize(self.model.vocabulary, text, outline.unread() if is_reply else ())
        return _Context(outline, tokens, Widener(outline, asked))

    def _read(
        self,
        parts: Sequence[Tokens],
        context: _Context,
        style: Style | None,
        own_style: Style | None = None,
    ) -> _Reading | None:
        """`own_style` is the context's own style. Unless it is known, the first window tells it."""
        readings = []
        for part, window in product(parts, context.windows):
            odds, vectors = self._encode(part, window)
            own_style = own_style or ("phrase" if odds[PHRASE] > 0 else "sentences")
            if (style or own_style) == "phrase":
                span, confidence = best_phrase(self.model, vectors, window)
            elif run := best_sentences(self.model, vectors, window, context.outline):
                span, confidence = run
            else:
                continue
            related, answered = float(odds[RELATED]), float(odds[ANSWERED])
            readings.append(_Reading(span, own_style, related, answered, confidence))
        best = max(readings, key=lambda reading: reading.rank, default=None)
        if best and (style or own_style) == "sentences":
            return replace(best, span=context.widener.widen(best.span))
        return best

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


def _thread_signals(
    best: _Reading, to_post: Array | None, question: Tokens, context: _Context
) -> Signals:
    """`to_post` has the reader's log odds with the post's opening as the question."""
    related, answered = (
        (best.related, best.answered) if to_post is None else to_post[[RELATED, ANSWERED]].tolist()
    )
    first, end = token_range(context.tokens, best.span)
    return reader_signals(fmean([best.related, related]), best.answered, context.outline.lang) | {
        "related": bounded(best.related),
        "answered": bounded(best.answered),
        "related to the post": bounded(related),
        "answers the post": bounded(answered),
        "confidence": best.confidence,
        "question length": math.log(len(question)),
        "length": math.log(min(len(context.tokens), CONTEXT_TOKENS)),
        "span length": math.log(1 + min(end - first, CONTEXT_TOKENS)),
    }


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
