"""Training examples: windows cropped to what teaches most, and unanswerable ones to match."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from toikake.core.segments import Span
from toikake.encoder.vocabulary import Vocabulary
from toikake.segmenter.model.sentences import Splitter
from toikake.tipqa.evaluation.questions import GoldQuestion, Neighbours
from toikake.tipqa.model.heads import INSETS, MAX_SENTENCES, sentence_ranges, token_range
from toikake.tipqa.model.outline import outline_of
from toikake.tipqa.model.windows import (
    CONTEXT_TOKENS,
    QUESTION_TOKENS,
    Tokens,
    Window,
    make_window,
    tokenize,
)
from toikake.tipqa.training.lookalikes import Lookalikes
from toikake.tipqa.training.non_answers import NonAnswers

# Training time goes by tokens, so contexts are cropped wherever the label survives it.
_CROPPED_CONTEXT = (56, 120)
_CROPPED_POST = (32, 96)

# How often a question is also shown with a context that does not answer it.
_WITH_STRANGER = 1 / 3  # a reply from another topic; this and the next, as a share of `strays`
_WITH_NON_ANSWER = 1 / 2
_WITHOUT_ITS_PHRASE = 0.08
_WITH_OTHER_STYLE = 0.04  # so that the context decides the style, not the question's wording

_AFTER_NON_ANSWER = 0.06  # how often an answering reply opens with one


@dataclass(frozen=True, slots=True)
class ReaderExample:
    window: Window
    related: bool | None  # None, in either, where that is unknown or beside the point
    answered: bool | None
    phrase: bool
    edges: Span | None = None  # a phrase's first and last character, as the head numbers them
    sentences: tuple[Span, ...] = ()  # the context's sentences, in tokens
    run: Span | None = None  # the first and last of those that answer


@dataclass(frozen=True)
class ExampleMix:
    """What is shown beside the labels."""

    mismatched: float = 0.0  # how often a factoid's passage is also shown with a lookalike
    strays: float = 0.6  # how often a tip's question is also shown with a neighbour's reply
    non_answers: NonAnswers = field(default_factory=NonAnswers)


@dataclass(frozen=True)
class ExampleMaker:
    vocabulary: Vocabulary
    splitter: Splitter
    rng: random.Random
    mix: ExampleMix = field(default_factory=ExampleMix)

    def epoch(self, questions: Sequence[GoldQuestion]) -> Iterator[ReaderExample]:
        """One pass over the questions, with crops and neighbours drawn anew."""
        neighbours = Neighbours(questions, self.rng)
        lookalikes = Lookalikes([gold for gold in questions if gold.style == "phrase"], self.rng)
        for gold in questions:
            question = self._question(gold)
            cropped = gold.style == "phrase" or gold.answers is None
            size = self.rng.randint(*_CROPPED_CONTEXT) if cropped else CONTEXT_TOKENS
            shown = [gold] if gold.style == "phrase" else self._with_non_answers(gold)
            if gold.answers is None or self.rng.random() < self.mix.strays:
                shown += neighbours.draw(gold)
            other = self.rng.choice(questions)
            if self.rng.random() < _chance_as_stranger(gold, other, self.mix.strays):
                shown.append(replace(other, answers=(), related=False))
            if gold.style == "phrase" and gold.answers and self.rng.random() < self.mix.mismatched:
                yield from self._mismatched(gold, lookalikes.draw(gold), size)
            for each in shown:
                if question:
                    yield from self._examples(each, question, size)

    def _with_non_answers(self, gold: GoldQuestion) -> list[GoldQuestion]:
        chance = self.rng.random()
        if chance < _WITH_NON_ANSWER * self.mix.strays:
            return [gold, *self.mix.non_answers.instead(gold, self.rng)]
        if gold.answers and chance > 1 - _AFTER_NON_ANSWER:
            return [self.mix.non_answers.before(gold, self.rng)]
        return [gold]

    def _mismatched(self, gold: GoldQuestion, asked: str, size: int) -> Iterator[ReaderExample]:
        """The passage around its answer, which does not answer the question `asked`."""
        question = tokenize(self.vocabulary, asked)[-QUESTION_TOKENS:]
        if question:
            for example in islice(self._examples(gold, question, size), 1):
                yield ReaderExample(example.window, related=False, answered=None, phrase=True)

    def _question(self, gold: GoldQuestion) -> Tokens:
        tokens = tokenize(self.vocabulary, gold.question)
        size = self.rng.randint(*_CROPPED_POST) if gold.answers is None else QUESTION_TOKENS
        # A post opens with its topic and closes with its question; the reader meets both.
        return tokens[:size] if gold.answers is None and self.rng.random() < 0.5 else tokens[-size:]

    def _examples(self, gold: GoldQuestion, question: Tokens, size: int) -> Iterator[ReaderExample]:
        def example(part: Tokens, answered: bool | None) -> ReaderExample:
            window = make_window(self.vocabulary, question, part)
            return ReaderExample(window, gold.related, answered, gold.style == "phrase")

        outline = outline_of(gold.context, self.splitter) if gold.style == "sentences" else None
        context = tokenize(self.vocabulary, gold.context, outline.unread() if outline else ())
        if not context:
            return
        if not gold.answers:
            is_known = gold.related is not False and gold.answers == ()
            yield example(context[:size], False if is_known else None)
            return
        answer = gold.answers[0]
        first, end = token_range(context, answer)
        if first >= end:
            return
        crops = [context[start : start + size] for start in _crop_starts(context, size)]
        holding = [c for c in crops if c.span[0] <= answer[0] and answer[1] <= c.span[1]]
        part = self.rng.choice(holding or [context[max(0, first - size // 4) :][:size]])
        if outline:
            yield _with_run(example(part, True), sentence_ranges(part, outline.sentences), answer)
            return
        yield replace(example(part, True), edges=_edges(part, answer))
        phrase = gold.context[slice(*answer)]
        lacking = [crop for crop in crops if phrase not in gold.context[slice(*crop.span)]]
        if lacking and self.rng.random() < _WITHOUT_ITS_PHRASE:
            yield example(self.rng.choice(lacking), False)


def _with_run(example: ReaderExample, ranges: dict[Span, Span], answer: Span) -> ReaderExample:
    shares = [
        (min(end, answer[1]) - max(start, answer[0])) / min(end - start, answer[1] - answer[0])
        for start, end in ranges
    ]
    inside = [index for index, share in enumerate(shares) if share >= min(0.5, max(shares))]
    run = inside[0], min(inside[-1], inside[0] + MAX_SENTENCES - 1)
    return replace(example, sentences=tuple(ranges.values()), run=run)


def _chance_as_stranger(gold: GoldQuestion, other: GoldQuestion, strays: float) -> float:
    if other.style != gold.style:
        return _WITH_OTHER_STYLE
    return _WITH_STRANGER * strays if other.post and other.topic != gold.topic else 0


def _crop_starts(context: Tokens, size: int) -> list[int]:
    """Crops start after a full stop, as real contexts do, and are not much short of `size`."""
    return [0] + [
        index + 1
        for index, (_, end) in enumerate(context.spans[: max(0, len(context) - size * 3 // 4)])
        if context.text[end - 1] in "。."
    ]


def _edges(part: Tokens, answer: Span) -> Span:
    first, end = token_range(part, answer)
    insets = answer[0] - part.spans[first][0], part.spans[end - 1][1] - answer[1]
    lead, trail = (min(max(inset, 0), INSETS - 1) for inset in insets)
    return first * INSETS + lead, (end - 1) * INSETS + trail
