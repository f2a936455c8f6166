"""Parquet files."""

import datetime
import math
from collections.abc import Iterator, Mapping
from typing import Any

from toikake.core.errors import CallError, RecordError
from toikake.core.records import Fields, Kind, Raw
from toikake.corpora.fields import find_places
from toikake.corpora.formats.own_tables import is_own_table, restored
from toikake.corpora.sources import InputFile, damaged, seekable


def read_parquet(source: InputFile, kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    import pyarrow
    from pyarrow import parquet

    number = 0
    with seekable(source) as file:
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
