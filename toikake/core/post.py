"""The post: the one record that flows through toikake."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from toikake.core.details import POST_DETAILS, REPLY_DETAILS, typed_details
from toikake.core.errors import RecordError
from toikake.core.records import Numbered

MAX_POST_CHARACTERS = 200_000  # of title and body together; Stack Exchange allows 30,000

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    id: str | int | None = None
    accepted: bool | None = None
    votes: int | None = None
    created: str | None = None  # ISO 8601
    url: str | None = None
    by_asker: bool | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """Where posts come from. An id only tells apart the posts of one source."""

    name: str = ""  # as results show it
    key: str = ""  # the same, however its path is typed


class Sourced(dict[str, Any]):
    """A record that knows its source, without a key that would pass through to the output."""

    source: Source = Source()

    def copy(self) -> "Sourced":
        return sourced(self, self.source)

    def __or__(self, other: Any) -> "Sourced":  # type: ignore[override]
        return sourced({**self, **other}, self.source)


def sourced(fields: Mapping[str, Any], source: Source) -> Sourced:
    record = Sourced(fields)
    record.source = source
    return record


@dataclass(frozen=True, slots=True)
class Post:
    title: str = ""
    body: str = ""
    id: str | int | None = None
    topic: str | None = None
    replies: tuple[Reply, ...] = ()
    # The record that the post was read from, whose other keys pass through to the output.
    record: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    source: Source = field(default=Source(), repr=False, compare=False)
    votes: int | None = None
    views: int | None = None
    created: str | None = None  # ISO 8601
    url: str | None = None
    duplicate_of: tuple[str | int, ...] = ()  # ids in the same source, as the site marked them


PostLike = str | Post | Mapping[str, Any]


def as_post(value: PostLike, position: int | None = None) -> Post:
    """Make a post of plain text or a record. Without an id, it takes `position` as one."""
    source = value.source if isinstance(value, Post | Sourced) else Source()
    if isinstance(value, Post):
        value = post_fields(value)
    elif isinstance(value, str):
        value = {"body": value}
    elif not isinstance(value, Mapping):
        raise RecordError(f"a post is text or a mapping, not {type(value).__name__}")
    if "title" not in value and "body" not in value:
        raise RecordError(f"no `title` or `body` among its keys ({', '.join(map(str, value))})")
    title, body = text_field(value, "title"), text_field(value, "body")
    check_length(len(title) + len(body))
    replies = value.get("replies") or ()
    if not isinstance(replies, list | tuple):
        raise RecordError('`replies` must be a list, such as [{"text": "…"}]')
    identifier = position if value.get("id") is None else value["id"]
    topic = value.get("topic")
    details = typed_details(value, POST_DETAILS)
    return Post(
        title, body, identifier, topic, tuple(map(_reply, replies)), value, source, **details
    )


def numbered_posts(posts: Iterable[PostLike]) -> Iterator[Post]:
    """A missing id is the position, from 1."""
    if isinstance(posts, str | Mapping):
        raise TypeError("give an iterable of posts, such as [post]")
    for position, given in enumerate(posts, 1):
        try:
            yield as_post(given, Numbered(position))
        except RecordError as error:
            raise RecordError(f"post {position}: {error}") from error


def post_source(post: Post) -> Source:
    """The post's file, divided further by any `source` key, as a merged file has one."""
    own, file = post.record.get("source"), post.source
    if not (own and isinstance(own, str)):
        return file
    return Source(f"{file.name}[{own}]", f"{file.key}[{own}]") if file.key else Source(own, own)


def post_fields(post: Post) -> dict[str, Any]:
    """The post as a record, with the other keys that it came with."""
    fields = {"id": post.id, **post.record}
    fields.update(id=post.id, title=post.title, body=post.body)
    if post.topic is not None:
        fields["topic"] = post.topic
    _put_details(fields, post, POST_DETAILS)
    if post.replies:
        # Replies may have been added or taken away since, so each finds its record by its value.
        given = post.record.get("replies") or ()
        if len(given) != len(post.replies):
            known = {_reply(one).text: one for one in given}
            given = [known.get(reply.text) for reply in post.replies]
        fields["replies"] = list(map(_reply_fields, post.replies, given))
    return fields


def text_field(record: Mapping[str, Any], key: str) -> str:
    """A record's text under `key`: empty if missing, with U+FFFD for each lone surrogate."""
    text = record.get(key)
    if text is None:
        return ""
    if not isinstance(text, str):
        raise RecordError(f"`{key}` must be text, not {type(text).__name__}; put it in quotes")
    return _SURROGATE.sub("\ufffd", text)


def check_length(characters: int) -> None:
    if characters > MAX_POST_CHARACTERS:
        raise RecordError(
            f"{characters:,} characters, past the limit of {MAX_POST_CHARACTERS:,} for one post; "
            "split it"
        )


def _reply(value: object) -> Reply:
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, Mapping) or "text" not in value:
        raise RecordError('each of `replies` must have `text`, as in {"text": "…"}')
    details = typed_details(value, REPLY_DETAILS)
    return Reply(text_field(value, "text"), value.get("id"), value.get("accepted"), **details)


def _reply_fields(reply: Reply, given: object) -> dict[str, Any]:
    fields = dict(given) if isinstance(given, Mapping) else {}
    if reply.id is not None:
        fields["id"] = reply.id
    fields["text"] = reply.text
    if reply.accepted is not None:
        fields["accepted"] = reply.accepted
    _put_details(fields, reply, REPLY_DETAILS)
    return fields


def _put_details(fields: dict[str, Any], holder: Post | Reply, keys: tuple[str, ...]) -> None:
    """A record's own spelling of a value, such as "5" for 5, stays."""
    for key in keys:
        value = getattr(holder, key)
        if value not in (None, ()) and value != typed_details(fields, (key,)).get(key):
            fields[key] = list(value) if isinstance(value, tuple) else value
