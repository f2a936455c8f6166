"""Finding a kind's fields among a file's own headings or keys."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from toikake.core.errors import CallError, RecordError
from toikake.core.merging import ORIGINAL
from toikake.core.records import POSTS, Fields, Kind, Raw
from toikake.corpora.details import is_gone, with_details
from toikake.corpora.headings import bare, is_one_of, names_of
from toikake.corpora.replies import named_reply, replies_under

REPLIES = Kind("reply", ("post", "text"), ("id", "accepted"))
_SIDES = ("reference", "input")

Places = dict[str, tuple[str, ...]]  # a field's keys in the file; only `replies` has several


def kind_fields(kind: Kind) -> tuple[str, ...]:
    own = (*kind.required, *kind.optional)
    return tuple(dict.fromkeys((*own, *(kind_fields(kind.otherwise) if kind.otherwise else ()))))


def check_columns(kind: Kind, columns: Mapping[str, str]) -> None:
    if unknown := [field for field in columns if field not in kind_fields(kind)]:
        raise CallError(
            f"the column map names `{unknown[0]}`, which is no field here; "
            f"write FIELD=COLUMN, where FIELD is one of {', '.join(kind_fields(kind))}"
        )


def find_places(keys: Sequence[str], kind: Kind, columns: Mapping[str, str]) -> Places:
    """Where each field is. Raises RecordError unless the kind's needs are met."""
    return _find_places(tuple(keys), kind, tuple(columns.items()))


def with_names(raws: Iterable[Raw], kind: Kind, columns: Mapping[str, str]) -> Iterator[Raw]:
    """For records that bring their own keys: once parsed, each has the kind's fields too."""
    parse = partial(_parse_and_name, kind, columns)
    return (Raw(raw.line, parse, (raw.parse, raw.content), raw.size) for raw in raws)


def _parse_and_name(
    kind: Kind, columns: Mapping[str, str], inner: tuple[Callable[[Any], Fields], Any]
) -> Fields:
    parse, content = inner
    record = parse(content)
    if kind == POSTS and record.keys() <= {"id", "topic", "replies"}:
        return {"body": "", **record}  # an empty post
    if kind.required[:2] == _SIDES and not columns and not any(map(record.get, _SIDES)):
        match record:
            case {"a": {"text": reference}, "b": {"text": other}}:  # as `duplicates` writes a pair
                record = record | {"reference": reference, "input": other}
    # `"subject": 7` is just a key that passes through, and no title.
    keys = [
        key
        for key, value in record.items()
        if isinstance(value, str | None) or key in columns.values() or _may_be_other(key, kind)
    ]
    return name_fields(record, find_places(keys, kind, columns), keep=True)


@lru_cache(maxsize=1024)
def _may_be_other(key: str, kind: Kind) -> bool:
    """Whether a key is a field even if its value is not text."""
    fields = ("id", "replies", "comments", "post", "accepted")
    return bare(key) in (*kind_fields(kind), *(name for one in fields for name in names_of(one)))


@lru_cache(maxsize=64)
def _find_places(keys: tuple[str, ...], kind: Kind, columns: tuple[tuple[str, str], ...]) -> Places:
    named = {*map(bare, keys), *dict(columns)}
    while kind.otherwise and (kind.required[-1] not in named or "replies" in named):
        kind = kind.otherwise
    fields = (*kind.required, *kind.optional)
    places: Places = {
        field: (key,) for field, column in columns if (key := _named(column, keys)) is not None
    }
    free = {bare(key): key for key in reversed(keys) if (key,) not in places.values()}
    wanted = [field for field in fields if field not in dict(columns)]
    for field in wanted:  # a field's own name comes before any other field's claim on it
        if field != "replies" and (own := free.pop(bare(field), None)):
            places[field] = (field if field in keys else own,)
    for field in wanted:
        if field not in places and (claimed := _claim(field, free, keys)):
            places[field] = claimed
    if "title" in wanted and "title" not in places:
        # `question` beside `details`, or an issue tracker's `summary` beside `description`
        is_issue = is_one_of(places.get("body", ("",))[0], "description")
        claimed = _claim("asking", free, keys)
        if is_issue and not claimed:
            claimed = _claim("summary", free, keys)
        if claimed:
            places["title"] = claimed
    _check_needs(places, keys, kind)
    return {field: places[field] for field in ("id", *fields) if field in places}


def _claim(field: str, free: dict[str, str], keys: Sequence[str]) -> tuple[str, ...]:
    """Take the best of a field's names out of `free`; for replies all, as Answer 1, Answer 2."""
    if field == "replies":
        unclaimed = [key for key in keys if bare(key) in free]
        return tuple(k for k in unclaimed if is_one_of(k, "replies") or is_one_of(k, "comments"))
    return tuple(map(free.pop, [name for name in names_of(field) if name in free][:1]))


def _check_needs(places: Places, keys: Sequence[str], kind: Kind) -> None:
    missing = [field for field in kind.required if field not in places]
    if (
        not kind.required
        and "body" in kind.optional
        and "title" not in places
        and "body" not in places
    ):
        missing = ["title` or `body"]
    if missing:
        shown = ", ".join(key[:20] for key in keys[:12]) or "none"
        option = "--reply-columns" if kind == REPLIES else "--columns"
        raise RecordError(
            f"no `{missing[0]}` among its fields ({shown}); "
            f"name a column so, or where the command has it, give {option} "
            f"{missing[0].rpartition('`')[2]}=NAME"
        )


def _named(column: str, keys: Sequence[str]) -> str | None:
    if column.isdecimal() and 0 < int(column) <= len(keys):
        return keys[int(column) - 1]
    if column in keys:
        return column
    return next((key for key in keys if bare(key) == bare(column)), None)


def name_fields(record: Fields, places: Places, keep: bool) -> Fields:
    """The record with each field under its own name. With `keep`, other names stay as well."""
    fields = {field: record.get(keys[0]) for field, keys in places.items()}
    used = {key for f, keys in places.items() for key in keys if not keep or bare(key) == f}
    if keys := places.get("replies"):
        own = record["replies"] if keep and "replies" in keys else None
        if isinstance(own, list):
            fields["replies"] = list(map(named_reply, own))
        elif isinstance(own, dict):
            raise RecordError('`replies` must be a list, such as [{"text": "…"}]')
        else:
            fields["replies"] = replies_under(keys, record)
        comments = {key for key in keys if is_one_of(key, "comments")}
        used -= comments  # they hold more than the replies take from them
        if not fields["replies"] and len(comments) == len(keys):
            del fields["replies"]
    for field, keys in places.items():  # as when a column map takes `id` from elsewhere
        is_displaced = field not in keys and field in record and field not in used
        if is_displaced or (field == "replies" and type(record.get(field)) is int):
            record = record | {ORIGINAL + field: record[field]}
    if keep and all(field in places[field] for field in fields):
        named = record | fields  # in the user's order
    else:
        named = fields | {k: v for k, v in record.items() if k not in used and k not in fields}
    for key in ("id", "post"):  # a column of numbers with a gap is saved as floats
        if key in places and isinstance(number := named[key], float) and number.is_integer():
            named[key] = int(number)
    if places.get("body") == ("selftext",) and is_gone(named["body"]):
        named["body"] = ""
    return with_details(named) if places.keys() & {"title", "body", "post"} else named
