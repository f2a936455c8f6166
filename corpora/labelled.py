"""Posts whose segments are known: labelled files, or results that toikake wrote."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError, RecordError
from toikake.core.post import Post, as_post
from toikake.core.records import POSTS, Kind, Reject
from toikake.core.segments import CATEGORIES, TYPES, Segment, Span, check_label
from toikake.corpora.annotation.corrections import with_corrections

LABELS_OR_POSTS = Kind(
    "labelled post",
    ("segments",),
    POSTS.optional,
    otherwise=Kind("labelled post", ("sentences",), POSTS.optional, otherwise=POSTS),
)


@dataclass(frozen=True)
class LabelledPost:
    post: Post
    lang: str | None
    sentences: tuple[Span, ...] | None  # of the body, where they are given
    segments: tuple[Segment, ...]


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


def joined_records(
    paths: Sequence[Path], texts: Sequence[Path] = ()
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """As `placed_fields`; a record of labels alone takes its post, by id, from `texts`."""
    records = [record for path in paths for record in placed_fields(path, LABELS_OR_POSTS)]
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


def as_labelled(fields: Mapping[str, Any]) -> LabelledPost:
    post = as_post(fields)
    try:
        segments = tuple(_segment(post, labels) for labels in fields["segments"])
        sentences = fields.get("sentences") and _body_spans(fields["sentences"])
    except KeyError as error:
        raise RecordError(f"{error} is missing; a labelled post is as `segment` writes") from error
    except TypeError as error:
        raise RecordError(f"`segments` is not as `segment` writes it ({error})") from error
    for index, segment in enumerate(segments):
        if segment.repeats is not None and segment.repeats not in range(index):
            raise RecordError(f"segment {index} repeats {segment.repeats}, which is no earlier one")
    return LabelledPost(post, fields.get("lang"), sentences or None, segments)


def placed_fields(path: Path, kind: Kind) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each record's `FILE:LINE` and fields. Training and scoring need all, so a bad one raises."""
    for record in with_corrections(path, kind):
        if isinstance(record, Reject):
            raise InputError(str(record))
        yield str(record.position), record.fields


def _has_text(fields: Mapping[str, Any]) -> bool:
    return "title" in fields or "body" in fields


def _body_spans(sentences: Sequence[Any]) -> tuple[Span, ...]:
    if isinstance(sentences[0], Mapping):
        return tuple((s["start"], s["end"]) for s in sentences if s["field"] == "body")
    return tuple((span[0], span[1]) for span in sentences)


def _segment(post: Post, labels: Mapping[str, Any]) -> Segment:
    field, start, end = labels["field"], labels["start"], labels["end"]
    text = post.title if field == "title" else post.body
    core = labels.get("core") or (start, end)
    if field not in ("title", "body") or not 0 <= start <= core[0] < core[-1] <= end <= len(text):
        raise RecordError(f"segment {field} {start}–{end}, core {core}, lies outside its text")
    kind = check_label("type", labels["type"], TYPES)
    category = labels.get("category") and check_label("category", labels["category"], CATEGORIES)
    score, repeats = labels.get("score", 1.0), labels.get("repeats")
    return Segment(
        field, start, end, text[start:end], (core[0], core[-1]), kind, category, score, repeats
    )
