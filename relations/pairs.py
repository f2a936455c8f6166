"""Questions as they are compared, and labelled pairs of them."""

import hashlib
import random
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.relations.labels import UNRELATED
from toikake.text.verbatim import has_words

MAX_QUESTION_CHARACTERS = 30_000  # as long as a whole Stack Exchange post may be


class EmptyQuestionError(RecordError):
    """A question that has nothing to compare."""


@dataclass(frozen=True, slots=True)
class Pair:
    reference: str
    input: str
    relation: str
    group: str  # pairs of one group share a question, so they stay in one fold
    source: str = ""  # the name of its file
    written: bool = False  # a model wrote one of the questions
    linked: bool = False  # the label comes from a link or its absence, so it is a loose one


def plain(text: str) -> str:
    """A question without what never changes its meaning: width, case, spacing, final marks."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip("?!.。 ")


def check_question(text: object, name: str = "question") -> str:
    """`text`, if it can be compared. `name` is what the user calls it."""
    checked = text_field({name: text}, name)
    if not has_words(checked):
        raise EmptyQuestionError(f"`{name}` is empty, or has no letter or digit; give a question")
    if len(checked) > MAX_QUESTION_CHARACTERS:
        raise RecordError(
            f"`{name}` has {len(checked):,} characters, past the limit of "
            f"{MAX_QUESTION_CHARACTERS:,} for one question; shorten it"
        )
    return checked


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def share_of(group: str) -> float:
    """A group's fixed place between 0 and 1, the same in every run and every file."""
    return int(digest(group), 16) / 16**12


def strangers(pairs: Sequence[Pair], share: float, rng: random.Random) -> Iterator[Pair]:
    """Questions paired by chance. Labelled pairs are all near, and most in a dump are not."""
    for pair in rng.sample(pairs, int(share * len(pairs))):
        other = rng.choice(pairs)
        if other.group != pair.group:
            yield Pair(other.reference, pair.input, UNRELATED, pair.group)
