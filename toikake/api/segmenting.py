"""Finding and classifying questions, from Python."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Literal

from toikake.core.errors import RecordError
from toikake.core.models import Device, Models, model_folders
from toikake.core.post import Post, PostLike, as_post, text_field
from toikake.core.segments import SegmentedPost
from toikake.segmenter.model.pipeline import shared_classifier, shared_segmenter

if TYPE_CHECKING:
    from toikake.segmenter.model.classifier import Classification


_BATCH = 64  # posts; see `Segmenter.segment_all`


def segment(
    post: PostLike,
    *,
    fast: bool = False,
    lang: Literal["ja", "en"] | None = None,
    models: Models = (),
    device: Device = "cpu",
) -> SegmentedPost:
    """Find the questions in a post: plain text, or a record with `title` and `body`.

    `fast` runs the CRF alone, with no download and no categories. Each of `models` is a trained
    folder, which replaces the shipped model of its task. Models are loaded once and kept.
    """
    return shared_segmenter(model_folders(models), fast, device, 0).segment(as_post(post), lang)


def segment_many(
    posts: Iterable[PostLike],
    *,
    fast: bool = False,
    lang: Literal["ja", "en"] | None = None,
    models: Models = (),
    device: Device = "cpu",
) -> Iterator[SegmentedPost]:
    """`segment` for each post, in order and a batch at a time. A missing id is the position."""
    if isinstance(posts, str | Mapping):
        raise TypeError("segment_many takes an iterable of posts; for one post, use segment")
    segmenter = shared_segmenter(model_folders(models), fast, device, 0)
    return chain.from_iterable(segmenter.segment_all(batch, lang) for batch in _batches(posts))


def classify(question: str, *, models: Models = (), device: Device = "cpu") -> "Classification":
    """The type and category of one question, with the probability of each label."""
    text = text_field({"question": question}, "question")
    return shared_classifier(model_folders(models), device, 0).classify(text)


def _batches(posts: Iterable[PostLike]) -> Iterator[list[Post]]:
    batch: list[Post] = []
    try:
        for position, post in enumerate(posts, 1):
            try:
                batch.append(as_post(post, position))
            except RecordError as error:
                raise RecordError(f"post {position}: {error}") from error
            if len(batch) == _BATCH:
                yield batch
                batch = []
    except Exception:
        yield batch  # the posts before a fault still come out
        raise
    yield batch
