"""Labelled questions, and the public sets that the segmenter is checked on."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from toikake.core.errors import InputError, RecordError
from toikake.core.post import Post, as_post, text_field
from toikake.core.records import POSTS, Kind
from toikake.core.segments import CATEGORIES, TYPES, LabelledPost, check_label
from toikake.corpora.labelled import LABELS_OR_POSTS, placed_fields, read_labelled

_QUESTIONS_OR_POSTS = Kind(
    "labelled question",
    ("question",),
    ("type", "category"),
    otherwise=LABELS_OR_POSTS,
)
_SPLIT_TEXTS = Kind(
    "split text",
    ("paragraphs",),  # UD English EWT
    otherwise=Kind("split text", ("input", "output"), otherwise=POSTS),  # ja-senter
)


@dataclass(frozen=True)
class LabelledQuestion:
    text: str
    type: str | None
    category: str | None
    by_people: bool = False


def read_typed(
    paths: Sequence[Path], texts: Sequence[Path] = ()
) -> tuple[list[LabelledPost], list[LabelledQuestion]]:
    """Read files of labelled posts, and of questions with a type or category (as NF-CATS)."""
    post_files, questions = [], []
    for path in paths:
        for place, fields in placed_fields(path, _QUESTIONS_OR_POSTS):
            if "segments" in fields:
                post_files.append(path)
                break
            try:
                questions.append(_question(fields))
            except RecordError as error:
                raise InputError(f"{place}: {error}") from error
    if not post_files and not questions:
        raise InputError(f"{', '.join(map(str, paths))}: no labelled posts or questions")
    return read_labelled(post_files, texts) if post_files else [], questions


def read_labelled_questions(paths: Sequence[Path], texts: Sequence[Path]) -> list[LabelledQuestion]:
    """As `read_typed`, with each segment of a post as a question of its own."""
    posts, questions = read_typed(paths, texts)
    if not (questions := questions + segments_as_questions(posts)):
        raise InputError(f"{', '.join(map(str, paths))}: the posts have no segments")
    return questions


def segments_as_questions(posts: Sequence[LabelledPost]) -> list[LabelledQuestion]:
    return [LabelledQuestion(s.text, s.type, s.category) for post in posts for s in post.segments]


def read_split_texts(path: Path) -> Iterator[tuple[str, Sequence[str]]]:
    """Texts with their sentences, from labelled posts, EWT paragraphs or ja-senter."""
    for place, fields in placed_fields(path, _SPLIT_TEXTS):
        if "paragraphs" in fields:
            yield from ((" ".join(sentences), sentences) for sentences in fields["paragraphs"])
        elif "output" in fields:
            yield fields["input"], fields["output"]
        elif all(isinstance(span, list) for span in fields.get("sentences", [None])):
            body = text_field(fields, "body")
            yield body, [body[start:end] for start, end in fields["sentences"]]
        else:
            raise InputError(f"{place}: no `sentences`; give the body's as [[start, end], …]")


def read_quest(path: Path) -> Iterator[tuple[Post, Mapping[str, float]]]:
    """Google QUEST's posts, each with the raters' mean for each of their questions."""
    for place, fields in placed_fields(path, POSTS):
        if not isinstance(fields.get("labels"), Mapping):
            raise InputError(f"{place}: no `labels`; give QUEST's ratings as a mapping there")
        yield as_post(fields), fields["labels"]


def read_niilc(path: Path) -> list[tuple[str, str]]:
    """NIILC's questions, each with its answer type."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        try:
            root = etree.fromstring(file.read(), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path}: {error}; give one of NIILC's XML files") from error
    questions = [
        (text, question.findtext("meta/D.4") or "")
        for question in root.findall("question")
        if (text := question.findtext("text"))
    ]
    if not questions:
        raise InputError(f"{path}: no <question> with <text>; give one of NIILC's XML files")
    return questions


def _question(fields: Mapping[str, Any]) -> LabelledQuestion:
    kind, category = (text_field(fields, key).strip().lower() for key in ("type", "category"))
    if not kind and not category:
        raise RecordError("no `type` or `category`; a labelled question has one or both")
    return LabelledQuestion(
        text_field(fields, "question"),
        check_label("type", kind, TYPES) if kind else None,
        check_label("category", category, CATEGORIES) if category else None,
        by_people=fields.get("annotated_by") in ("authors", "mturk"),
    )
