"""The columns that a command's results have in Parquet and CSV."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

OutputFormat = Literal["jsonl", "csv", "tsv", "parquet"]
# str, int, float or bool; [Column] for a list; {name: Column} for a record. Any may be null.
Column: TypeAlias = "type | list[Column] | Mapping[str, Column]"
EXTRA = "extra"
INDEX = "index"  # in CSV, the place of a row's segment or match in its list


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


def conform(column: Column, value: Any) -> tuple[Any, Any]:
    """The value as the column holds it, and what of it has no place there, or None."""
    if value is None:
        return None, None
    if isinstance(column, type):
        if column is str and isinstance(value, int | float):  # as ids are in some dumps
            return str(value), None
        fits = isinstance(value, column) or (column is float and type(value) is int)
        return (value, None) if fits else (None, value)
    if isinstance(column, list):
        if not isinstance(value, list | tuple):
            return None, value
        pairs = [conform(column[0], item) for item in value]
        rests = [rest for _, rest in pairs]
        return [item for item, _ in pairs], rests if any(r is not None for r in rests) else None
    if not isinstance(value, dict):
        return None, value
    record, others = {}, {key: other for key, other in value.items() if key not in column}
    for name, inner in column.items():
        record[name], rest = conform(inner, value.get(name))
        if rest is not None:
            others[name] = rest
    return record, others or None
