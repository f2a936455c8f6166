"""One revision of a store, as search sees it: how rare each term is, and which posts are near."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from toikake.encoder.embedding import unit_rows
from toikake.encoder.int8 import Array
from toikake.relations.search.profiles import Profile
from toikake.relations.search.store import Store
from toikake.relations.search.vectors import VectorFinder
from toikake.text.normal import plain

# A small archive says little of what is common, so it is read as if it held this many posts at
# large as well.
_POSTS_AT_LARGE = 30
_CROWD = 30  # the neighbour whose cosine tells how crowded a question's surroundings are
_QUERY_TERMS = 24
_SAMPLE = 2_000  # posts, from which the spread of the vectors is taken
_DAMPING = 0.003  # about four times the mean variance, so that only the widest directions shrink
_KEPT_POSTS, _KEPT_TERMS = 5_000, 500_000


class Reach(NamedTuple):
    """How far candidates are looked for."""

    postings: int  # BM25 reads the rarest terms, up to so many posts' worth
    expansion: int  # how many of the graph's nodes a search keeps in view; it sets the recall


# The answer to a loose query may lie anywhere. A duplicate is near, or shares a rare name.
FAR, NEAR = Reach(3_000, 96), Reach(200, 40)


@dataclass(frozen=True)
class Background:
    """What posts at large are like."""

    shares: Mapping[str, float]  # of the posts that hold each common term
    centre: Array  # the mean of their vectors

    @property
    def cosine(self) -> float:
        """Of two that have nothing to do with each other."""
        return float(self.centre @ self.centre)


@dataclass(frozen=True, slots=True)
class Weighed:
    """A profile, with its terms weighted and its vectors whitened for one archive."""

    key: int  # 0 for a query
    profile: Profile
    rarity: Mapping[str, float]  # IDF, of all its terms
    post: Mapping[str, float]  # TF-IDF of length 1
    thread: Mapping[str, float]  # the same with the replies
    whitened: Array
    situated: Array  # centred
    grams: tuple[frozenset[str], ...]  # of each question's characters


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    posts: list[int]
    crowd: float


class Archive:
    """Make and use it within transactions for which it `is_current`."""

    def __init__(self, store: Store, background: Background, reach: Reach = FAR) -> None:
        self._postings = reach.postings
        self._revision = store.fact("revision")
        self.size: int = store.fact("posts", 0)
        self.background = background
        self._store, self._finder = store, VectorFinder(store, reach.expansion)
        self._centre, self._whitening = whitening(store.sample_vectors(_SAMPLE), background)
        self._terms: dict[str, tuple[int, float]] = {}  # in how many posts, and the IDF
        self.post = lru_cache(_KEPT_POSTS)(lambda key: self.weigh(store.profile(key), key))

    def is_current(self, store: Store) -> bool:
        return store is self._store and store.fact("revision") == self._revision

    def weigh(self, profile: Profile, key: int = 0) -> Weighed:
        asked = (term for own in profile.question_terms for term in own.terms)
        rarity = self._rarity({*profile.terms, *profile.reply_terms, *asked})
        post = thread = _tf_idf(profile.terms, rarity)
        if profile.reply_terms:
            thread = _tf_idf(Counter(profile.terms) + Counter(profile.reply_terms), rarity)
        grams = tuple(_character_grams(question.text) for question in profile.questions)
        whitened = unit_rows((profile.vectors - self._centre) @ self._whitening)
        situated = unit_rows(profile.situated() - self._centre)
        return Weighed(key, profile, rarity, post, thread, whitened, situated, grams)

    def near(self, vector: Array, terms: Iterable[str], count: int, own: int) -> Neighbourhood:
        """The `count` best posts by vector and as many by BM25, but for the post `own`."""
        spare = len(self.post(own).whitened) if own else 0
        nearest = self._finder.nearest(vector, max(2 * count, _CROWD) + spare)
        nearest = [(cosine, key) for cosine, key in nearest if key != own]
        crowd = nearest[_CROWD - 1][0] if len(nearest) >= _CROWD else self.background.cosine
        dense = islice(dict.fromkeys(key for _, key in nearest), count)
        telling = self._telling(terms, is_held=bool(own))
        lexical = [key for key in self._store.matching(telling, count + 1) if key != own]
        return Neighbourhood(list(dict.fromkeys([*dense, *lexical[:count]])), crowd)

    def _telling(self, terms: Iterable[str], is_held: bool) -> list[str]:
        """The rarest terms that other posts hold. `is_held` is whether the asker's post is here."""
        counted = sorted((self._terms[term][0], term) for term in self._rarity({*terms}))
        held = [(posts, term) for posts, term in counted if posts > is_held][:_QUERY_TERMS]
        fitting = bisect_right(list(accumulate(posts for posts, _ in held)), self._postings)
        # A query is worth one term however common, but not each of a million posts.
        return [term for _, term in held[: max(fitting, not is_held)]]

    def _rarity(self, terms: set[str]) -> dict[str, float]:
        if len(self._terms) > _KEPT_TERMS:
            self._terms.clear()
        if new := [term for term in terms if term not in self._terms]:
            counts, total = self._store.term_counts(new), self.size + _POSTS_AT_LARGE + 1
            for term in new:
                posts = counts.get(term, 0)
                expected = posts + _POSTS_AT_LARGE * self.background.shares.get(term, 0)
                # From 0 to 1, so that it means the same in archives of any size.
                self._terms[term] = posts, math.log(total / (expected + 0.5)) / math.log(2 * total)
        return {term: self._terms[term][1] for term in terms}


def whitening(
    sample: list[Array], background: Background, damping: float = _DAMPING
) -> tuple[Array, Array]:
    """A centre, and a matrix that shrinks what many posts have in common, as IDF does for words."""
    vectors = np.reshape(sample, (-1, len(background.centre))).astype(np.float32)
    count = len(vectors) + _POSTS_AT_LARGE
    centre = (vectors.sum(axis=0) + _POSTS_AT_LARGE * background.centre) / count
    variances, directions = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / count)
    return centre, directions / np.sqrt(variances + damping)


def _tf_idf(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    weights = {term: (1 + math.log(count)) * rarity[term] for term, count in counts.items()}
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items()}


def _character_grams(text: str) -> frozenset[str]:
    """They match across typing slips, and across compounds that MeCab cuts differently."""
    text = plain(text[:500])
    size = 4 if len(text.encode()) < 2 * len(text) else 2
    return frozenset(text[start : start + size] for start in range(max(1, len(text) - size + 1)))
