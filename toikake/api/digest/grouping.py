"""Groups of questions that one answer serves, the most asked first.

Vectors propose the groups. The relation classifier then checks only those that are taken.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from toikake.api.digest.gathering import Asking
from toikake.api.digest.likeness import alike_groups
from toikake.api.digest.standalone import stands_alone
from toikake.core.clustering import star_clusters
from toikake.encoder.int8 import Array
from toikake.relations.model.classifier import RelationModel
from toikake.relations.model.verdict import Relation
from toikake.relations.search.questions import with_context
from toikake.text.asking import QUESTION_MARKS, asks

ALIKE = 0.28  # the mean likeness from which questions are proposed as a group
_TIGHTER = 0.1  # what is added to it for a group that fails its check
# Of a crowd, a sample is judged, and of a smaller group every pair. Each needs a cosine and an
# entailment.
_CROWD = 10  # posts
_CROWD_ALIKE, _CROWD_AGREES = 0.5, 0.3
_PAIR_ALIKE, _PAIR_AGREES = 0.58, 0.5  # two posts are weaker evidence than a crowd
_HEADING_BYTES = 130  # about a line


@dataclass(frozen=True)
class Grouper:
    """A group is a list of indexes into these, one for each of its posts, its heading first."""

    askings: Sequence[Asking]
    posts: Sequence[int]  # the position of each one's post
    vectors: Array
    classifier: RelationModel

    def groups(self) -> Iterator[list[int]]:
        # A check only ever splits a group, so none that waits can outrank one that has passed.
        queue: list[tuple[tuple[int, ...], list[int], float | None]] = []

        def offer(group: list[int], likeness: float | None) -> None:
            """`likeness` is what formed the group, or None once it has passed."""
            heapq.heappush(queue, (self._rank(group), group, likeness))

        for group in self._alike(range(len(self.askings)), ALIKE):
            offer(group, ALIKE)
        while queue:
            _, group, likeness = heapq.heappop(queue)
            own = self._arranged(group)
            if likeness is None or len(own) == len(group) == 1 or likeness + _TIGHTER >= 1:
                yield own
            elif len(own) < _CROWD:
                for part in self._stars(own):
                    offer(part, None)
                for index in set(group) - set(own):  # a post's other questions
                    offer([index], None)
            elif self._agrees(own):
                yield own
            else:
                for part in self._alike(group, likeness + _TIGHTER):
                    offer(part, likeness + _TIGHTER)

    def relate(self, reference: int, input: int) -> Relation:
        texts = (with_context(self.askings[index].text, [], []) for index in (reference, input))
        return self.classifier.relate(*texts)

    def _alike(self, indexes: Sequence[int], likeness: float) -> list[list[int]]:
        texts = [_ending(self.askings[index].question) for index in indexes]
        groups = alike_groups(self.vectors[list(indexes)], texts, likeness)
        return [[indexes[row] for row in group] for group in groups]

    def _rank(self, group: list[int]) -> tuple[int, ...]:
        posts = {self.posts[index]: self.askings[index] for index in group}.values()
        views, votes = sum(p.views or 0 for p in posts), sum(p.votes or 0 for p in posts)
        return -len(posts), -views, -votes

    def _arranged(self, group: list[int]) -> list[int]:
        """The clearest of the typical questions, then the other posts' nearest to it."""
        centre = self.vectors[group].mean(axis=0)
        head = max(group, key=lambda i: self.vectors[i] @ centre + _clarity(self.askings[i]))
        nearest = {self.posts[head]: head}
        for index in sorted(group, key=lambda i: -(self.vectors[i] @ self.vectors[head])):
            nearest.setdefault(self.posts[index], index)
        return list(nearest.values())

    def _agrees(self, group: list[int]) -> bool:
        head, *others = group
        if (self.vectors[others] @ self.vectors[head]).mean() < _CROWD_ALIKE:
            return False
        sample = others[:: len(group) // _CROWD]
        return fmean(self.relate(head, other).entailment for other in sample) >= _CROWD_AGREES

    def _stars(self, group: list[int]) -> list[list[int]]:
        covers: dict[tuple[int], list[tuple[int]]] = {(index,): [] for index in group}
        for a, b in combinations(group, 2):
            if self._same(a, b):
                covers[a,].append((b,))
                covers[b,].append((a,))
        stars = [[key[0] for key in (head, *rest)] for head, rest in star_clusters(covers)]
        return stars + [[index] for index in group if not any(index in star for star in stars)]

    def _same(self, a: int, b: int) -> bool:
        """Each is read with the context that it needs, as "Is it safe?" alone matches too much."""
        if self.vectors[a] @ self.vectors[b] < _PAIR_ALIKE:
            return False
        texts = (_ending(self.askings[index].question) for index in (a, b))
        return self.classifier.relate(*texts).entailment >= _PAIR_AGREES


def _ending(question: str) -> str:
    *context, last = question.split("\n")
    return with_context(last, context, [])


def _clarity(asking: Asking) -> float:
    """On the scale of a cosine: each mark of a good heading outweighs a little typicality."""
    text = asking.text
    marks = (
        asking.question == text,
        stands_alone(text),
        asks(text, asking.lang),
        text.endswith(QUESTION_MARKS) and not text[0].islower(),
        len(text.encode()) <= _HEADING_BYTES,
    )
    return 0.1 * sum(marks)
