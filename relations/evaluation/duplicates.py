"""Scoring `duplicates` on labelled pairs, with all their questions as one collection."""

from collections.abc import Iterable, Sequence

from toikake.core.post import Post
from toikake.core.scores import Table, compare
from toikake.relations.defaults import NEARLY_CERTAIN, THRESHOLD
from toikake.relations.labels import EQUIVALENT
from toikake.relations.pairs import Pair
from toikake.relations.search.collection import Collected, open_collection
from toikake.relations.search.duplicates import find_duplicates
from toikake.relations.search.linking import Thoroughness
from toikake.relations.search.searcher import Searcher
from toikake.text.normal import plain

THRESHOLDS = sorted({0.2, 0.4, 0.5, 0.7, THRESHOLD, NEARLY_CERTAIN})


def duplicate_scores(pairs: Sequence[Pair], searcher: Searcher) -> Table:
    texts = {plain(text): text for pair in pairs for text in (pair.reference, pair.input)}
    posts = (Post(body=text, id=key) for key, text in texts.items())
    with open_collection() as collection:
        for post, profile in searcher.profiled(posts, replies=False):
            collection.add(Collected(post, profile))
        found = find_duplicates(collection, searcher, Thoroughness())
    return {
        str(cut): found_scores(pairs, [(d.a.id, d.b.id) for d in found.cut(cut).pairs()])
        for cut in THRESHOLDS
    }


def found_scores(pairs: Sequence[Pair], found: Iterable[tuple[str, str]]) -> dict[str, float]:
    """Precision and recall over the labelled pairs, of duplicates given as `plain` texts."""
    reported = set(map(frozenset, found))
    scores: dict[str, float] = {}
    for prefix, some in (("", pairs), ("real_", [pair for pair in pairs if not pair.written])):
        keyed = {frozenset([plain(pair.reference), plain(pair.input)]): pair for pair in some}
        gold = {key for key, pair in keyed.items() if pair.relation == EQUIVALENT and len(key) > 1}
        counts = compare(gold, reported & keyed.keys()).scores()
        scores |= {prefix + name: counts[name] for name in ("precision", "recall")}
    return scores
