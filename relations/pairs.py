"""Questions as they are compared, and labelled pairs of them."""

import hashlib
from dataclasses import dataclass

from toikake.core.errors import RecordError
from toikake.core.post import text_field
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
    posts: tuple[str, str] = ("", "")  # that the two questions stand in, where they are known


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


def digest(text: str, length: int = 12) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def share_of(group: str) -> float:
    """A group's fixed place between 0 and 1, the same in every run and every file."""
    return int(digest(group), 16) / 16**12
