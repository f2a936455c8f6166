"""The numbers that describe a pair of questions: Wang and Li's four similarities, and ours.

Most say how much of one question the other covers, and are taken in both directions: a general
question is covered by its specific one, and not the other way round.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

import numpy as np

from toikake.encoder.int8 import Array
from toikake.relations.labels import RELATIONS
from toikake.relations.model.cross_input import QuestionTokens
from toikake.relations.model.syntax import Parse, Triple

PAPER_GROUPS = ("bag-of-words", "triples", "predicate-arguments", "tf-idf")
GROUPS = (*PAPER_GROUPS, "surface", "bi-encoder", "cross-encoder")

_ONE_WAY = (
    *PAPER_GROUPS,
    "surface.characters",
    "surface.numbers",
    "surface.length",
    *(f"cross-encoder.{name}" for name in (*RELATIONS, "link")),
)
_BOTH_WAYS = ("tf-idf.cosine", "surface.negation", "surface.japanese", "bi-encoder.cosine")
# `input` is what the input question has of the reference, or its relation to the reference.
NAMES = (*(f"{name}.{side}" for side in ("input", "reference") for name in _ONE_WAY), *_BOTH_WAYS)
# The order of a pair's features once its questions have changed places.
SWAP = [*np.roll(range(2 * len(_ONE_WAY)), len(_ONE_WAY)), *range(2 * len(_ONE_WAY), len(NAMES))]

_SYNONYM = 0.35  # the cosine of two words' vectors from which they match in part
_FEWEST_QUESTIONS = 3  # behind a stored word, so that a model holds no one's rare words
_NUMBER = re.compile(r"\d+")
_NEGATION = re.compile(r"\b(?:not|no|never|without|cannot)\b|n't|(?:ない|ません)(?!か|で|の)")


@dataclass(frozen=True)
class Rarity:
    """Inverse document frequencies."""

    questions: int
    counts: Mapping[str, int]

    def weights(self, words: Iterable[str]) -> dict[str, float]:
        """A question's TF-IDF vector, of length 1. In so short a text, a word counts once."""
        idf = {w: 1 + math.log((self.questions + 1) / self.counts.get(w, 1)) for w in sorted(words)}
        length = math.hypot(*idf.values())
        return {word: value / length for word, value in idf.items()}


def count_rarity(parses: list[Parse]) -> Rarity:
    counts = Counter(word for parse in parses for word in parse.words)
    return Rarity(len(parses), {w: n for w, n in sorted(counts.items()) if n >= _FEWEST_QUESTIONS})


@dataclass(frozen=True, slots=True)
class Analysed:
    """All that is worked out once for a question, whatever it is compared with."""

    tokens: QuestionTokens
    lang: str
    parse: Parse
    weights: Mapping[str, float]  # TF-IDF
    vector: Array  # from the bi-encoder, of length 1
    spellings: Mapping[str, str]  # of its Japanese nouns, by lemma


def pair_features(a: Analysed, b: Analysed, word_cosines: Array, cross_scores: Array) -> Array:
    """The values of NAMES. `word_cosines` has a row for each of a's weights, a column for b's."""
    both_ways = [
        _tf_idf_cosine(a, b),
        bool(_NEGATION.search(a.tokens.text)) != bool(_NEGATION.search(b.tokens.text)),
        "ja" in (a.lang, b.lang),
        a.vector @ b.vector,
    ]
    forward, backward = _coverage(a, b, word_cosines), _coverage(b, a, word_cosines.T)
    return np.array([*forward, *cross_scores[0], *backward, *cross_scores[1], *both_ways], "f4")


def _coverage(a: Analysed, b: Analysed, word_cosines: Array) -> list[float]:
    """How much of `a` is in `b`."""
    nearest = word_cosines.max(axis=1, initial=0)
    return [
        float(nearest[nearest >= _SYNONYM].sum()) / max(1, len(nearest)),
        _share(a.parse.triples, b.parse.triples),
        _arguments_found(a.parse.arguments, b.parse.arguments),
        sum(weight**2 for word, weight in a.weights.items() if word in b.weights),
        _share(_character_grams(a), _character_grams(b)),
        set(_NUMBER.findall(a.tokens.text)) <= set(_NUMBER.findall(b.tokens.text)),
        math.log(len(a.tokens.ids)),
    ]


def _tf_idf_cosine(a: Analysed, b: Analysed) -> float:
    return sum(a.weights[word] * b.weights[word] for word in sorted(a.parse.words & b.parse.words))


def _arguments_found(wanted: AbstractSet[Triple], present: AbstractSet[Triple]) -> float:
    """An argument counts a third each for its predicate, its role, and the two together."""
    return (
        _share(
            {predicate for predicate, _, _ in wanted}, {predicate for predicate, _, _ in present}
        )
        + _share({triple[1:] for triple in wanted}, {triple[1:] for triple in present})
        + _share(wanted, present)
    ) / 3


def _character_grams(question: Analysed) -> set[str]:
    text, size = question.tokens.text, 2 if question.lang == "ja" else 4
    return {text[start : start + size] for start in range(len(text) - size + 1)}


def _share(wanted: AbstractSet[object], present: AbstractSet[object]) -> float:
    return len(wanted & present) / max(1, len(wanted))
