"""What judged pairs amount to at a threshold: duplicates, clusters and redundant posts."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toikake.core.errors import CallError
from toikake.relations.crowding import CLOSE
from toikake.relations.defaults import THRESHOLD
from toikake.relations.labels import ENTAILING, EQUIVALENT, GENERAL, RELATIONS, SPECIFIC, SWAPPED
from toikake.relations.linking import Link, Occurrence, Search, link_questions
from toikake.relations.model import Model
from toikake.relations.questions import PostQuestions

Place = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Duplicate:
    a: Occurrence  # the reference
    b: Occurrence
    relation: str  # of b to a
    score: float

    def to_dict(self) -> dict[str, Any]:
        sides = {"a": self.a.to_dict(), "b": self.b.to_dict()}
        return {**sides, "relation": self.relation, "score": self.score}


@dataclass(frozen=True, slots=True)
class Cluster:
    head: Occurrence
    members: tuple[Duplicate, ...]  # each with the head as `a`: equivalent to it, or narrower

    def to_dict(self) -> dict[str, Any]:
        members = [
            {**m.b.to_dict(), "relation": m.relation, "score": m.score} for m in self.members
        ]
        return {"head": self.head.to_dict(), "members": members}


@dataclass(frozen=True)
class Duplicates:
    """All judged pairs, which can be cut again at another threshold."""

    posts: Sequence[PostQuestions] = field(repr=False)
    links: Sequence[Link] = field(repr=False)
    floors: Mapping[str, float] = field(repr=False)
    relations: Collection[str] = (EQUIVALENT,)
    threshold: float = THRESHOLD
    unjudged: int = 0  # the long shots that more effort would judge

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise CallError(f"the threshold is a probability, from 0 to 1, not {self.threshold}")

    def cut(self, threshold: float) -> "Duplicates":
        return replace(self, threshold=threshold)

    def pairs(self) -> list[Duplicate]:
        """Each two questions once, in the order of the input."""
        return [found for found, _ in self._best(self.relations)]

    def clusters(self) -> list[Cluster]:
        """Each question under at most one head, which was judged to cover it.

        As in Wang and Li's corpus, the question that covers most others is the most general.
        """
        covered: dict[Place, list[Duplicate]] = defaultdict(list)
        copies: dict[Place, list[Duplicate]] = defaultdict(list)
        for found, link in self._best(ENTAILING):
            if link.is_copy:
                copies[found.a.place].append(found)
                continue
            if found.relation != GENERAL:
                covered[found.a.place].append(found)
            if found.relation != SPECIFIC:
                mirrored = SWAPPED[found.relation][0]
                covered[found.b.place].append(Duplicate(found.b, found.a, mirrored, found.score))
        return sorted(_stars(covered, copies), key=lambda cluster: cluster.head.place)

    def redundant(self) -> set[int]:
        """The positions, from 0, of posts whose every question an earlier, kept post asks."""
        earlier: dict[Place, list[Link]] = defaultdict(list)
        for _, link in self._best([EQUIVALENT]):
            if link.closeness >= CLOSE:  # long shots are too often wrong to lose a post by
                earlier[link.b.place].append(link)
        dropped: set[int] = set()
        for position, post in enumerate(self.posts):
            asked = [earlier[position, question.asks] for question in post.questions]
            # A dropped post vouches only for its copies: a chain of paraphrases drifts.
            kept = [any(k.is_copy or k.a.post not in dropped for k in links) for links in asked]
            if kept and all(kept) and not post.bare:
                dropped.add(position)
        return dropped

    def _best(self, relations: Collection[str]) -> list[tuple[Duplicate, Link]]:
        """Of each two questions' wordings, directions and relations, the likeliest."""
        best: dict[tuple[Place, Place], tuple[Duplicate, Link]] = {}
        for link in self.links:
            key = link.a.place, link.b.place
            for found in self._readings(link, relations):
                if key not in best or found.score > best[key][0].score:
                    best[key] = found, link
        return [best[key] for key in sorted(best)]

    def _readings(self, link: Link, relations: Collection[str]) -> Iterator[Duplicate]:
        for name in relations:
            if link.closeness < self.floors[name]:
                continue
            if (score := link.forward.scores[name]) >= self.threshold:
                yield Duplicate(link.a, link.b, name, score)
            # The later post is the reference where the pair has no wanted name the other way.
            nameless = name not in ENTAILING or SWAPPED[name][0] not in relations
            if nameless and (score := link.backward.scores[name]) >= self.threshold:
                yield Duplicate(link.b, link.a, name, score)


def find_duplicates(
    posts: Sequence[PostQuestions],
    model: Model,
    search: Search,
    also: Collection[str] = (),
    threshold: float = THRESHOLD,
    clusters: bool = True,
) -> Duplicates:
    """Judge the pairs that may be equivalent, or `also` related, or with `clusters` entailing."""
    if unknown := set(also) - set(RELATIONS[:-1]):
        raise CallError(f"cannot also report {min(unknown)!r}; use {', '.join(RELATIONS[1:-1])}")
    relations = tuple(name for name in RELATIONS if name == EQUIVALENT or name in also)
    empty = Duplicates(posts, [], model.floors, relations, threshold)  # checks the threshold first
    links, unjudged = link_questions(posts, model, relations + ENTAILING * clusters, search)
    return replace(empty, links=links, unjudged=unjudged)


def _stars(
    covered: Mapping[Place, list[Duplicate]], copies: Mapping[Place, list[Duplicate]]
) -> Iterator[Cluster]:
    taken: set[Place] = set()

    def free(head: Place) -> list[Duplicate]:
        return [found for found in covered.get(head, []) if found.b.place not in taken]

    queue = [(-len(free(head)), head) for head in {*covered, *copies}]
    heapq.heapify(queue)
    while queue:
        size, head = heapq.heappop(queue)
        if head in taken:
            continue
        if -size > len(members := free(head)):  # others have taken some since
            heapq.heappush(queue, (-len(members), head))
            continue
        members += [replace(m, b=copy.b) for m in members for copy in copies.get(m.b.place, [])]
        members += copies.get(head, [])
        once = {m.b.place: m for m in members if m.b.place not in taken and m.b.place != head}
        if once:
            taken.update([head, *once])
            yield Cluster(members[0].a, tuple(once[place] for place in sorted(once)))
