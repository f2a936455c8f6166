"""Reading archives with labelled queries, to evaluate or train search on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from toikake.core.errors import InputError, RecordError
from toikake.core.post import Post, as_post
from toikake.core.records import AS_WRITTEN, QUESTIONS, Fields
from toikake.corpora.html_text import html_to_text
from toikake.corpora.reading import read_fields
from toikake.relations.search.index import asked_in
from toikake.text.normal import folded

LABEL = "same_as"

_ID = re.compile(r"[^\s,;|、\[\]\"']+")  # in a table's cell, between any usual separators


@dataclass(frozen=True)
class Query:
    asked: Post | str
    wanted: Mapping[str, float]  # by id, how surely each post is what the asker is looking for
    own: str | None = None  # the id of the archive's post that is the query
    focus: str | None = None  # the one question of the post that `wanted` speaks of


@dataclass(frozen=True)
class LabelledArchive:
    posts: list[Post] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)


def read_queries(path: Path) -> list[Query]:
    """Questions or posts, each with the ids of its duplicates under `same_as`."""
    records = list(read_fields(path, QUESTIONS))
    keys = {key for record in records for key in record if folded(key).replace(" ", "_") == LABEL}
    if not keys:
        raise InputError(f"{path}: no `{LABEL}`; give each query the ids of its duplicates there")
    try:
        return [Query(asked_in(r), _ids(r.get(key) for key in keys)) for r in records]
    except RecordError as error:
        raise InputError(f"{path}: {error}") from error


def linked_queries(posts: Sequence[Post]) -> list[Query]:
    """The posts that their site marked as duplicates of others that are there too."""
    ids = {str(post.id) for post in posts}
    return [
        Query(replace(post, replies=()), wanted, own=str(post.id))
        for post in posts
        if (wanted := {str(id): 1.0 for id in post.duplicate_of if str(id) in ids})
    ]


def read_archives(path: Path, known: Mapping[str, Fields]) -> list[LabelledArchive]:
    """Records that each name their `archive`: posts, and queries with `same_as`.

    A post may be its `id` alone, among `known`. With `same_as`, it is a query as well.
    """
    archives: dict[str, LabelledArchive] = defaultdict(LabelledArchive)
    for record in read_fields(path, AS_WRITTEN):
        archive, wanted = archives[record["archive"]], _ids([record.get(LABEL)])
        if "question" in record:
            archive.queries.append(Query(asked_in(record), wanted))
            continue
        post = as_post(record) if "title" in record else known_post(record, known, path)
        archive.posts.append(post)
        if LABEL in record:
            archive.queries.append(Query(replace(post, replies=()), wanted, own=str(post.id)))
    return list(archives.values())


def known_post(record: Fields, known: Mapping[str, Fields], path: Path) -> Post:
    if record["id"] not in known:
        raise InputError(f"{path}: post {record['id']} has no text; name its file with --texts")
    post = as_post(known[record["id"]])
    if not record.get("html"):
        return post
    replies = tuple(replace(reply, text=html_to_text(reply.text)) for reply in post.replies)
    return replace(post, body=html_to_text(post.body), replies=replies)


def _ids(values: Iterable[object]) -> dict[str, float]:
    ids: list[object] = []
    for value in values:
        ids += (
            value if isinstance(value, list) else _ID.findall("" if value is None else str(value))
        )
    return dict.fromkeys(map(str, ids), 1.0)
