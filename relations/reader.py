"""From a post to its embedded questions: the first step of `duplicates` and of an index."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from backbone.runtime import Device, load_transformer
from corpora.errors import RecordError
from corpora.post import Post, as_post
from corpora.records import Numbered
from relations.folders import model_backbone, relations_folder
from relations.questions import PostQuestions, embed_questions
from segmenter.pipeline import load_segmenter

PostLike = str | Post | Mapping[str, Any]


def load_reader(
    models: Iterable[str | Path] = (),
    lang: str | None = None,
    device: Device = "cpu",
    threads: int = 0,
) -> Callable[[Post], PostQuestions]:
    given = list(models)
    segmenter = load_segmenter(given, False, device, threads)
    encoder = load_transformer(None, model_backbone(relations_folder(given)), device, threads)
    return lambda post: embed_questions(segmenter.segment(post, lang), encoder)


def read_posts(
    posts: Iterable[PostLike], read: Callable[[Post], PostQuestions]
) -> Iterator[tuple[Post, PostQuestions]]:
    """Each post with its questions. A missing id is the position, from 1."""
    if isinstance(posts, str | Mapping):
        raise TypeError("give an iterable of posts, such as [post]")
    for position, given in enumerate(posts, 1):
        try:
            post = as_post(given, Numbered(position))
            yield post, read(post)
        except RecordError as error:
            raise RecordError(f"post {position}: {error}") from error
