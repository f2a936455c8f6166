"""Relating questions and finding duplicates, from Python."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from toikake.core.models import Device, Models, find_model, loaded_once, model_folders
from toikake.core.post import Post, PostLike
from toikake.relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from toikake.relations.duplicates import Duplicates, find_duplicates
from toikake.relations.linking import Search
from toikake.relations.model import Model, load_model
from toikake.relations.questions import PostQuestions
from toikake.relations.reader import load_reader, read_posts
from toikake.relations.verdict import Relation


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


@loaded_once
def _model(models: tuple[Path, ...], device: Device) -> Model:
    return load_model(find_model("relations", models), device, threads=1)  # pairs run side by side


@loaded_once
def _reader(models: tuple[Path, ...], device: Device) -> Callable[[Post], PostQuestions]:
    return load_reader(models, None, device)
