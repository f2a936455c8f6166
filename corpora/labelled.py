"""Posts whose segments are known: labelled files, or results that toikake wrote."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError, RecordError
from toikake.core.records import POSTS, Kind, Reject
from toikake.core.segments import LabelledPost, as_labelled
from toikake.corpora.annotation.corrections import with_corrections

Placed = tuple[str, Mapping[str, Any]]  # a record's `FILE:LINE` and fields

LABELS_OR_POSTS = Kind(
    "labelled post",
    ("segments",),
    POSTS.optional,
    otherwise=Kind("labelled post", ("sentences",), POSTS.optional, otherwise=POSTS),
)


def read_labelled(
    paths: Sequence[Path], texts: Sequence[Path] = (), needs_segments: bool = True
) -> list[LabelledPost]:
    posts = []
    for place, fields in joined_records(paths, texts):
        try:
            posts.append(as_labelled(fields if needs_segments else {"segments": [], **fields}))
        except RecordError as error:
            raise InputError(f"{place}: {error}") from error
    if not posts:
        raise InputError(f"{', '.join(map(str, paths))}: no labelled posts")
    return posts


def joined_records(paths: Sequence[Path], texts: Sequence[Path] = ()) -> Iterator[Placed]:
    """As `placed_fields`; a record of labels alone takes its post, by id, from `texts`."""
    records = _revised(record for path in paths for record in placed_fields(path, LABELS_OR_POSTS))
    wanted = {fields.get("id") for _, fields in records if not _has_text(fields)}
    found = {
        fields["id"]: fields
        for path in (texts if wanted else ())
        for _, fields in placed_fields(path, POSTS)
        if "id" in fields and fields["id"] in wanted
    }
    for place, fields in records:
        if _has_text(fields):
            yield place, fields
        elif fields.get("id") in found:
            yield place, {**found[fields["id"]], **fields}
        else:
            raise InputError(f"{place}: no `title` or `body`; name the posts' file with --texts")


def _revised(records: Iterable[Placed]) -> list[Placed]:
    """Labels alone with the id of an earlier record correct that record."""
    kept: list[Placed] = []
    latest: dict[str, int] = {}
    for place, fields in records:
        key = repr(fields.get("id"))
        if "id" in fields and key in latest and not _has_text(fields):
            kept[latest[key]] = place, {**kept[latest[key]][1], **fields}
        else:
            latest[key] = len(kept)
            kept.append((place, fields))
    return kept


def placed_fields(path: Path, kind: Kind) -> Iterator[Placed]:
    """Training and scoring need all records, so a bad one raises."""
    for record in with_corrections(path, kind):
        if isinstance(record, Reject):
            raise InputError(str(record))
        yield str(record.position), record.fields


def _has_text(fields: Mapping[str, Any]) -> bool:
    return "title" in fields or "body" in fields
