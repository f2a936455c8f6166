"""The columns that a command's results have in Parquet and CSV."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

OutputFormat = Literal["jsonl", "csv", "tsv", "parquet"]
# str, int, float or bool; [Column] for a list; {name: Column} for a record. Any may be null.
Column: TypeAlias = "type | list[Column] | Mapping[str, Column]"


@dataclass(frozen=True)
class Shape:
    """Keys that are not among `columns` go into one more column, `extra`, as JSON."""

    columns: Mapping[str, Column]
    rows: str | None = None  # the list whose items each get a row of CSV


POST_COLUMNS: dict[str, Column] = {
    "id": str,
    "title": str,
    "body": str,
    "topic": str,
    "replies": [{"id": str, "text": str, "accepted": bool}],
}
SEGMENT_COLUMNS: dict[str, Column] = {
    "field": str,
    "start": int,
    "end": int,
    "text": str,
    "core": [int],
    "type": str,
    "category": str,
    "score": float,
    "repeats": int,
}
SEGMENTED_POST_COLUMNS: dict[str, Column] = {
    **POST_COLUMNS,
    "lang": str,
    "sentences": [{"field": str, "start": int, "end": int, "tag": str}],
    "segments": [SEGMENT_COLUMNS],
}
