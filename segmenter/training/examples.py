"""What the transformer is trained on: whole posts, and questions on their own."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toikake.core.segments import CATEGORIES, NOT_A_QUESTION, TYPES
from toikake.corpora.public_sets import LabelledQuestion
from toikake.encoder.training import length_batches
from toikake.encoder.vocabulary import Vocabulary
from toikake.segmenter.model.encoding import SentenceWindow, levelled, post_windows, question_window
from toikake.segmenter.model.repeats import earlier_indexes
from toikake.segmenter.model.spans import ROLES, Place, place_of
from toikake.segmenter.training.gold import GoldPost, varied, without_questions
from toikake.segmenter.training.teaching import TaughtPost, TaughtQuestion
from toikake.segmenter.training.word_model import WEIGHT_BY_PEOPLE
from toikake.text.asking import has_question_mark

_BATCH_TOKENS = 1536  # about a dozen posts
_OF_EACH_CATEGORY = 8  # in a balanced batch, as in Bolotova et al.
_ALONE_SHARE = 0.6  # of a post's segments, also shown on their own in each epoch
_STATEMENT_SHARE = 0.04  # of its other sentences, shown as `not-a-question`
_SMOOTHING = 0.05  # a second pass of labelling changes about this share of types and categories
_PLACES = {role: place_of(float(role == other) for other in ROLES) for role in ROLES}


class Target(NamedTuple):
    head: str
    sentences: tuple[int, ...]  # those in the window that the head reads
    chances: Sequence[float]  # of each label; for `role`, a `Place`


class TypeExample(NamedTuple):
    window: SentenceWindow
    targets: list[Target]


def epoch_batches(
    posts: Sequence[GoldPost],
    questions: Sequence[LabelledQuestion],
    taught: Sequence[TaughtPost],
    vocabulary: Vocabulary,
    balanced: bool,
    rng: random.Random,
) -> list[list[TypeExample]]:
    shown = (*posts, *without_questions(posts, rng))
    whole = [e for post in shown for e in _post_examples(varied(post, rng), vocabulary)]
    whole += [example for post in taught for example in _taught_examples(post, vocabulary, rng)]
    lone = [q for q in questions for _ in range(WEIGHT_BY_PEOPLE if q.by_people else 1)]
    lone += [question for post in posts for question in _lone_questions(post, rng)]

    def alone(question: LabelledQuestion) -> TypeExample:
        targets = _label_targets(0, question.type, question.category)
        return TypeExample(question_window(levelled(question.text), vocabulary), targets)

    if not balanced:
        return length_batches([*whole, *map(alone, lone)], _length, _BATCH_TOKENS, rng)
    batches = length_batches(whole, _length, _BATCH_TOKENS, rng)
    batches += [list(map(alone, batch)) for batch in balanced_batches(lone, rng)]
    rng.shuffle(batches)
    return batches


def balanced_batches(
    questions: Sequence[LabelledQuestion], rng: random.Random
) -> list[list[LabelledQuestion]]:
    """About as many questions again, drawn so that each batch has as many of each category."""
    groups: dict[str | None, list[LabelledQuestion]] = defaultdict(list)
    for question in questions:
        groups[question.category].append(question)
    count = -(-len(questions) // (_OF_EACH_CATEGORY * max(1, len(groups))))
    return [
        [drawn for group in groups.values() for drawn in rng.choices(group, k=_OF_EACH_CATEGORY)]
        for _ in range(count)
    ]


def _length(example: TypeExample) -> int:
    return len(example.window.ids)


def _post_examples(post: GoldPost, vocabulary: Vocabulary) -> Iterator[TypeExample]:
    places = [_PLACES[role] for role in post.roles]
    for window in post_windows(post.units, vocabulary):
        first = window.first
        targets = _place_targets(window, places)
        for later, (span, segment) in enumerate(zip(post.spans, post.segments, strict=True)):
            if span.core not in window.judged:
                continue
            targets += _label_targets(span.core - first, segment.type, segment.category)
            for earlier in earlier_indexes(later):
                pair = (post.spans[earlier].core - first, span.core - first)
                if 0 <= pair[0] < pair[1]:
                    targets.append(Target("repeat", pair, [post.ask_the_same(earlier, later)]))
        yield TypeExample(window, targets)


def _taught_examples(
    post: TaughtPost, vocabulary: Vocabulary, rng: random.Random
) -> Iterator[TypeExample]:
    for window in post_windows(post.units, vocabulary):
        targets = _place_targets(window, post.places)
        for question in post.questions:
            if question.core in window.judged:
                targets += _taught_targets(question.core - window.first, question)
        yield TypeExample(window, targets)
    for question in post.questions:
        if rng.random() < _ALONE_SHARE:
            window = question_window(levelled(question.text), vocabulary)
            yield TypeExample(window, _taught_targets(0, question))


def _place_targets(window: SentenceWindow, places: Sequence[Place]) -> list[Target]:
    return [Target("role", (index - window.first,), places[index]) for index in window.judged]


def _taught_targets(sentence: int, question: TaughtQuestion) -> list[Target]:
    return [
        Target("kind", (sentence,), question.types),
        Target("category", (sentence,), question.categories),
    ]


def _lone_questions(post: GoldPost, rng: random.Random) -> Iterator[LabelledQuestion]:
    for segment in post.segments:
        if rng.random() < _ALONE_SHARE:
            yield LabelledQuestion(segment.text, segment.type, segment.category)
    for unit, role in zip(post.units, post.roles, strict=True):
        # Quoted and rhetorical questions are outside segments, yet do ask when read alone.
        plain = unit.field == "body" and unit.can_ask and not has_question_mark(unit.text)
        if role == "O" and plain and rng.random() < _STATEMENT_SHARE:
            yield LabelledQuestion(unit.text, None, NOT_A_QUESTION)


def _label_targets(sentence: int, kind: str | None, category: str | None) -> list[Target]:
    targets = [Target("kind", (sentence,), _smoothed(kind, TYPES))] if kind else []
    if category:
        targets.append(Target("category", (sentence,), _smoothed(category, CATEGORIES)))
    return targets


def _smoothed(label: str, labels: Sequence[str]) -> list[float]:
    return [(1 - _SMOOTHING) * (label == other) + _SMOOTHING / len(labels) for other in labels]
