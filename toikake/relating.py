"""Relating questions and finding duplicates, from Python."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from pathlib import Path

from backbone.runtime import Device
from corpora.post import Post
from relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from relations.duplicates import Duplicates, find_duplicates
from relations.folders import relations_folder
from relations.linking import Search
from relations.model import Model, load_model
from relations.questions import PostQuestions
from relations.reader import load_reader, read_posts
from relations.verdict import Relation
from toikake.segmenting import Models, PostLike, model_folders


def relate(reference: str, input: str, *, models: Models = (), device: Device = "cpu") -> Relation:
    """How `input` relates to `reference`, with each relation's probability and the features."""
    return _model(model_folders(models), device).relate(reference, input)


def duplicates(
    posts: Iterable[PostLike],
    *,
    also: Collection[str] = (),
    threshold: float = THRESHOLD,
    neighbours: int = NEIGHBOURS,
    effort: float = EFFORT,
    models: Models = (),
    device: Device = "cpu",
) -> Duplicates:
    """Find the questions that different posts share. A missing id is the position, from 1.

    The result gives `pairs()`, `clusters()` and the `redundant()` posts, and can be `cut` at
    another threshold. `also` names relations to report besides equivalent.
    """
    folders, search = model_folders(models), Search(neighbours, effort)
    asked = [questions for _, questions in read_posts(posts, _reader(folders, device))]
    wanted = [also] if isinstance(also, str) else also
    return find_duplicates(asked, _model(folders, device), search, wanted, threshold)


@lru_cache(maxsize=2)
def _model(models: tuple[Path, ...], device: Device) -> Model:
    return load_model(relations_folder(models), device, threads=1)  # pairs run side by side


@lru_cache(maxsize=2)
def _reader(models: tuple[Path, ...], device: Device) -> Callable[[Post], PostQuestions]:
    return load_reader(models, None, device)
