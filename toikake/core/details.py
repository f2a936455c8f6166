"""What a site knows of a post or reply besides its text, in the same types for every format."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

POST_DETAILS = ("votes", "views", "created", "url", "duplicate_of")
REPLY_DETAILS = ("votes", "created", "url", "by_asker")

_GROUPED = re.compile(r"(?!\d+\.000$)[+-]?\d{1,3}(?:[,.\s]\d{3})+")  # 1.000 may be 1
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?")
_DATE = re.compile(
    r"(\d{1,4}|[a-z]{3,9})([-/. 年]+)(\d\d?|[a-z]{3,9})[-/., 月]+(\d{1,4})日?"
    r"(?:,? +(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EXCEL_DAYS = (30_000, 60_000)  # 1982 to 2064, where a cell has lost its format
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
    text = str(value).strip()
    with suppress(ValueError):
        number = float(re.sub(r"[,.\s]", "", text) if _GROUPED.fullmatch(text) else text)
        return int(number) if number.is_integer() else None
    return None


def _time(value: object) -> str | None:
    text = str(value).strip()
    if _ISO.fullmatch(iso := text.replace(" ", "T", 1)):
        return iso
    with suppress(ValueError):
        if match := _DATE.fullmatch(text.lower()):
            hour, minute, second = (int(part or 0) for part in match.group(5, 6, 7))
            if match[8]:
                hour = hour % 12 + (12 if match[8] == "pm" else 0)
            moment = datetime(*_year_month_day(*match.group(1, 2, 3, 4)), hour, minute, second)
            return (moment if match[5] else moment.date()).isoformat()
        number = float(text)
        if _EXCEL_DAYS[0] < number < _EXCEL_DAYS[1]:
            moment = datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
            return (moment.date() if number.is_integer() else moment).isoformat()
        for seconds in (number, number / 1000):
            if _UNIX_TIMES[0] < seconds < _UNIX_TIMES[1]:
                return datetime.fromtimestamp(seconds, UTC).isoformat()
    return None


def _year_month_day(first: str, mark: str, second: str, third: str) -> tuple[int, int, int]:
    """Raises ValueError where the order is in doubt, as in 01/02/2024."""
    if first.isalpha():
        first, second = second, first
    month = _MONTHS.index(second[:3]) + 1 if second.isalpha() else int(second)
    if len(first) == 4:
        return int(first), month, int(third)
    day, year = int(first), int(third)
    if second.isalpha():
        return year if len(third) == 4 else 2000 + year, month, day  # Jira writes 12/Mar/24
    if len(third) == 4 and month > 12:
        return year, day, month
    if len(third) == 4 and (day > 12 or day == month or mark == "."):
        return year, month, day
    raise ValueError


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
