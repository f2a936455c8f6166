"""The rows of a CSV or TSV file."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from toikake.core.errors import InputError
from toikake.core.records import MAX_RECORD_CHARACTERS, TOO_LONG

Row = tuple[int, list[str] | str]  # its line, and its cells or why it is refused

_MOST_REREADING = 20  # times the file's length


class _Lines:
    """Feeds the csv module, and remembers a row's lines in case its quote never closes."""

    def __init__(self, lines: Iterable[str | None]) -> None:
        self._lines = iter(lines)
        self.returned: deque[str | None] = deque()
        self.row: list[str | None] = []
        self.row_size = self.file_size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self.returned:
            line = self.returned.popleft()
        else:
            line = next(self._lines)
            self.file_size += len(line or "")
        self.row.append(line)
        self.row_size += len(line or "")
        if line is None or self.row_size > MAX_RECORD_CHARACTERS:
            raise csv.Error
        return line


def delimited_rows(
    lines: Iterable[str | None], delimiter: str, name: str, spaced: bool = False
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    feed = _Lines(lines)
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    number, reread = 1, 0
    while True:
        feed.row, feed.row_size = [], 0
        try:
            cells = next(reader)
            if delimiter == "\t" and len(feed.row) > 1 and _is_several_rows(cells, feed.row):
                raise csv.Error
            yield number, cells
            number += len(feed.row)
        except StopIteration:
            return
        except csv.Error:
            first, *rest = feed.row
            feed.returned.extendleft(reversed(rest))
            if (reread := reread + feed.row_size) > _MOST_REREADING * feed.file_size + 1000:
                raise InputError(f"{name}:{number}: quotes that never close; fix them") from None
            if first is None:
                yield number, TOO_LONG
            elif delimiter == "\t":  # many programs write TSV with no quoting at all
                yield number, unquoted_cells(first)
            else:
                yield number, 'a quote that does not close its cell; write a " inside a cell as ""'
            number += 1


def _is_several_rows(cells: list[str], lines: list[str | None]) -> bool:
    """Whether two stray quotes of a TSV without quoting have swallowed the rows between them."""
    tabs = {line.count("\t") for line in lines if line and line.strip()}
    return tabs == {len(cells) - 1} != {0}


def is_filled(cells: Iterable[str]) -> bool:
    return any(cell.strip(" \t\r\n\u3000\xa0\ufeff\x1a") for cell in cells)


def unquoted_cells(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")
