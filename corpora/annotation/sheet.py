"""One text to correct, as every annotation tool sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from toikake.core.errors import RecordError
from toikake.core.records import Fields

Task = Literal["segments", "relations", "answers"]

SOURCE_KEY = "toikake"  # under it, a tool keeps a sheet's source and gives it back untouched
FORMAT = 1
CORE, ANSWER, REPEATS = "core", "answer", "repeats"

_HEADINGS = {
    "segments": ("", ""),
    "relations": ("Reference: ", "Input: "),
    "answers": ("Question: ", "Reply: "),
}
# Browsers drop a carriage return, which shifts every later offset, and databases refuse NUL.
_SHOWN = str.maketrans("\r\0", " \ufffd")


class Mark(NamedTuple):
    start: int  # code points of the sheet's text
    end: int
    label: str  # a type, CORE or ANSWER
    category: str | None = None


@dataclass(frozen=True)
class Sheet:
    text: str
    source: Fields  # `format`, `task`, the two `texts` that make `text`, and what else it needs
    marks: Sequence[Mark] = ()
    links: Sequence[tuple[int, int]] = ()  # indexes of two marks that ask the same
    choice: str | None = None  # a label for the whole text
    confidence: float = 0.0  # of a prediction; 0 where the model found nothing


def lay_out(task: Task, texts: Sequence[str]) -> tuple[str, list[int]]:
    """The text that a tool shows for two texts, and where each starts in it."""
    shown, starts = "", []
    for heading, text in zip(_HEADINGS[task], texts, strict=True):
        shown += ("\n\n" if shown and text else "") + heading
        starts.append(len(shown))
        shown += text
    return shown.translate(_SHOWN), starts


def utf16_offset(text: str, offset: int) -> int:
    """JavaScript counts an emoji as two."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def code_point_offset(text: str, units: int) -> int:
    """The inverse of `utf16_offset`. Half an emoji counts as the whole."""
    encoded = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * units <= len(encoded):
        raise RecordError(f"a label reaches offset {units}, outside its text; mark it again")
    return len(encoded[: 2 * units].decode("utf-16-le", "surrogatepass"))
