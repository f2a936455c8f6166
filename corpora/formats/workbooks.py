"""Excel workbooks."""

import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache
from typing import IO, Any

from toikake.core.errors import CallError, InputError
from toikake.core.records import Kind, Raw
from toikake.corpora.formats.delimited import Row
from toikake.corpora.formats.tables import Uncomputed, read_rows
from toikake.corpora.sources import SAMPLE, InputFile, damaged, seekable

MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; its texts are held in memory
_MOST_PADDING = 256  # rows get the sheet's width, so a note beside the table is just a column
_EXCEL_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # a control character, as in a pasted line break
# Strict Open XML differs in its namespaces, and openpyxl knows only the usual ones.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(?=main|relationships)")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


def read_workbook(source: InputFile, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    """Every visible sheet that has the headings."""
    faults: list[CallError] = []
    found, name = False, source.name
    with ExitStack() as stack:
        file = stack.enter_context(seekable(source))
        try:
            if _is_strict(archive := _open_archive(file, name)):
                file = stack.enter_context(tempfile.TemporaryFile())
                _save_as_usual(archive, file)
            book, formulas = _load(file, values=True), cache(lambda: _load(file, values=False))
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                if len(book.worksheets) > 1:
                    source.name = f"{name}[{sheet.title}]"
                try:
                    rows = _sheet_rows(sheet, formulas, source)
                    for raw in read_rows(rows, kind, columns, source):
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
    source.watch.left_out["hidden sheets"] += len(book.worksheets) - len(visible)


def _open_archive(file: IO[bytes], name: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if not any(member.startswith("xl/") for member in archive.namelist()):
        raise InputError(f"{name}: a zip archive, but not an Excel workbook; unpack it first")
    if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name}: unpacks past the limit of {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV"
        )
    return archive


def _is_strict(archive: zipfile.ZipFile) -> bool:
    main = "xl/workbook.xml"
    return main in archive.namelist() and bool(_STRICT.search(archive.read(main)))


def _save_as_usual(strict: zipfile.ZipFile, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as usual:
        for name in strict.namelist():
            with strict.open(name) as old, usual.open(name, "w") as new:
                new.write(_STRICT.sub(_USUAL, old.read(SAMPLE)))
                shutil.copyfileobj(old, new)


def _load(file: IO[bytes], values: bool) -> Any:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
    return openpyxl.load_workbook(file, read_only=True, data_only=values)


def _sheet_rows(sheet: Any, formulas: Callable[[], Any], source: InputFile) -> Iterator[Row]:
    stated, width = sheet.max_row, min(sheet.max_column or 0, _MOST_PADDING)
    # openpyxl gives values or formulas, so the formulas are a second reading, begun when needed.
    written = cache(lambda: _numbered_rows(formulas()[sheet.title]))
    for number, row in _numbered_rows(sheet):
        source.watch.report(number / stated if number <= (stated or 0) else None, "")
        cells = [_cell_text(cell.value) for cell in row]
        # An empty cell has no `column`, and a formula that gave "" has another type.
        blank = [c for c in row if c.value is None and c.data_type == "n" and hasattr(c, "column")]
        if blank:
            own = next(others for its, others in written() if its == number)
            for cell in (own[one.column - 1] for one in blank):
                if cell.data_type == "f":
                    cells[cell.column - 1] = Uncomputed(getattr(cell.value, "text", cell.value))
        yield number, [*cells, *[""] * (width - len(row))] if row else []


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    return enumerate(sheet.iter_rows(), 1)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else _EXCEL_ESCAPE.sub(lambda m: chr(int(m[1], 16)), str(cell))
