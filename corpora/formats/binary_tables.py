"""Excel workbooks and Parquet files."""

import datetime
import math
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from toikake.core.errors import CallError, InputError, RecordError
from toikake.core.records import Fields, Kind, Raw
from toikake.corpora.fields import find_places
from toikake.corpora.formats.delimited import Row
from toikake.corpora.formats.own_tables import is_own_table, restored
from toikake.corpora.formats.tables import read_rows
from toikake.corpora.sources import InputFile, damaged

MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; its texts are held in memory
_MOST_PADDING = 256  # rows get the sheet's width, so a note beside the table is just a column
_EXCEL_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # a control character, as in a pasted line break


def read_workbook(source: InputFile, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    """Every visible sheet that has the headings."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
    faults: list[CallError] = []
    found, name = False, source.name
    with _seekable(source) as file:
        try:
            _check_workbook(file, source.name)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                if len(book.worksheets) > 1:
                    source.name = f"{name}[{sheet.title}]"
                try:
                    for raw in read_rows(_sheet_rows(sheet, source), kind, columns, source.name):
                        found = True
                        yield raw
                except CallError as error:
                    faults.append(error)
        except InputError:
            raise
        except Exception as error:  # its failures share no base class
            raise damaged(source.name, str(error).partition("\n")[0]) from error
    if faults and not found:
        raise faults[0]
    source.watch.left_out["sheets without the headings"] += len(faults)


def _check_workbook(file: IO[bytes], name: str) -> None:
    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        raise InputError(f"{name}: a zip archive, but not an Excel workbook; unpack it first")
    if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name}: unpacks past the limit of {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV"
        )


def _sheet_rows(sheet: Any, source: InputFile) -> Iterator[Row]:
    stated, width = sheet.max_row, min(sheet.max_column or 0, _MOST_PADDING)
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        source.watch.report(number / stated if number <= (stated or 0) else None, "")
        yield number, [*map(_cell_text, row), *[""] * (width - len(row))] if row else []


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else _EXCEL_ESCAPE.sub(lambda m: chr(int(m[1], 16)), str(cell))


def read_parquet(source: InputFile, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    import pyarrow
    from pyarrow import parquet

    number = 0
    with _seekable(source) as file:
        try:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            names = table.schema_arrow.names
            # pandas drops the metadata of a file that it saves again.
            is_own = b"toikake.format" in (table.schema_arrow.metadata or {}) or is_own_table(names)
            parse = _parse_own_row if is_own else _parse_parquet_row
            if "post_stream" not in names:
                find_places(names, kind, columns)
            for batch in table.iter_batches(batch_size=256, use_threads=False):
                size = batch.nbytes // (len(batch) or 1)
                for row in batch.to_pylist():
                    number += 1
                    source.watch.report(number / table.metadata.num_rows, "")
                    yield Raw(number, parse, row, size)
        except RecordError as error:
            raise CallError(f"{source.name}: {error}") from None
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise damaged(source.name, error) from error


def _parse_own_row(row: Fields) -> Fields:
    return restored(_parse_parquet_row(row))


def _parse_parquet_row(row: Fields) -> Fields:
    return {key: _as_json(value) for key, value in row.items()}


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return _parse_parquet_row(value)
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)


@contextmanager
def _seekable(source: InputFile) -> Iterator[IO[bytes]]:
    """Both formats keep their table of contents at the end."""
    if source.seekable_file:
        with source.seekable_file.open("rb") as file:
            yield file
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy
