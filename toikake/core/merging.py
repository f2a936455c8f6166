"""Adding a command's results to a user's record, without overwriting what the user had."""

from collections.abc import Mapping
from typing import Any

ORIGINAL = "original_"
# Results that no user's key is likely to resemble, each with keys that it or its items have.
_TELLING = {
    "segments": {"field", "core", "score"},
    "sentences": {"field", "tag"},
    "type_scores": {"how-to"},
    "scores": {"equivalent"},
    "matches": {"text", "score"},
    "answer": {"start", "end", "score"},
}


def add_results(record: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    """A new record with both. A user's `type` that a result would overwrite is `original_type`.

    Give all of a command's keys in one call: they tell its earlier results, which are replaced.
    """
    clashing = [key for key in results if key in record]
    if not clashing or any(_is_result(key, record[key]) for key in clashing):
        return {**record, **results}
    renamed = {}
    for key in clashing:
        if record[key] is not None or key not in _TELLING:
            renamed[key] = ORIGINAL + key
            while renamed[key] in record:
                renamed[key] = ORIGINAL + renamed[key]
    kept = {renamed.get(key, key): value for key, value in record.items()}
    return {**kept, **results}


def _is_result(key: str, value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return key in _TELLING and all(
        isinstance(item, Mapping) and _TELLING[key] <= item.keys() for item in items
    )
