"""The span reader: the answer to a question in a context, or in a post's replies, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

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
from toikake.tipqa.model.decoding import best_phrase, best_sentences
from toikake.tipqa.model.heads import ANSWERED, PHRASE, RELATED, TASK, token_range
from toikake.tipqa.model.limits import check_size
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

_POST_SHARE = 0.5  # of a reply's relatedness; the rest is told from the question alone
_ACCEPTED_LEAD = 0.05  # good replies all score near 1; among those, the asker knows best


@dataclass(frozen=True, slots=True)
class Answer:
    start: int
    end: int
    text: str
    score: float  # the probability that the context answers; 1 - score is the no-answer score
    reply: int | None = None  # an index into the post's replies


@dataclass(frozen=True, slots=True)
class BestSpan:
    """The best span of a context, before it is decided whether that is an answer."""

    span: Span
    style: Style  # the context's own, whichever was asked for
    related: float  # log odds that the context is about the question
    answered: float  # log odds that, if so, it answers
    confidence: float  # in this span, if it does

    @property
    def score(self) -> float:
        return float(np.exp(-np.logaddexp(0, -self.related) - np.logaddexp(0, -self.answered)))


@dataclass(frozen=True)
class Context:
    """A text that is prepared once, however many questions it is asked."""

    text: str
    windows: list[Tokens]
    splitter: Splitter

    @cached_property
    def sentences(self) -> list[Span]:
        return split_sentences(self.splitter, self.text)


@dataclass(frozen=True)
class Reader:
    """A loaded model. It keeps no state, so threads may share it."""

    model: Transformer
    splitter: Splitter
    thresholds: dict[Style, float]  # the lowest score that is an answer

    def answer(self, question: str, context: str, style: Style | None = None) -> Answer | None:
        return self._decide(self.read(question, context, style), context)

    def read(self, question: str, context: str, style: Style | None = None) -> BestSpan | None:
        """None only where the question or the context is blank."""
        check_size([question], [context])
        return self._read(question, self._prepare(context), style)

    def answer_all(
        self,
        questions: Sequence[str],
        post: str,
        replies: Sequence[Reply],
        style: Style | None = None,
    ) -> list[Answer | None]:
        """For each question of a post, the best answer among all its replies."""
        if not questions or not replies:
            return [None] * len(questions)
        check_size(questions, [reply.text for reply in replies], "reply")
        # A question may be as bare as "Why?"; the post's opening tells what a reply is about.
        opening = tokenize(self.model.vocabulary, post)[:QUESTION_TOKENS]
        found: list[list[tuple[float, Answer]]] = [[] for _ in questions]
        for index, reply in enumerate(replies):
            context = self._prepare(reply.text)
            if not context.windows:
                continue
            to_post = float(self._encode(opening, context.windows[0])[0][RELATED])
            for question, answers in zip(questions, found, strict=True):
                if best := self._read(question, context, style, own_style="sentences"):
                    related = best.related + _POST_SHARE * (to_post - best.related)
                    best = replace(best, related=related)
                    if answer := self._decide(best, reply.text):
                        rank = best.score + (_ACCEPTED_LEAD if reply.accepted else 0)
                        answers.append((rank, replace(answer, reply=index)))
        return [max(each, key=lambda pair: pair[0])[1] if each else None for each in found]

    def _decide(self, best: BestSpan | None, context: str) -> Answer | None:
        if best is None or best.score < self.thresholds[best.style]:
            return None
        start, end = best.span
        return Answer(start, end, context[start:end], round(best.score, 4))

    def _prepare(self, text: str) -> Context:
        tokens = tokenize(self.model.vocabulary, text)
        return Context(text, list(slide(tokens, CONTEXT_TOKENS, OVERLAP_TOKENS)), self.splitter)

    def _read(
        self, question: str, context: Context, style: Style | None, own_style: Style | None = None
    ) -> BestSpan | None:
        """`own_style` is the context's own style. Unless it is known, the first window tells it."""
        spans = []
        for part, window in product(self._question_parts(question), context.windows):
            odds, vectors = self._encode(part, window)
            own_style = own_style or ("phrase" if odds[PHRASE] > 0 else "sentences")
            if (style or own_style) == "phrase":
                span, confidence = best_phrase(self.model, vectors, window)
            else:
                span, confidence = best_sentences(self.model, vectors, window, context.sentences)
            related, answered = float(odds[RELATED]), float(odds[ANSWERED])
            spans.append(BestSpan(span, own_style, related, answered, confidence))
        return max(spans, key=_rank, default=None)

    def _question_parts(self, question: str) -> list[Tokens]:
        """A long one is read in parts, and a closing question also without its background."""
        asked = tokenize(self.model.vocabulary, question)
        parts = list(slide(asked, QUESTION_TOKENS, QUESTION_OVERLAP_TOKENS))
        if len(parts) > 1:
            first, end = token_range(asked, split_sentences(self.splitter, question)[-1])
            closing = asked[first:end]
            lang = detect_language("", question)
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


def _rank(best: BestSpan) -> float:
    # A run's confidence mostly tells how few sentences there were to choose from.
    return best.score * (best.confidence if best.style == "phrase" else 1)


def split_sentences(splitter: Splitter, text: str) -> list[Span]:
    return splitter.split(text, detect_language("", text))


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
    return Reader(model, splitter or load_splitter(), manifest.settings["thresholds"])
