"""JSON Lines, and JSON: an array, or objects one after another, without reading it whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from toikake.core.errors import InputError, RecordError
from toikake.core.records import MAX_NESTING, MAX_RECORD_CHARACTERS, TOO_LONG, Fields, Raw, refused
from toikake.corpora.formats.github import issues_in
from toikake.corpora.sources import BLOCK, InputFile, bounded_lines, check_decoded

# pandas and Python write a missing value as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None, strict=False)
_TOO_DEEP = f"nested past the limit of {MAX_NESTING} levels"
# A list of records may stand under one of these keys, as an API gives it.
_LISTS = ("posts", "questions", "items", "data", "records", "results", "rows", "children")
LIST_KEY = rf'"(?:{"|".join(_LISTS)})"\s*:\s*\['
_WRAPPER = re.compile(r"\{[^\[\]{}]*?" + LIST_KEY)
_PAGE = re.compile(r'\{\s*"data"\s*:\s*\{\s*"(?:repository|search)"')  # of GitHub's GraphQL
_BETWEEN = re.compile(r"[\s,\ufeff]*")
# Up to the next bracket that is outside a string.
_TO_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])', re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,"\[\]{}]++(?=[\s,"\[\]{}])', re.DOTALL)


def read_json_lines(source: InputFile) -> Iterator[Raw]:
    for number, line in enumerate(bounded_lines(source.text(source.unicode_encoding())), 1):
        if line is None:
            yield refused(number, TOO_LONG)
        elif line := line.strip(" \t\r\n\ufeff\x1a"):
            raw = Raw(number, parse_json, line, len(line))
            yield from _unwrapped(raw) if _PAGE.match(line) else [raw]


def parse_json(text: str) -> Fields:
    check_decoded(text)
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise RecordError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise RecordError(
            f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1}); "
            "fix or remove it"
        ) from None
    except ValueError:
        raise RecordError("holds a number of thousands of digits; put it in quotes") from None
    if not isinstance(value, dict):
        raise RecordError('not a JSON object; write it like {"body": "…"}')
    if text.count("[") + text.count("{") > MAX_NESTING and _depth(value) > MAX_NESTING:
        raise RecordError(_TOO_DEEP)
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [inner for inner in level if isinstance(inner, dict | list)]:
        depth += 1
        level = [x for inner in level for x in (inner.values() if type(inner) is dict else inner)]
    return depth


def read_json(source: InputFile) -> Iterator[Raw]:
    values = _Values(source)
    while mark := values.next_mark():
        if mark == "[":
            values.advance(1)
            for raw in values.items():  # `gh api --slurp` gives an array of pages
                yield from _unwrapped(raw) if _PAGE.match(raw.content) else [raw]
        elif values.size() is None and values.skip(_WRAPPER):  # too long to hold
            yield from values.items()
            values.take(depth=1)  # what follows the list, such as a count of pages
        else:
            yield from _unwrapped(values.take())


def _unwrapped(raw: Raw) -> Iterator[Raw]:
    """The records of {"total": 2, "items": [...]} or of a Reddit listing, or else itself."""
    try:
        value = raw.parse(raw.content)
    except RecordError:
        value = {}
    if value.get("kind") == "Listing" and isinstance(value.get("data"), dict):
        value = value["data"]
    lists = [value[key] for key in _LISTS if isinstance(value.get(key), list)]
    own = ("body", "question", "reference") + (() if "posts" in value else ("title",))
    is_record = any(key in value for key in own)
    records = issues_in(value)
    if not is_record and len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        records = lists[0]
    if records is None:
        yield raw
    for text in map(json.dumps, records or ()):
        yield Raw(raw.line, parse_json, text, len(text))


class _Values:
    """Cuts values out of a stream by their brackets alone, so that a bad one spoils no other."""

    def __init__(self, source: InputFile) -> None:
        self._name = source.name
        self._text = source.text(source.unicode_encoding())
        self._buffer, self._at, self._line = "", 0, 1

    def next_mark(self) -> str:
        """The first character of the next value or closing bracket; empty at the end."""
        while True:
            self.skip(_BETWEEN)
            if len(self._buffer) - self._at > 200 or not self._read_more():
                self.skip(_BETWEEN)
                return self._buffer[self._at : self._at + 1]

    def skip(self, pattern: re.Pattern[str]) -> bool:
        match = pattern.match(self._buffer, self._at)
        self.advance(match.end() - self._at if match else 0)
        return bool(match)

    def advance(self, characters: int) -> None:
        self._line += self._buffer.count("\n", self._at, self._at + characters)
        self._at += characters

    def items(self, nested: bool = False) -> Iterator[Raw]:
        """The rest of an array."""
        while (mark := self.next_mark()) != "]":
            if mark == "[" and not nested:  # a page of records
                self.advance(1)
                yield from self.items(nested=True)
            else:
                yield self.take()
        self.advance(1)

    def take(self, depth: int = 0) -> Raw:
        if (size := self.size(depth)) is None:
            raise InputError(
                f"{self._name}:{self._line}: a JSON value {TOO_LONG}; "
                "write one record on each line, as `jq -c` does"
            )
        raw = Raw(self._line, parse_json, self._buffer[self._at : self._at + size], size)
        self.advance(size)
        return raw

    def size(self, depth: int = 0) -> int | None:
        """Of the next value, or of the rest of one that is `depth` deep. None past the limit."""
        size = 0
        pattern = _TO_BRACKET if depth or self.next_mark() in "[{]}" else _SCALAR
        while (not size or depth > 0) and size <= MAX_RECORD_CHARACTERS:
            if match := pattern.match(self._buffer, self._at + size):
                size = match.end() - self._at
                depth += 1 if match[0][-1] in "[{" else -1
            elif len(self._buffer) - self._at > MAX_RECORD_CHARACTERS:
                return None
            elif not self._read_more():
                raise InputError(
                    f"{self._name}:{self._line}: the JSON is truncated, or a quote or bracket "
                    "from here on is never closed; fix it, or fetch it again"
                )
        return size if size <= MAX_RECORD_CHARACTERS else None

    def _read_more(self) -> bool:
        more = self._text.read(max(BLOCK, len(self._buffer) - self._at))
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
