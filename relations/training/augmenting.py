"""More pairs from the labelled ones, so that training meets what use brings."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from toikake.relations.labels import EQUIVALENT, UNRELATED
from toikake.relations.pairs import Pair
from toikake.relations.search.questions import CONTEXT_BYTES, with_context

_REWORDED = 0.3  # how often a reference gives way to one of its equivalents
_IN_CONTEXT = 0.3  # how often questions are shown within their posts
_ROOMS = (CONTEXT_BYTES, CONTEXT_BYTES, 3 * CONTEXT_BYTES)  # as in search, or as a whole post
_ROUGH_SENTENCE = re.compile(r"[^\n。？！?!]*?(?:[\n。？！?!]+|\. |$)")


def reworded(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs, some with an equivalent in the reference's place.

    A rewording then meets inputs of every relation, so that its style tells nothing.
    """
    equivalents = defaultdict(list)
    for pair in pairs:
        if pair.relation == EQUIVALENT and not pair.linked:
            equivalents[pair.reference].append(pair.input)
    for pair in pairs:
        others = [text for text in equivalents[pair.reference] if text != pair.input]
        reword = others and rng.random() < _REWORDED
        yield replace(pair, reference=rng.choice(others)) if reword else pair


def in_context(pairs: Iterable[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs, some with the sentences around each question. Labelled questions are all short."""
    for pair in pairs:
        if rng.random() < _IN_CONTEXT:
            room = rng.choice(_ROOMS)
            reference = _widened(pair.reference, pair.posts[0], room)
            pair = replace(
                pair, reference=reference, input=_widened(pair.input, pair.posts[1], room)
            )
        yield pair


def strangers(pairs: Sequence[Pair], share: float, rng: random.Random) -> Iterator[Pair]:
    """Questions paired by chance. Labelled pairs are all near, and most in a dump are not."""
    for pair in rng.sample(pairs, int(share * len(pairs))):
        other = rng.choice(pairs)
        if other.group != pair.group:
            posts = other.posts[0], pair.posts[1]
            yield Pair(other.reference, pair.input, UNRELATED, pair.group, posts=posts)


def _widened(question: str, post: str, room: int) -> str:
    before, found, after = post.partition(question)
    around = ([s for s in _ROUGH_SENTENCE.findall(side) if s.strip()] for side in (before, after))
    return with_context(question, next(around), next(around), room) if found else question
