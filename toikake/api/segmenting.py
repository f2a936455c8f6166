"""Finding and classifying questions, from Python."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Literal

from toikake.core.models import Device, Models, model_folders
from toikake.core.post import PostLike, as_post, numbered_posts, text_field
from toikake.core.segments import SegmentedPost
from toikake.core.threads import batches, in_batches
from toikake.segmenter.model.pipeline import shared_classifier, shared_segmenter

if TYPE_CHECKING:
    from toikake.segmenter.model.classifier import Classification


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
    segmenter = shared_segmenter(model_folders(models), fast, device, 1)
    segment_all = partial(segmenter.segment_all, lang=lang)
    if fast:  # all of it holds the interpreter's lock
        return chain.from_iterable(map(segment_all, batches(numbered_posts(posts))))
    return in_batches(segment_all, numbered_posts(posts))


def classify(question: str, *, models: Models = (), device: Device = "cpu") -> "Classification":
    """The type and category of one question, with the probability of each label."""
    text = text_field({"question": question}, "question")
    return shared_classifier(model_folders(models), device, 0).classify(text)
