"""Results as JSON Lines, CSV or Parquet.

Each record is first encoded on its own, so that workers do it and a stopped run can append.
A Parquet or compressed file is packed from those bytes at the end.
"""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from toikake.core.errors import CallError, RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS, TOO_LONG, Fields
from toikake.corpora.finding import plain_suffix
from toikake.corpora.replies import replies_in
from toikake.corpora.shapes import EXTRA, INDEX, Column, OutputFormat, Shape, conform
from toikake.corpora.sources import zstd

_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)
_SURROGATE = re.compile("[\ud800-\udfff]")
# A cell that already starts with apostrophes gets one more, so that reading can take one off.
FORMULA = re.compile(r"'*(?:[\t\r\n]|[\s\0]*[=+\-@＝＋－＠])")
_FORMATS: dict[str, OutputFormat] = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
_NOT_WRITTEN = (".xlsx", ".xls", ".xml", ".html", ".zip", ".7z")
_COMPRESSORS: dict[str, Any] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),  # the same bytes every time
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
    ".zst": lambda file: zstd.ZstdFile(file, "wb"),
}


@dataclass(frozen=True)
class Writer:
    shape: Shape
    format: OutputFormat = "jsonl"
    compression: str | None = None  # a suffix

    @property
    def packs(self) -> bool:
        """Whether the header and the encoded records need `pack` to become the file."""
        return self.format == "parquet" or self.compression is not None

    def header(self) -> bytes:
        if self.format not in ("csv", "tsv"):
            return b""
        names = list(_cells(self.shape.columns, None))
        if self.shape.rows:
            own = _cells(self._row_columns(), None)
            names += [INDEX, *(f"{self.shape.rows}.{n}" if n in names else n for n in own)]
        if "replies" in self.shape.columns:
            names.append("replies")
        return "\ufeff".encode() + self._csv([[*names, EXTRA]])  # Excel needs the mark

    def encode(self, record: Fields) -> bytes:
        if self.format == "jsonl":
            return json_line(record)
        last = []
        if self.format != "parquet" and "replies" in self.shape.columns:
            last.append(_replies_cell(record.get("replies")))
            record = {**record, "replies": None}
        columns, rest = conform(self.shape.columns, record)
        if self.format == "parquet":
            return json_line({**columns, EXTRA: _json(rest) if rest else None})
        return self._csv(self._rows(columns, [*last, _json(rest) if rest else None]))

    def pack(self, encoded: IO[bytes], file: IO[bytes]) -> None:
        if self.compression:
            with _COMPRESSORS[self.compression](file) as compressed:
                shutil.copyfileobj(encoded, compressed)
        else:
            from toikake.corpora.parquet_writing import write_parquet

            write_parquet(encoded, self.shape, file)

    def _row_columns(self) -> Mapping[str, Column]:
        item: Any = self.shape.columns[self.shape.rows or ""]
        return dict(item[0])

    def _rows(self, record: Fields, last: list[str | None]) -> Iterator[list[Any]]:
        shared = list(_cells(self.shape.columns, record).values())
        if not self.shape.rows:
            yield [*shared, *last]
            return
        items = record[self.shape.rows] or [None]  # with no items, a record still gets its row
        if len(items) * len(str([shared, last])) > MAX_RECORD_CHARACTERS:
            raise RecordError(f"as {len(items):,} rows of CSV, {TOO_LONG}; write JSON Lines")
        for index, item in enumerate(items):
            own = _cells(self._row_columns(), item).values()
            yield [*shared, None if item is None else index, *own, *last]

    def _csv(self, rows: Any) -> bytes:
        text = io.StringIO()
        delimiter = "," if self.format == "csv" else "\t"
        writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_as_text, row) for row in rows)
        return utf8(text.getvalue())


def choose_writer(shape: Shape, path: Path | None, format: OutputFormat | None) -> Writer:
    name = path.name.lower() if path else ""
    last = Path(name).suffix
    if last in _NOT_WRITTEN:
        raise CallError(f"{path}: {last} is not written; name a .jsonl, .csv or .parquet file")
    format = format or _FORMATS.get(plain_suffix(name), "jsonl")
    if format == "parquet" and last in _COMPRESSORS:
        raise CallError(f"{path}: Parquet is compressed already; leave out {last}")
    return Writer(shape, format, last if last in _COMPRESSORS else None)


def json_line(record: Fields) -> bytes:
    return utf8(_json(record) + "\n")


def _json(value: object) -> str:
    try:
        return _JSON.encode(value)
    except ValueError:
        raise RecordError("holds a number too large for JSON; put it in quotes") from None


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def _cells(columns: Mapping[str, Column], record: Fields | None) -> Fields:
    """A record flattened: `answer.text`. Lists of records have no place in a row."""
    cells: Fields = {}
    for name, column in columns.items():
        value = record[name] if record else None
        if isinstance(column, Mapping):
            cells.update({f"{name}.{key}": cell for key, cell in _cells(column, value).items()})
        elif not isinstance(column, list):
            cells[name] = value
        elif not isinstance(column[0], Mapping):
            cells[name] = None if value is None else _json(value)
    return cells


def _replies_cell(replies: Any) -> str | None:
    """A lone text as it is, for people to read; anything more as JSON."""
    if not replies:
        return None
    match replies:
        case [{"text": str(text)}] if replies_in("replies", text) == replies:
            return text
    return _json(replies)


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
