"""Packing encoded results into a Parquet file."""

import io
from collections.abc import Mapping
from typing import IO, Any

import pyarrow
from pyarrow import json, parquet

from toikake.corpora.shapes import EXTRA, Column, Shape

FORMAT_VERSION = "1"
_ROW_GROUP_BYTES = 16 << 20
_TYPES = {
    str: pyarrow.string(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
}


def write_parquet(lines: IO[bytes], shape: Shape, file: IO[bytes]) -> None:
    fields = _arrow_type({**shape.columns, EXTRA: str})
    schema = pyarrow.schema(fields, metadata={"toikake.format": FORMAT_VERSION})
    parsing = json.ParseOptions(explicit_schema=schema)
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := b"".join(lines.readlines(_ROW_GROUP_BYTES)):
            reading = json.ReadOptions(use_threads=False, block_size=len(group) + 1)
            writer.write_table(json.read_json(io.BytesIO(group), reading, parsing))


def _arrow_type(column: Column) -> Any:
    if isinstance(column, list):
        return pyarrow.list_(_arrow_type(column[0]))
    if isinstance(column, Mapping):
        return pyarrow.struct({name: _arrow_type(inner) for name, inner in column.items()})
    return _TYPES[column]
