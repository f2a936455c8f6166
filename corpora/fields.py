"""Finding a kind's fields among a file's own headings or keys."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from toikake.core.errors import CallError, RecordError
from toikake.core.records import POSTS, Fields, Kind, Raw

# Ordinary names for each field, best first, as `_plain` spells them.
_QUESTION = "question questiontext 質問 質問文 質問内容 questions query"
_TITLE = "title questiontitle subject タイトル 件名 題名 質問タイトル 表題"
_BODY = (
    "body questionbody 本文 質問本文 text content questioncontent 内容 selftext details detail "
    "description message post 詳細 テキスト 投稿 投稿内容 お問い合わせ内容 問い合わせ内容"
)
_REPLY = "answer reply answertext 回答 回答文 回答本文 回答内容 返信"
_BEST = "bestanswer acceptedanswer ベストアンサー"
_NAMES = {
    "id": "id questionid postid qid 質問id 質問番号 answerid replyid 回答id 回答番号 番号 no",
    "title": _TITLE,
    "body": f"{_BODY} {_QUESTION}",
    "topic": "topic category categorypath カテゴリ カテゴリー トピック 分類",
    "replies": f"replies answers {_BEST} {_REPLY}",
    "question": f"{_QUESTION} text {_TITLE} {_BODY}",
    "reference": "reference question1 質問1 参照 a",
    "input": "input question2 質問2 入力 b",
    "relation": "relation relationtype label isduplicate duplicate class gold 関係 ラベル 重複",
    # of a table of replies
    "post": "post postid questionid parentid qid 質問id 質問番号",
    "text": f"text {_REPLY} body 本文 content 内容",
    "accepted": f"accepted isaccepted best isbest {_BEST} ベストアンサーフラグ",
}
REPLIES = Kind("reply", ("post", "text"), ("id", "accepted"))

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
    return with_own_names(parse(content), kind, columns)


def with_own_names(record: Fields, kind: Kind, columns: Mapping[str, str]) -> Fields:
    """A record that brings its keys, with the kind's fields added where they go by other names."""
    if kind == POSTS and record.keys() <= {"id", "topic", "replies"}:
        return {"body": "", **record}  # an empty post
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
    others = (name for field in ("id", "replies", "post", "accepted") for name in _names(field))
    return _plain(key) in (*kind_fields(kind), *others)


@lru_cache(maxsize=64)
def _find_places(keys: tuple[str, ...], kind: Kind, columns: tuple[tuple[str, str], ...]) -> Places:
    named = {*map(_plain, keys), *dict(columns)}
    while kind.otherwise and (kind.required[-1] not in named or "replies" in named):
        kind = kind.otherwise
    fields = (*kind.required, *kind.optional)
    places: Places = {
        field: (key,) for field, column in columns if (key := _named(column, keys)) is not None
    }
    free = {_plain(key): key for key in reversed(keys) if (key,) not in places.values()}
    wanted = [field for field in fields if field not in dict(columns)]
    for field in wanted:  # a field's own name comes before any other field's claim on it
        if own := free.pop(_plain(field), None):
            places[field] = (field if field in keys else own,)
    for field in wanted:
        if field not in places and (claimed := _claim(field, free)):
            places[field] = claimed
    asking = [free[name] for name in _QUESTION.split() if name in free]
    if asking and "title" in wanted and "title" not in places:
        places["title"] = (asking[0],)  # `question` beside `details`
    _check_needs(places, keys, kind)
    return {field: places[field] for field in ("id", *fields) if field in places}


def _claim(field: str, free: dict[str, str]) -> tuple[str, ...]:
    """Take the best of a field's names out of `free`; for replies all, as Answer 1, Answer 2."""
    if field == "replies":
        names = [name for name in reversed(free) if name.rstrip("0123456789") in _names(field)]
    else:
        names = [name for name in _names(field) if name in free][:1]
    return tuple(map(free.pop, names))


def _names(field: str) -> list[str]:
    return _NAMES.get(field, field).split()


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
    return next((key for key in keys if _plain(key) == _plain(column)), None)


@lru_cache(maxsize=1024)
def _plain(heading: str) -> str:
    return re.sub(r'[\s"_.:*\ufeff\u200b-]', "", unicodedata.normalize("NFKC", heading).casefold())


def name_fields(record: Fields, places: Places, keep: bool) -> Fields:
    """The record with each field under its own name. With `keep`, other names stay as well."""
    if all(keys == (field,) for field, keys in places.items()) and keep:
        return record
    fields = {field: record.get(keys[0]) for field, keys in places.items()}
    if "replies" in places and not (keep and places["replies"] == ("replies",)):
        fields["replies"] = [
            r for key in places["replies"] for r in replies_in(key, record.get(key))
        ]
    used = {key for f, keys in places.items() for key in keys if not keep or _plain(key) == f}
    return fields | {k: v for k, v in record.items() if k not in used and k not in fields}


def replies_in(key: str, value: Any) -> list[Any]:
    if isinstance(value, str) and value.startswith(('[{"', '["', "[]")):
        with suppress(ValueError, RecursionError):  # a list, written into a cell as JSON
            value = json.loads(value)
    if isinstance(value, str) and not (value.isdecimal() and _plain(key).endswith("s")):  # a count
        best = {"accepted": True} if _plain(key) in _BEST.split() else {}
        return [{"text": value, **best}] if value.strip() else []
    if isinstance(value, list):
        # Under another name, a list of something else is just a key that passes through.
        return [r for r in value if isinstance(r, str) or (isinstance(r, dict) and "text" in r)]
    return []
