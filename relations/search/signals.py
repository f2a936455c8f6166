"""The numbers from which relevance is learnt, for a question and a post's question."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import ne

import numpy as np

from toikake.encoder.int8 import Array
from toikake.relations.search.archive import Weighed
from toikake.relations.search.profiles import POST, THREAD

# The first five are also set against those of the question's other candidates.
LIKENESS = (
    "cosine.questions",
    "cosine.post-thread",
    "tf-idf.post-thread",
    "whitened.post-thread",
    "covered.by-question",
    "cosine.posts",
    "cosine.question-thread",
    "cosine.titles",
    "whitened.questions",
    "centred.situated",
    "tf-idf.posts",
    "covered.by-post",
    "covered.by-thread",
    "covers.question",
    "covers.with-post",
    "characters.questions",
    "characters.titles",
    "lacks.rarest",
    "lacks.rarest-in-thread",
    "lacks.names",
    "lacks.numbers",
    "adds.rarest",
    "adds.names",
    "adds.numbers",
    "adds.name-for-name",
    "reversed",
    "reversed.two",
    "asker.weight",
    "asker.share",
    "asker.length",
    "post.weight",
    "post.share",
    "post.length",
    "post.replied",
    "other-language",
)
_COMPARED = LIKENESS[:5]
SIGNALS = (
    *LIKENESS,
    *(f"{how}.{name}" for how in ("behind-best", "ahead-of-next") for name in _COMPARED),
    "above-crowd.question",
    "above-crowd.post",
)
# Whether more of each speaks for a match (1), against it (-1), or only for how to read the rest.
_AGAINST, _NEUTRAL = ("lacks", "adds", "reversed"), ("asker", "post", "other-language")
DIRECTIONS = tuple(
    -1 if name.startswith(_AGAINST) else 0 if name.startswith(_NEUTRAL) else 1 for name in SIGNALS
)

_NEXT = slice(1, 6)  # the runners-up that a match is ahead of
_ORDERED_TERMS = 12  # of those that two questions share, how many are checked for their order
_LONG = 60  # terms; texts past this length behave alike


@dataclass(frozen=True, slots=True)
class Rivals:
    """How well the other posts of an archive match one question."""

    best: Array  # for each of _COMPARED
    following: Array
    crowds: Array  # around the question, and around its post

    @staticmethod
    def at(rows: bytes, index: int) -> "Rivals":
        """Of the bytes of several `row`s."""
        count = len(_COMPARED)
        row = np.frombuffer(rows, np.float32).reshape(-1, 2 * count + 2)[index]
        return Rivals(*np.split(row, [count, 2 * count]))

    def row(self) -> Array:
        return np.concatenate([self.best, self.following, self.crowds])

    def signals(self, likeness: Array) -> Array:
        compared = likeness[:, : len(_COMPARED)]
        behind = np.minimum(compared - self.best, 0)
        return np.hstack(
            [likeness, behind, compared - self.following, compared[:, :2] - self.crowds]
        )


def find_rivals(likeness: Array, posts: Sequence[int], crowds: Sequence[float]) -> Rivals:
    """`posts` has the post of each row. In a tiny archive, strangers fill the ranks."""
    places = np.unique(posts, return_inverse=True)[1]
    ranks = np.tile(np.array([*crowds, 0, 0, 0], np.float32), (len(posts) + _NEXT.stop, 1))
    np.maximum.at(ranks, places, likeness[:, : len(_COMPARED)])
    ranks = -np.sort(-ranks, axis=0)
    return Rivals(ranks[0], ranks[_NEXT].mean(axis=0), np.array(crowds, np.float32))


def likeness(asker: Weighed, asked: int, post: Weighed, question: int) -> list[float]:
    """The values of LIKENESS, for the question `asked` of one post and `question` of another."""
    a, b = asker.profile, post.profile
    cosines = a.vectors[[asked, POST, 0]] @ b.vectors[[question, POST, THREAD, 0]].T
    (questions, _, question_thread, _), (_, posts, post_thread, _), titles = cosines.tolist()
    wanted, offered = a.question_terms[asked], b.question_terms[question]
    wanted_weight, offered_weight = _weight(wanted.terms, asker), _weight(offered.terms, post)
    in_both = {*wanted.terms}.intersection(offered.terms)
    shared = [term for term in wanted.terms if term in in_both]
    shared_weight = _weight(shared, asker)
    lacking = [term for term in wanted.terms if term not in b.terms]
    unanswered = [term for term in lacking if term not in b.reply_terms]
    added = [term for term in offered.terms if term not in a.terms]
    return [
        questions,
        post_thread,
        _dot(asker.post, post.thread),
        float(asker.whitened[POST] @ post.whitened[THREAD]),
        shared_weight / (wanted_weight or 1),
        posts,
        question_thread,
        titles[-1],
        float(asker.whitened[asked] @ post.whitened[question]),
        float(asker.situated[asked] @ post.situated[question]),
        _dot(asker.post, post.post),
        1 - _weight(lacking, asker) / wanted_weight if wanted_weight else 0,
        1 - _weight(unanswered, asker) / wanted_weight if wanted_weight else 0,
        shared_weight / (offered_weight or 1),
        1 - _weight(added, post) / offered_weight if offered_weight else 0,
        _dice(asker.grams[asked], post.grams[question]),
        _dice(asker.grams[0], post.grams[0]),
        _rarest(lacking, asker),
        _rarest(unanswered, asker),
        _rarest((term for term in unanswered if term in wanted.names), asker),
        any(map(_has_digit, unanswered)),
        _rarest(added, post),
        _rarest((term for term in added if term in offered.names), post),
        any(map(_has_digit, added)),
        _any_name(unanswered, wanted.names) and _any_name(added, offered.names),
        *_reversed(shared[:_ORDERED_TERMS], offered.terms),
        *_size(wanted_weight, len(wanted.terms), len(a.terms)),
        *_size(offered_weight, len(offered.terms), len(b.terms)),
        bool(b.reply_terms),
        _is_japanese(asker.profile.questions[asked].text)
        != _is_japanese(post.profile.questions[question].text),
    ]


def _weight(terms: Iterable[str], post: Weighed) -> float:
    return sum(map(post.rarity.__getitem__, terms))


def _rarest(terms: Iterable[str], post: Weighed) -> float:
    return max(map(post.rarity.__getitem__, terms), default=0)


def _dot(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    return math.fsum(a[term] * b[term] for term in a.keys() & b.keys())


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b))


def _has_digit(term: str) -> bool:
    return not term.isalpha() and any(map(str.isdigit, term))


def _is_japanese(text: str) -> bool:
    return len(text.encode()) > 1.5 * len(text)


def _any_name(terms: Iterable[str], names: list[str]) -> bool:
    return any(term in names or _has_digit(term) for term in terms)


def _reversed(shared: Sequence[str], other: list[str]) -> tuple[float, bool]:
    """The share of pairs of terms in the other order, and whether just two changed places.

    "From A to B" is not "from B to A", while a clause that moves shifts many terms, harmlessly.
    """
    places = list(map(other.index, shared))
    pairs = list(combinations(places, 2))
    moved = sum(map(ne, places, sorted(places)))
    is_alike = len(shared) >= len(other) - 1
    return sum(first > second for first, second in pairs) / max(
        1, len(pairs)
    ), moved == 2 and is_alike


def _size(weight: float, terms: int, post_terms: int) -> tuple[float, float, float]:
    """How much a question says, how much of its post that is, and how long the post is."""
    share = min(1, (terms + 1) / (post_terms + 1))
    return math.log1p(min(weight, 8)), share, math.log1p(min(post_terms, _LONG))
