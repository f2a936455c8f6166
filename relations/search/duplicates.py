"""What judged pairs amount to at a threshold: duplicates, clusters and redundant posts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toikake.core.clustering import star_clusters
from toikake.core.errors import CallError
from toikake.relations.defaults import NEARLY_CERTAIN, THRESHOLD
from toikake.relations.labels import ENTAILING, EQUIVALENT, GENERAL, RELATIONS, SPECIFIC, SWAPPED
from toikake.relations.search import collection
from toikake.relations.search.collection import Occurrence
from toikake.relations.search.linking import Link, Thoroughness, link_collection
from toikake.relations.search.searcher import Searcher

Place = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Duplicate:
    a: Occurrence  # the reference
    b: Occurrence
    relation: str  # of b to a
    score: float  # the probability of that relation
    relevance: float  # that each is what the other's asker is looking for

    def to_dict(self) -> dict[str, Any]:
        return {"a": self.a.to_dict(), "b": self.b.to_dict(), **self.verdict()}

    def verdict(self) -> dict[str, Any]:
        return {"relation": self.relation, "score": self.score, "relevance": self.relevance}


@dataclass(frozen=True, slots=True)
class QuestionCluster:
    head: Occurrence
    members: tuple[Duplicate, ...]  # each with the head as `a`: equivalent to it, or narrower

    def to_dict(self) -> dict[str, Any]:
        members = [member.b.to_dict() | member.verdict() for member in self.members]
        return {"head": self.head.to_dict(), "members": members}


@dataclass(frozen=True)
class Duplicates:
    """All judged pairs, which can be cut again at another threshold."""

    posts: Mapping[int, Sequence[Occurrence]] = field(repr=False)  # all questions of the linked
    links: Sequence[Link] = field(repr=False)
    relations: Collection[str] = (EQUIVALENT,)
    threshold: float = THRESHOLD
    judged: int = 0  # pairs
    unjudged: int = 0  # the long shots that more effort would judge

    def cut(self, threshold: float) -> "Duplicates":
        return replace(self, threshold=check_threshold(threshold))

    def pairs(self) -> list[Duplicate]:
        """Each two questions once, in the order of the input."""
        return [found for found, _ in self._best(self.relations)]

    def clusters(self) -> list[QuestionCluster]:
        """Each question under at most one head, which was judged to cover it.

        As in Wang and Li's corpus, the question that covers most others is the most general.
        """
        covers: dict[Place, dict[Place, Duplicate]] = defaultdict(dict)
        copies: dict[Place, dict[Place, Duplicate]] = defaultdict(dict)
        for found, link in self._best(ENTAILING):
            a, b = found.a, found.b
            if found.relation != GENERAL:
                (copies if link.is_copy else covers)[a.place][b.place] = found
            if found.relation != SPECIFIC and not link.is_copy:
                mirrored = SWAPPED[found.relation][0]
                covers[b.place][a.place] = replace(found, a=b, b=a, relation=mirrored)
        clusters = []
        for head, members in sorted(star_clusters(covers, copies)):
            judged = covers.get(head, {}) | copies.get(head, {})
            for member in (
                judged.keys() & members
            ):  # a copy relates to the head as its original does
                own = copies.get(member, {}).items()
                judged |= {place: replace(judged[member], b=copy.b) for place, copy in own}
            clusters.append(
                QuestionCluster(judged[members[0]].a, tuple(map(judged.__getitem__, members)))
            )
        return clusters

    def redundant(self) -> set[int]:
        """The positions, from 0, of posts whose every question an earlier, kept post asks."""
        return set(self.keepers())

    def keepers(self) -> dict[int, set[int]]:
        """For each redundant post, the kept posts that ask its questions."""
        earlier: dict[Place, list[Link]] = defaultdict(list)
        certain = self.cut(max(self.threshold, NEARLY_CERTAIN))
        for _, link in sorted(certain._best([EQUIVALENT]), key=lambda pair: -pair[0].score):
            earlier[link.b.place].append(link)
        keepers: dict[int, set[int]] = {}
        for position, questions in sorted(self.posts.items()):
            # A dropped post vouches only for its copies: a chain of paraphrases drifts.
            vouching = [
                next((k for k in earlier[q.place] if k.is_copy or k.a.post not in keepers), None)
                for q in questions
            ]
            if vouching and all(vouching):
                posts = {link.a.post for link in vouching if link}
                keepers[position] = {kept for post in posts for kept in keepers.get(post, [post])}
        return keepers

    def _best(self, relations: Collection[str]) -> list[tuple[Duplicate, Link]]:
        """Of each two questions' directions and relations, the likeliest."""
        best: dict[tuple[Place, Place], tuple[Duplicate, Link]] = {}
        for link in self.links:
            key = link.a.place, link.b.place
            for found in _readings(link, relations):
                if found.score >= self.threshold and (
                    key not in best or found.score > best[key][0].score
                ):
                    best[key] = found, link
        return [best[key] for key in sorted(best)]


def check_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise CallError(f"the threshold is a probability, from 0 to 1, not {threshold}")
    return threshold


def wanted_relations(also: Collection[str]) -> tuple[str, ...]:
    if unknown := set(also) - set(RELATIONS[:-1]):
        raise CallError(f"cannot also report {min(unknown)!r}; use {', '.join(RELATIONS[1:-1])}")
    return tuple(name for name in RELATIONS if name == EQUIVALENT or name in also)


def find_duplicates(
    posts: collection.Collection,
    searcher: Searcher,
    how: Thoroughness,
    relations: tuple[str, ...] = (EQUIVALENT,),
    threshold: float = THRESHOLD,
) -> Duplicates:
    found = link_collection(posts, searcher, relations, how)
    return Duplicates(found.posts, found.links, relations, threshold, found.judged, found.unjudged)


def _readings(link: Link, relations: Collection[str]) -> Iterator[Duplicate]:
    relevances, equivalences = zip(*link.judgements, strict=True)
    mutual = min(relevances)
    for name in relations:
        if name == EQUIVALENT:
            yield Duplicate(link.a, link.b, name, round(sum(equivalences) / 2, 4), mutual)
            continue
        # The classifier sees two questions and no archive, so a crowded site makes it too sure.
        holds = max(relevances) / max(link.forward.entailment, 1e-6) if name in ENTAILING else 1
        yield Duplicate(link.a, link.b, name, round(link.forward.scores[name] * holds, 4), mutual)
        # The later post is the reference where the pair has no wanted name the other way.
        if name not in ENTAILING or SWAPPED[name][0] not in relations:
            score = round(link.backward.scores[name] * holds, 4)
            yield Duplicate(link.b, link.a, name, score, mutual)
