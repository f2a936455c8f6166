"""Tables as people save them: finding the delimiter and the heading row, and naming the cells."""

import html
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from toikake.core.errors import CallError, InputError, RecordError
from toikake.core.records import AS_WRITTEN, QUESTIONS, TOO_LONG, Fields, Kind, Raw, refused
from toikake.corpora.details import known
from toikake.corpora.fields import Places, find_places, name_fields, with_names
from toikake.corpora.formats.delimited import Row, delimited_rows, is_filled, unquoted_cells
from toikake.corpora.formats.own_tables import is_own_table, read_own_rows, unguarded
from toikake.corpora.sources import InputFile, bounded_lines, check_decoded
from toikake.text.asking import has_question_mark

_DELIMITERS = ",\t;|"
_TOP_ROWS = 20  # the headings are among the first so many rows that hold anything
_ABOVE = "rows above the headings"
_NO_IDS = ("", "total", "sum", "合計", "総計", "計")
_FLOAT_ID = re.compile(r"(\d+\.0)?")
_ESCAPE = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_OPENLIVEQ = (
    "query_id rank id title snippet status updated answer_count views topic body best_answer"
)


class Uncomputed(str):
    """A formula that was saved without its value."""


@dataclass(frozen=True)
class TableLayout:
    headings: tuple[str, ...]
    places: Places
    heading_row: list[str] | None = None  # as it stands in the file, if it does
    first_line: int = 0
    has_float_ids: bool = False  # 101.0, as pandas saves a column of numbers with a gap

    def is_margin(self, cells: list[str]) -> bool:
        """Whether a row has no text, and no id where the others have one."""
        if "id" not in self.places or len(self.places) == 1 or len(cells) > len(self.headings):
            return False
        row = dict(zip(self.headings, cells, strict=False))
        if row.get(self.places["id"][0], "?").strip().lower() not in _NO_IDS:
            return False
        return not any(row.get(k) for f, keys in self.places.items() if f != "id" for k in keys)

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
        for heading, cell in zip(self.headings, cells, strict=False):
            if isinstance(cell, Uncomputed) and any(heading in k for k in self.places.values()):
                raise RecordError(
                    f"`{heading}` is a formula with no saved value; open and save it in Excel"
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
        if self.has_float_ids and fields["id"]:
            fields["id"] = fields["id"].removesuffix(".0")
        return fields


def read_delimited(
    source: InputFile, kind: Kind, columns: Mapping[str, str], usual: str
) -> Iterator[Raw]:
    """`usual` is the delimiter that the file's name suggests."""
    delimiter = max(usual + _DELIMITERS, key=lambda d: _fit(source, kind, columns, d))
    spaced = _fit(source, kind, columns, delimiter).spaced
    lines = bounded_lines(source.text(source.guess_encoding()))
    rows = delimited_rows(lines, delimiter, source.name, spaced)
    return read_rows(rows, kind, columns, source)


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
        layout = TableLayout(headings, find_places(headings, kind, {}))
    except RecordError as error:
        raise CallError(f"{source.name}: {error}") from None
    for number, line in enumerate(bounded_lines(source.text(source.guess_encoding())), 1):
        if line is None:
            yield refused(number, TOO_LONG)
        elif is_filled(cells := unquoted_cells(line)):
            if len(cells) < len(headings) - 1:
                yield refused(number, f"{len(cells)} of OpenLiveQ's 12 cells; fix or remove it")
            else:
                yield Raw(number, partial(_parse_openliveq, layout), cells, len(line))


def _parse_openliveq(layout: TableLayout, cells: list[str]) -> Fields:
    # Only whole escapes, since a bare &copy= belongs to an address.
    fields = layout.parse([_ESCAPE.sub(lambda m: html.unescape(m[0]), cell) for cell in cells])
    return fields | known(views=fields.get("views"))


def read_rows(
    rows: Iterable[Row], kind: Kind, columns: Mapping[str, str], source: InputFile
) -> Iterator[Raw]:
    rows, name = iter(rows), source.name
    if not (top := _top(rows)):
        return
    if own := _own_headings(top):
        start, headings = own
        top, rows = list(unguarded(top)), unguarded(rows)
        # Where questions are wanted, each row of `segment`'s table is one.
        if not columns and not (kind == QUESTIONS and "core" in headings):
            source.watch.left_out[_ABOVE] += start
            below = (row for row in chain(top[start:], rows) if row[1] != top[start][1])
            yield from with_names(read_own_rows(headings, below), kind, columns)
            return
    if kind == AS_WRITTEN:
        raise InputError(f"{name}: a table that toikake did not write; give a command's results")
    layout = _layout(top, kind, columns, name)
    if above := sum(line < layout.first_line for line, _ in top):
        source.watch.left_out[_ABOVE] += above
    if "id" in layout.places:
        at = layout.headings.index(layout.places["id"][0])
        ids = ["".join(cells[at : at + 1]) for line, cells in top if line > layout.first_line]
        layout = replace(layout, has_float_ids=all(map(_FLOAT_ID.fullmatch, ids)))
    for line, cells in chain(top, rows):
        if line < layout.first_line or cells == layout.heading_row:  # files joined by `cat`
            continue
        if isinstance(cells, str):
            yield refused(line, cells)
        elif not is_filled(cells):
            continue
        elif layout.is_margin(cells):
            source.watch.left_out["rows with neither id nor text"] += 1
        else:
            yield Raw(line, layout.parse, cells, sum(map(len, cells)))


def _own_headings(top: list[Row]) -> tuple[int, list[str]] | None:
    """Their place and their usual spelling, in a table that toikake wrote."""
    for place, (_, cells) in enumerate(top):
        spaced = [cell.strip() for cell in cells] if isinstance(cells, list) else []
        for headings in (spaced, [heading.lower() for heading in spaced]):
            if is_own_table(headings):
                return place, headings
    return None


def _top(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if is_filled(row[1])), _TOP_ROWS))


def _layout(top: list[Row], kind: Kind, columns: Mapping[str, str], name: str) -> TableLayout:
    """The first row that names fields holds the headings, unless it proves to be a title."""
    rows = [(line, cells) for line, cells in top if isinstance(cells, list)]
    by_number = bool(columns) and all(column.isdecimal() for column in columns.values())
    best: tuple[int, TableLayout] | None = None
    faults = []
    above, previous = 0, 0  # the most cells in a row so far, and the last row's line
    for line, cells in rows:
        filled = _filled(cells)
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
            # Rows above the headings are lost, so one no wider than they needs more to show.
            is_set_off = line > previous + 1 and not _looks_like_data(cells)
            stands_out = filled > above or (named == filled == 1)
            if not stands_out and not _looks_like_data(cells):
                stands_out = named > 1 and (is_set_off or 2 * named > filled)
            if best:
                is_wider = filled > _filled(best[1].heading_row or ()) and not _looks_like_data(
                    cells
                )
                stands_out = named > best[0] and (is_wider or (is_set_off and named == filled))
            if named and stands_out:
                best = named, TableLayout(headings, places, cells, line)
        above, previous = max(above, filled), line + sum(cell.count("\n") for cell in cells)
    if best:
        return best[1]
    if by_number:
        headings = _distinct([""] * max((len(cells) for _, cells in rows), default=0))
        try:
            return TableLayout(headings, _places(headings, kind, columns))
        except RecordError as error:
            raise CallError(f"{name}: {error}") from None
    _, line, fault = min(faults, default=(0, 1, "no row of headings; give --columns"))
    raise CallError(f"{name}:{line}: {fault}, or by its number from 1")


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _looks_like_data(cells: list[str]) -> bool:
    first = next(filter(str.strip, cells), "")
    return any(map(str.isdecimal, first)) or any(map(has_question_mark, cells))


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
