"""What a site knows of a post or reply besides its text, in the same types for every format."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

POST_DETAILS = ("votes", "views", "created", "url", "duplicate_of")
REPLY_DETAILS = ("votes", "created", "url", "by_asker")

_COUNT = re.compile(r"\s*([+-]?(?:\d{1,18}|\d{1,3}(?:,\d{3}){1,5}))(?:\.0)?\s*")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?")
# Only forms that cannot be misread: 01/02/2024 is none.
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?: +(\d\d?):(\d\d)(?::(\d\d))?)?", re.ASCII
)
_JIRA_TIMES = ("%d/%b/%y %I:%M %p", "%d/%b/%y %H:%M", "%d/%b/%Y %I:%M %p", "%d/%b/%Y %H:%M")
_UNIX_TIMES = (3e8, 1e10)  # seconds; smaller numbers are as likely dates like 20240102


def typed_details(record: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    """Those of `keys` whose values can be understood. Any other value is only the user's own."""
    return {
        key: typed
        for key in keys
        if (value := record.get(key)) is not None and (typed := _TYPED[key](value)) is not None
    }


def _count(value: object) -> int | None:
    if type(value) is int:
        return value
    match = _COUNT.fullmatch(str(value))
    return int(match[1].replace(",", "")) if match else None


def _time(value: object) -> str | None:
    text = str(value).strip()
    if _ISO.fullmatch(iso := text.replace(" ", "T", 1)):
        return iso
    with suppress(ValueError):
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, minute, second = map(int, match.groups("0"))
            moment = datetime(year, month, day, hour, minute, second)
            return (moment if match[4] else moment.date()).isoformat()
        if _UNIX_TIMES[0] < float(text) < _UNIX_TIMES[1]:
            return datetime.fromtimestamp(float(text), UTC).isoformat()
    for form in _JIRA_TIMES if "/" in text else ():
        with suppress(ValueError):
            return datetime.strptime(text, form).isoformat()
    return None


def _ids(value: object) -> tuple[str | int, ...] | None:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(item for item in items if isinstance(item, str | int) and item != "") or None


_TYPED: dict[str, Callable[[object], Any]] = {
    "votes": _count,
    "views": _count,
    "created": _time,
    "url": lambda value: value.strip() or None if isinstance(value, str) else None,
    "by_asker": lambda value: value if isinstance(value, bool) else None,
    "duplicate_of": _ids,
}
