"""Reading collections of real posts, in which the likeliest pairs of questions are labelled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.post import Post
from toikake.core.records import AS_WRITTEN, Fields
from toikake.corpora.reading import read_fields
from toikake.relations.query_files import known_post
from toikake.text.posts import whole_text

KEY = "collection"


class Quoted(NamedTuple):
    id: str
    text: str  # of the question


@dataclass(frozen=True)
class LabelledCollection:
    """Any other pair of its questions is taken to be unrelated."""

    posts: dict[str, Post]  # by id
    pairs: list[tuple[Quoted, Quoted, str]] = field(default_factory=list)  # and b's relation to a


def read_collections(path: Path, known: Mapping[str, Fields]) -> dict[str, LabelledCollection]:
    """A collection's first record has the `ids` of its posts, of which it may take the `titles`.

    Its others have a `relation`, and `a` and `b` as [id, start, end] in the post's whole text.
    """
    collections: dict[str, LabelledCollection] = {}
    for record in read_fields(path, AS_WRITTEN):
        if "ids" in record:
            posts = (known_post({**record, "id": id}, known, path) for id in record["ids"])
            if record.get("titles"):
                posts = (Post(body=post.title, id=post.id) for post in posts)
            bare = {str(post.id): Post(post.title, post.body, post.id) for post in posts}
            collections[record[KEY]] = LabelledCollection(bare)
        else:
            own = collections[record[KEY]]
            a, b = (_quoted(record[side], own) for side in "ab")
            own.pairs.append((a, b, record["relation"]))
    return collections


def _quoted(place: list[Any], collection: LabelledCollection) -> Quoted:
    id, start, end = place
    return Quoted(str(id), whole_text(collection.posts[str(id)])[start:end])
