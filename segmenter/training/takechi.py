"""Takechi et al.'s experiment: a CRF trained on each chunk scheme, feature set and window size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from toikake.core.scores import compare
from toikake.core.segments import TYPES
from toikake.segmenter.model.crf import Features
from toikake.segmenter.model.schemes import SCHEMES, Chunk, to_chunks, to_tags
from toikake.segmenter.training.crf import fitted_crf
from toikake.segmenter.training.gold import GoldPost
from toikake.text.words import FUNCTION, Words, split_words


@dataclass(frozen=True)
class Condition:
    scheme: str = "IOB2"
    bigrams: bool = True  # as well as unigrams
    function_words: bool = False  # and no others
    head_and_tail: int = 0  # the baseline: only this many words from each end of a sentence
    window: int = 1  # sentences, the tagged one in the middle


# Each changes one thing from the default, IOB2 on all words' unigrams and bigrams in a window of 1.
CONDITIONS = {
    **{scheme: Condition(scheme) for scheme in SCHEMES},
    "unigrams": Condition(bigrams=False),
    "function words": Condition(function_words=True),
    "function-word unigrams": Condition(bigrams=False, function_words=True),
    **{f"head and tail {n}": Condition(bigrams=False, head_and_tail=n) for n in (2, 5)},
    **{f"window {n}": Condition(window=n) for n in (3, 5)},
}


def run_condition(
    train: Sequence[GoldPost], test: Sequence[GoldPost], condition: Condition
) -> dict[str, float]:
    """Segment F and F for each type, given the labelled sentences."""
    features = [_features(post, condition) for post in train]
    tags = [to_tags(post.chunks, len(post.units), condition.scheme) for post in train]
    with fitted_crf(features, tags, c1=0, c2=1, max_iterations=50, min_freq=2) as crf:
        found = [to_chunks(crf.predict_single(_features(post, condition))) for post in test]
    gold = {(n, chunk) for n, post in enumerate(test) for chunk in post.chunks}
    predicted = {(n, chunk) for n, chunks in enumerate(found) for chunk in chunks}

    def typed(chunks: set[tuple[int, Chunk]], kind: str) -> set[object]:
        return {pair for pair in chunks if pair[1].label == kind}

    spans = [{(n, chunk[:2]) for n, chunk in side} for side in (gold, predicted)]
    by_type = {kind: compare(typed(gold, kind), typed(predicted, kind)).f1 for kind in TYPES}
    return {"segment": compare(*spans).f1, **by_type}


def _features(post: GoldPost, condition: Condition) -> Features:
    grams = [_grams(split_words(unit.text, post.lang), condition) for unit in post.units]
    reach = condition.window // 2
    return [
        [
            f"{other - index} {gram}"
            for other in range(index - reach, index + reach + 1)
            for gram in (grams[other] if 0 <= other < len(grams) else ["(edge)"])
        ]
        for index in range(len(grams))
    ]


def _grams(words: Words, condition: Condition) -> list[str]:
    forms = words.of_kind(FUNCTION) if condition.function_words else words.forms
    if size := condition.head_and_tail:
        forms = [f"^{form}" for form in forms[:size]] + [f"{form}$" for form in forms[-size:]]
    bigrams = map(" ".join, pairwise(forms)) if condition.bigrams else ()
    return list(dict.fromkeys(["(any)", *forms, *bigrams]))
