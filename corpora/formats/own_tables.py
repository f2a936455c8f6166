"""Reading back the CSV, TSV and Parquet files that toikake wrote, as the records that they hold."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any

from toikake.core.errors import RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS, Fields, Raw, refused
from toikake.corpora.formats.delimited import Row, is_filled
from toikake.corpora.replies import replies_in
from toikake.corpora.shapes import EXTRA, INDEX
from toikake.corpora.sources import check_decoded
from toikake.corpora.writing import FORMULA

_POST = {"id", "title", "body", "topic"}
# Beside `extra`, the headings that tell each command's table, however it was saved since.
_SIGNS = (
    {*_POST, "replies"},
    {*_POST, INDEX, "core"},
    {"type_scores.how-to"},
    {"scores.equivalent"},
    {"a.text", "b.text"},
    {"head.text"},
    {"rank", "count", "answer.text"},
    {"question_score", "answer_votes"},
    {"question", INDEX, "text", "score"},
    {"question", "context", "answer", "verdict"},
)
_NOT_TEXT = re.compile(
    r"(.*[._])?(start|end|core|repeats|segment|reply|score|relevance|found|entailment|usefulness|shortened)"
    r"|rank|count|under|group|(answer[._])?(votes|accepted)"
    r"|(.*_)?scores\..*"
)
_NULL_IF_EMPTY = ("id", "topic", "type", "category")
# `answer` has one schema for posts and for questions with a context; a record fills one half.
_OF_POSTS = ("title", "body", "topic", "replies", "lang", "sentences", "segments")
_OF_PASSAGES = ("question", "context", "answer")


def is_own_table(headings: Sequence[str]) -> bool:
    names = set(headings) - {EXTRA}
    return EXTRA in headings and (names == _POST or any(sign <= names for sign in _SIGNS))


def unguarded(rows: Iterable[Row]) -> Iterator[Row]:
    """Without the apostrophes that keep a spreadsheet from running cells."""
    for line, cells in rows:
        if isinstance(cells, list):
            cells = [c[1:] if c.startswith("'") and FORMULA.match(c) else c for c in cells]
        yield line, cells


def read_own_rows(headings: list[str], rows: Iterable[Row]) -> Iterator[Raw]:
    """The rows of one record, one for each segment or match, are put together again."""
    parse = partial(_parse_rows, headings)
    at = headings.index(INDEX) if INDEX in headings else 0
    first_line, size = 0, 0
    group: list[list[str]] = []
    for line, cells in rows:
        if not is_filled(cells):
            continue
        is_later_row = at and len(cells) > at and cells[at] not in ("", "0")
        goes_on = is_later_row and group and cells[:at] == group[0][:at]
        if group and not (goes_on and size <= MAX_RECORD_CHARACTERS):
            yield Raw(first_line, parse, group, size)
            group = []
        if isinstance(cells, str):
            yield refused(line, cells)
            continue
        if not group:
            first_line, size = line, 0
        group.append(cells)
        size += sum(map(len, cells))
    if group:
        yield Raw(first_line, parse, group, size)


def restored(row: Fields) -> Fields:
    """A record as it was before it was fitted to its columns."""
    record = dict(row)
    if rest := record.pop(EXTRA, None):
        others = None
        with suppress(ValueError, RecursionError):
            others = json.loads(rest)
        record = _merged(record, others if isinstance(others, dict) else {EXTRA: rest})
    if "body" in record:
        is_passage = record.get("question") and not (record.get("title") or record["body"])
        for key in _OF_POSTS if is_passage else ("topic", "replies", "sentences", *_OF_PASSAGES):
            if not record.get(key):
                record.pop(key, None)
    if isinstance(record.get("replies"), list):
        record["replies"] = [
            {k: v for k, v in reply.items() if v is not None} if isinstance(reply, dict) else reply
            for reply in record["replies"]
        ]
    return record


def _merged(value: Any, rest: Any) -> Any:
    if isinstance(value, dict) and isinstance(rest, dict):
        return value | {key: _merged(value.get(key), inner) for key, inner in rest.items()}
    if isinstance(value, list) and isinstance(rest, list):  # rows may have been deleted since
        return list(map(_merged, value, rest)) if len(value) == len(rest) else value
    return value if rest is None else rest


def _parse_rows(headings: list[str], rows: list[list[str]]) -> Fields:
    for cells in rows:
        check_decoded("".join(cells))
        if is_filled(cells[len(headings) :]):
            raise RecordError(f"{len(cells)} cells where the table has {len(headings)} columns")
    named = [dict(zip_longest(headings, cells[: len(headings)], fillvalue="")) for cells in rows]
    own: list[str] = []  # the columns of a segment or match
    if INDEX in headings:
        end = headings.index(EXTRA)
        own = [name for name in headings[headings.index(INDEX) : end] if name != "replies"]
    record = _nested({name: cell for name, cell in named[0].items() if name not in own})
    if "replies" in record:
        record["replies"] = replies_in("replies", record["replies"])
    if own:
        key = "segments" if "core" in own else "members" if "head" in record else "matches"
        record[key] = [
            _nested({name.removeprefix(f"{key}."): row[name] for name in own[1:]})
            for row in named
            if row[INDEX]
        ]
    return restored(record)


def _nested(cells: dict[str, str]) -> Fields:
    """`answer.text` goes under `answer`, which is null if all of its cells are empty."""
    record: Fields = {}
    for name, cell in cells.items():
        *path, key = name.split(".")
        inner = record
        for depth, step in enumerate(path, 1):
            prefix = ".".join(path[:depth]) + "."
            if step not in inner:
                filled = any(other for its, other in cells.items() if its.startswith(prefix))
                inner[step] = {} if filled else None
            inner = inner[step] if isinstance(inner[step], dict) else {}
        inner[key] = _value(name, cell)
    return record


def _value(name: str, cell: str) -> Any:
    if _NOT_TEXT.fullmatch(name):
        with suppress(ValueError, RecursionError):
            return json.loads(cell.lower() or "null")
    return None if not cell and name.rpartition(".")[2] in _NULL_IF_EMPTY else cell
