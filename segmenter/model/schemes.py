"""The six ways of writing chunks as one tag for each sentence."""

from collections.abc import Sequence
from typing import NamedTuple

SCHEMES = ("IO", "IOB1", "IOB2", "IOE1", "IOE2", "IOBES")


class Chunk(NamedTuple):
    start: int  # sentence indexes, half-open
    end: int
    label: str


def to_tags(chunks: Sequence[Chunk], length: int, scheme: str = "IOB2") -> list[str]:
    """Tags for ordered chunks. IO alone loses the border between neighbours of one label."""
    tags = ["O"] * length
    starts = {(chunk.start, chunk.label) for chunk in chunks}
    ends = {(chunk.end, chunk.label) for chunk in chunks}
    for start, end, label in chunks:
        marks = ["I"] * (end - start)
        if scheme in ("IOB2", "IOBES") or (scheme == "IOB1" and (start, label) in ends):
            marks[0] = "B"
        if scheme in ("IOE2", "IOBES") or (scheme == "IOE1" and (end, label) in starts):
            marks[-1] = "S" if marks[-1] == "B" else "E"
        tags[start:end] = [f"{mark}-{label}" for mark in marks]
    return tags


def to_chunks(tags: Sequence[str]) -> list[Chunk]:
    """The chunks in tags of any scheme, even an ill-formed sequence of them."""
    chunks: list[Chunk] = []
    open_label = None
    for index, tag in enumerate(tags):
        mark, _, label = tag.partition("-")
        if mark in "IE" and label == open_label:
            chunks[-1] = chunks[-1]._replace(end=index + 1)
        elif mark != "O":
            chunks.append(Chunk(index, index + 1, label))
        open_label = label if mark in "BI" else None
    return chunks
