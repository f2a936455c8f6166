"""Relating questions and finding duplicates, from Python."""

from collections.abc import Collection, Iterable

from toikake.core.models import Device, Models, find_model, model_folders
from toikake.core.post import PostLike, numbered_posts
from toikake.relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from toikake.relations.labels import TASK
from toikake.relations.model.classifier import load_relation_model
from toikake.relations.model.verdict import Relation
from toikake.relations.search.collection import Collected, open_collection
from toikake.relations.search.duplicates import (
    Duplicates,
    check_threshold,
    find_duplicates,
    wanted_relations,
)
from toikake.relations.search.linking import Thoroughness
from toikake.relations.search.searcher import Searcher


def relate(reference: str, input: str, *, models: Models = (), device: Device = "cpu") -> Relation:
    """How `input` relates to `reference`, with each relation's probability and the features."""
    return load_relation_model(find_model(TASK, models), device, 0).relate(reference, input)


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
    relations = wanted_relations([also] if isinstance(also, str) else also)
    how, threshold = Thoroughness(neighbours, effort), check_threshold(threshold)
    searcher = Searcher(model_folders(models), device)
    with open_collection() as collection:
        for post, profile in searcher.profiled(numbered_posts(posts), replies=False):
            collection.add(Collected(post, profile))
        return find_duplicates(collection, searcher, how, relations, threshold)
