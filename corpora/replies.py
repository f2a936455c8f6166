"""The replies in a record's cells or keys."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from toikake.core.records import Fields
from toikake.corpora.details import known, same_person, with_details
from toikake.corpora.headings import bare, is_one_of, names_of

_JIRA_COMMENT = re.compile(r"(\d[^;\n]{4,20}\d:\d\d[^;\n]{0,12});([^;\n]*);(.*)", re.DOTALL)


def replies_under(keys: Sequence[str], record: Fields) -> list[Any]:
    answers = [key for key in keys if not is_one_of(key, "comments")]
    comments = [key for key in keys if key not in answers]
    return [reply for key in answers for reply in replies_in(key, record.get(key))] or [
        reply for key in comments for reply in _comments(key, record, lone=len(comments) == 1)
    ]


def replies_in(key: str, value: Any) -> list[Any]:
    if isinstance(value, str) and value.startswith(('[{"', '["', "[]")):
        with suppress(ValueError, RecursionError):  # a list, written into a cell as JSON
            value = json.loads(value)
    if isinstance(value, str) and not (value.isdecimal() and bare(key).endswith("s")):  # a count
        best = {"accepted": True} if bare(key) in names_of("best") else {}
        return [{"text": value, **best}] if value.strip() else []
    if isinstance(value, list):
        # Under another name, a list of something else is just a key that passes through.
        named = map(named_reply, value)
        return [r for r in named if isinstance(r, str) or (isinstance(r, dict) and "text" in r)]
    return []


def named_reply(reply: Any) -> Any:
    """A reply with `text`, and `accepted` and the rest, where they go by other names."""
    if not isinstance(reply, dict):
        return reply
    if "text" not in reply:
        own = {bare(key): value for key, value in reply.items()}
        for field, fits in (("text", str), ("accepted", bool)):
            found = [own[name] for name in names_of(field) if isinstance(own.get(name), fits)]
            reply = {field: found[0], **reply} if found else reply
    return with_details(reply)


def _comments(key: str, record: Fields, lone: bool) -> list[Any]:
    value = record.get(key)
    if isinstance(value, str) and (jira := _JIRA_COMMENT.match(value)):
        created, author, text = jira.groups()
        asker = [cell for name, cell in record.items() if bare(name) in names_of("reporter")]
        by_asker = author in asker or same_person(author, any(asker))
        return [{"text": text, **known(created=created, by_asker=by_asker)}]
    replies = replies_in(key, value)
    is_remark = lone and replies == [{"text": value}]  # one column of them is the keeper's notes
    return [] if is_remark else replies
