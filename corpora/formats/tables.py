"""Tables as people save them: finding the delimiter and the heading row, and naming the cells."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from toikake.core.errors import CallError, InputError, RecordError
from toikake.core.records import AS_WRITTEN, QUESTIONS, TOO_LONG, Fields, Kind, Raw, refused
from toikake.corpora.fields import Places, find_places, name_fields, with_names
from toikake.corpora.formats.delimited import Row, delimited_rows, is_filled, unquoted_cells
from toikake.corpora.formats.own_tables import is_own_table, read_own_rows, unguarded
from toikake.corpora.sources import InputFile, bounded_lines, check_decoded

_DELIMITERS = ",\t;|"
_TOP_ROWS = 20  # the headings are among the first so many rows that hold anything
_OPENLIVEQ = (
    "query_id rank id title snippet status updated answer_count views topic body best_answer"
)


@dataclass(frozen=True)
class Layout:
    headings: tuple[str, ...]
    places: Places
    heading_row: list[str] | None = None  # as it stands in the file, if it does
    first_line: int = 0

    def parse(self, cells: list[str]) -> Fields:
        width = len(self.headings)
        check_decoded("".join(cells))
        texts = [keys[0] for field, keys in self.places.items() if field not in ("id", "topic")]
        too_few = texts and not any(key in texts for key in self.headings[: len(cells)])
        if too_few or is_filled(cells[width:]):
            raise RecordError(
                f"{len(cells)} cells where the table has {width} columns; "
                "put quotes around a cell that holds a delimiter or a line break"
            )
        cells = [cell.replace("\r\n", "\n") for cell in cells] + [""] * (width - len(cells))
        row = {
            k: cell
            for k, cell in zip(self.headings, cells, strict=False)
            if cell or not k.isdecimal() or k in texts
        }
        fields = name_fields(row, self.places, keep=False)
        for field in ("id", "topic"):
            if field in self.places:
                fields[field] = (fields.get(field) or "").strip() or None
        return fields


def read_delimited(
    source: InputFile, kind: Kind, columns: Mapping[str, str], usual: str
) -> Iterator[Raw]:
    """`usual` is the delimiter that the file's name suggests."""
    delimiter = max(usual + _DELIMITERS, key=lambda d: _fit(source, kind, columns, d))
    spaced = _fit(source, kind, columns, delimiter).spaced
    lines = bounded_lines(source.text(source.guess_encoding()))
    rows = delimited_rows(lines, delimiter, source.name, spaced)
    return read_rows(rows, kind, columns, source.name)


def has_headings(source: InputFile, kind: Kind) -> bool:
    """Whether what might be plain text is a table: it names two fields, or one among tabs."""
    fits = {delimiter: _fit(source, kind, {}, delimiter) for delimiter in _DELIMITERS}
    return max(fits.values()).named > 1 or fits["\t"][:2] == (1, 1)


class _Fit(NamedTuple):
    """How well a delimiter parts a table's top rows."""

    named: int  # fields that the headings name; -1 if the fields cannot be found
    parted: int  # rows that it cuts into the table's columns
    spaced: bool = False  # as in `id, title, body`


def _fit(source: InputFile, kind: Kind, columns: Mapping[str, str], delimiter: str) -> _Fit:
    head = io.StringIO(source.head().decode(source.guess_encoding(), "replace"), newline="")
    try:
        top = _top(delimited_rows(head, delimiter, source.name))
        layout = _layout(top, kind, columns, source.name)
    except InputError:
        return _Fit(-1, 0)
    width = len(layout.headings)
    if not layout.heading_row:
        return _Fit(0, sum(len(cells) == width > 1 for _, cells in top))
    spaced = width > 1 and all(cell.startswith(" ") for cell in layout.heading_row[1:])
    return _Fit(len(layout.places), width > 1, spaced)


def read_openliveq(source: InputFile, kind: Kind) -> Iterator[Raw]:
    """NTCIR OpenLiveQ's twelve columns of Chiebukuro questions, with no headings or quotes."""
    headings = tuple(_OPENLIVEQ.split())
    try:
        layout = Layout(headings, find_places(headings, kind, {}))
    except RecordError as error:
        raise CallError(f"{source.name}: {error}") from None
    for number, line in enumerate(bounded_lines(source.text(source.guess_encoding())), 1):
        if line is None:
            yield refused(number, TOO_LONG)
        elif is_filled(cells := unquoted_cells(line)):
            if len(cells) < len(headings) - 1:
                yield refused(number, f"{len(cells)} of OpenLiveQ's 12 cells; fix or remove it")
            else:
                yield Raw(number, layout.parse, cells, len(line))


def read_rows(
    rows: Iterable[Row], kind: Kind, columns: Mapping[str, str], name: str
) -> Iterator[Raw]:
    rows = iter(rows)
    if not (top := _top(rows)):
        return
    if isinstance(headings := top[0][1], list) and is_own_table(headings):
        top, rows = list(unguarded(top)), unguarded(rows)
        # Where questions are wanted, each row of `segment`'s table is one.
        if not columns and not (kind == QUESTIONS and "core" in headings):
            yield from with_names(read_own_rows(headings, chain(top, rows)), kind, columns)
            return
    if kind == AS_WRITTEN:
        raise InputError(f"{name}: a table that toikake did not write; give a command's results")
    layout = _layout(top, kind, columns, name)
    for line, cells in chain(top, rows):
        if line < layout.first_line or cells == layout.heading_row:  # files joined by `cat`
            continue
        if isinstance(cells, str):
            yield refused(line, cells)
        elif is_filled(cells):
            yield Raw(line, layout.parse, cells, sum(map(len, cells)))


def _top(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if is_filled(row[1])), _TOP_ROWS))


def _layout(top: list[Row], kind: Kind, columns: Mapping[str, str], name: str) -> Layout:
    """The row that names the most fields holds the headings; those above it are a title."""
    rows = [(line, cells) for line, cells in top if isinstance(cells, list)]
    by_number = bool(columns) and all(column.isdecimal() for column in columns.values())
    best: tuple[int, Layout] | None = None
    faults = []
    above = 0
    for line, cells in rows:
        filled = sum(bool(cell.strip()) for cell in cells)
        headings = _distinct(cells)
        try:
            places = _places(headings, kind, columns)
            named = len(places)
            if by_number:  # then a cell is a heading only if it is a usual name for a field
                usual = find_places(headings, kind, {}).values()
                named = sum(places[field] in usual for field in columns)
        except RecordError as error:
            faults.append((-filled, line, error))
        else:
            # One telling word in a row like those above it is data, not a heading.
            is_heading = named > 1 or (named == 1 and (filled > above or filled == 1))
            if is_heading and (not best or named > best[0]):
                best = named, Layout(headings, places, cells, line)
        above = max(above, filled)
    if best:
        return best[1]
    if by_number:
        headings = _distinct([""] * max((len(cells) for _, cells in rows), default=0))
        try:
            return Layout(headings, _places(headings, kind, columns))
        except RecordError as error:
            raise CallError(f"{name}: {error}") from None
    _, line, fault = min(faults, default=(0, 1, "no row of headings; give --columns"))
    raise CallError(f"{name}:{line}: {fault}, or by its number from 1")


def _places(headings: tuple[str, ...], kind: Kind, columns: Mapping[str, str]) -> Places:
    places = find_places(headings, kind, columns)
    if absent := [column for field, column in columns.items() if field not in places]:
        raise RecordError(f"no column `{absent[0]}`; name one of {', '.join(headings[:20])}")
    return places


def _distinct(cells: list[str]) -> tuple[str, ...]:
    """A column without a heading of its own goes by its number."""
    headings: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        heading = cell.strip().strip("\ufeff") or str(number)
        while heading in headings:
            heading = f"{heading} ({number})"
        headings[heading] = None
    return tuple(headings)
