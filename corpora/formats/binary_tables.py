"""Excel workbooks and Parquet files."""

import datetime
import math
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from corpora.errors import InputError, RecordError
from corpora.fields import find_places
from corpora.formats.delimited import Row
from corpora.formats.tables import read_rows
from corpora.records import Fields, Kind, Raw
from corpora.sources import Source, damaged

MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; a sheet is held in memory


def read_workbook(source: Source, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    """Every visible sheet that has the headings."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    faults: list[InputError] = []
    found = False
    with _seekable(source) as file:
        try:
            _check_workbook(file, source.name)
            book = CalamineWorkbook.from_filelike(file)
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    rows = _sheet_rows(book.get_sheet_by_name(about.name), source)
                    try:
                        for raw in read_rows(rows, kind, columns, source.name):
                            found = True
                            yield raw
                    except InputError as error:
                        faults.append(error)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise damaged(source.name, error) from error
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
    file.seek(0)


def _sheet_rows(sheet: Any, source: Source) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # rows come from the first, but columns from the first used
    for number, row in enumerate(sheet.iter_rows(), 1):
        source.watch.report(number / (sheet.end[0] + 1), "")
        yield number, margin + [_cell_text(cell) for cell in row]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def read_parquet(source: Source, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    import pyarrow
    from pyarrow import parquet

    number = 0
    with _seekable(source) as file:
        try:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            if "post_stream" not in (names := table.schema_arrow.names):
                find_places(names, kind, columns)
            for batch in table.iter_batches(batch_size=256, use_threads=False):
                size = batch.nbytes // (len(batch) or 1)
                for row in batch.to_pylist():
                    number += 1
                    source.watch.report(number / table.metadata.num_rows, "")
                    yield Raw(number, _parse_parquet_row, row, size)
        except RecordError as error:
            raise InputError(f"{source.name}: {error}") from None
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise damaged(source.name, error) from error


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
def _seekable(source: Source) -> Iterator[IO[bytes]]:
    """Both formats keep their table of contents at the end."""
    if source.seekable_file:
        with source.seekable_file.open("rb") as file:
            yield file
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy
