"""From a post to its embedded questions: the first step of `duplicates` and of an index."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from toikake.core.errors import RecordError
from toikake.core.models import Device, find_model, model_backbone
from toikake.core.post import Post, PostLike, as_post
from toikake.core.records import Numbered
from toikake.encoder.runtime import load_transformer
from toikake.relations.questions import PostQuestions, embed_questions
from toikake.segmenter.model.pipeline import load_segmenter


def load_reader(
    models: Iterable[str | Path] = (),
    lang: str | None = None,
    device: Device = "cpu",
    threads: int = 0,
) -> Callable[[Post], PostQuestions]:
    given = list(models)
    segmenter = load_segmenter(given, False, device, threads)
    encoder = load_transformer(
        None, model_backbone(find_model("relations", given)), device, threads
    )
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
