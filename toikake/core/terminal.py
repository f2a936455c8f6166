"""Printing in which users' text stays text: never markup, never an escape code."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

# Control characters but tab and line feed, direction overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Of the same length as `text`, so that offsets hold."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0] == "\r" else "\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).splitlines())


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


def say(message: str) -> None:
    """One line on standard error."""
    print(one_line(message), file=sys.stderr, flush=True)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(view: "RenderableType") -> None:
    """Print to standard output, whatever control characters the text in `view` holds."""
    from rich.segment import Segment, Segments

    screen = console()
    pieces = screen.render(view)
    screen.print(Segments(Segment(printable(piece.text), piece.style) for piece in pieces))
