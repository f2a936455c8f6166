"""What sites know besides the text, under the same keys whatever a file calls it."""

import re
from functools import lru_cache
from typing import Any

from toikake.core.details import typed_details
from toikake.core.records import Fields
from toikake.corpora.headings import bare, names_of

_DETAILS = ("votes", "views", "created", "url")
_GONE = re.compile(r"\s*\[ ?(?:removed|deleted)(?: by [^\]]{1,200}(?:\].{1,40})?)? ?\]\s*", re.I)


def known(**details: Any) -> Fields:
    """Those that a site gave, each in its type."""
    return typed_details(details, tuple(details))


def with_details(record: Fields) -> Fields:
    """The record's own keys stay as they are."""
    if not (keys := _detail_keys(tuple(record))):
        return record
    return record | known(**{detail: record[key] for detail, key in keys})


def same_person(one: object, other: object) -> bool | None:
    """None where either is unknown, as after an account is deleted."""
    return one == other if one and other else None


def is_gone(text: object) -> bool:
    """Whether this is only what Reddit shows in place of a removed text."""
    return isinstance(text, str) and bool(_GONE.fullmatch(text))


@lru_cache(maxsize=256)
def _detail_keys(keys: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    own = {bare(key): key for key in reversed(keys)}
    return tuple(
        (detail, own[name])
        for detail in _DETAILS
        if detail not in keys
        for name in [name for name in names_of(detail) if name in own][:1]
    )
