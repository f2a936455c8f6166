"""Groups of questions that one answer serves, the most asked first.

Where many ask alike, their number is the evidence, and only a sample of the crowd is judged. The
other questions are grouped by their judged pairs, as in `duplicates`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, repeat
from statistics import fmean

import numpy as np

from toikake.api.digest.asked import Asked
from toikake.api.digest.gathering import Asking
from toikake.api.digest.likeness import alike_groups
from toikake.api.digest.standalone import stands_alone
from toikake.core.clustering import star_clusters
from toikake.relations.model.classifier import RelationModel
from toikake.relations.model.verdict import Relation
from toikake.relations.search.duplicates import Duplicates
from toikake.relations.search.questions import with_context
from toikake.text.asking import QUESTION_MARKS, asks

_CROWD = 8  # posts
_CROWD_ALIKE, _CROWD_AGREES = 0.5, 0.3  # the mean cosine with its heading, and entailment
# Two posts are weaker evidence, and a wrong member does an entry more harm than a missing one.
_PAIR_ALIKE, _PAIR_SAME = 0.7, 0.2  # the cosine, and the score as duplicates
_HEADING_BYTES = 130  # about a line

Group = list[int]  # a question of each of its posts, the heading first


@dataclass(frozen=True)
class Grouper:
    asked: Asked
    classifier: RelationModel
    find_duplicates: Callable[[], Duplicates]

    def groups(self, wanted: int) -> Iterator[Group]:
        """Where there are `wanted` crowds, no pair is judged until more groups are asked for."""
        crowds = self._crowds()
        first = list(islice(crowds, wanted))
        shown = first if len(first) == wanted else []
        yield from shown
        rest = [*first[len(shown) :], *crowds]
        taken = {index for crowd in (*shown, *rest) for index in crowd}
        rest += map(self._arranged, self._stars(taken))
        yield from sorted(rest, key=self._rank)
        taken.update(index for group in rest for index in group)
        by_interest = np.lexsort([-self.asked.votes, -self.asked.views])
        yield from ([index] for index in map(int, by_interest) if index not in taken)

    def relate(self, reference: int, input: int) -> Relation:
        """Each is read with the context that it needs, as "Is it safe?" alone matches too much."""
        texts = (_compared(self.asked[index]) for index in (reference, input))
        return self.classifier.relate(*texts)

    def _crowds(self) -> Iterator[Group]:
        if len(self.asked) < _CROWD:
            return iter(())
        labels = alike_groups(self.asked.rows, map(_compared, self.asked))
        order = np.argsort(labels, kind="stable")
        [large] = np.nonzero(np.bincount(labels) >= _CROWD)
        starts, ends = (np.searchsorted(labels[order], large, side) for side in ("left", "right"))
        groups = (order[start:end].tolist() for start, end in zip(starts, ends, strict=True))
        return filter(self._agrees, map(self._arranged, sorted(groups, key=self._rank)))

    def _agrees(self, group: Group) -> bool:
        head, *others = group
        vectors = self.asked.vectors(group)
        if len(group) < _CROWD or (vectors[1:] @ vectors[0]).mean() < _CROWD_ALIKE:
            return False
        # A wide heading covers a whole subject, so the members must also agree with one another.
        sample = others[:: len(group) // _CROWD]
        pairs = [*zip(repeat(head), sample), *pairwise(sample)]
        return fmean(self.relate(*pair).entailment for pair in pairs) >= _CROWD_AGREES

    def _stars(self, taken: set[int]) -> Iterable[list[int]]:
        same: dict[tuple[int], list[tuple[int]]] = defaultdict(list)
        for pair in self.find_duplicates().cut(_PAIR_SAME).pairs():
            a, b = (self.asked.index(*one.place) for one in (pair.a, pair.b))
            if a is None or b is None:
                continue
            if taken.isdisjoint([a, b]) and np.dot(*self.asked.vectors([a, b])) >= _PAIR_ALIKE:
                same[a,].append((b,))
                same[b,].append((a,))
        return ([key[0] for key in (head, *rest)] for head, rest in star_clusters(same))

    def _rank(self, group: list[int]) -> tuple[int, ...]:
        own = np.array(group)[np.unique(self.asked.posts[group], return_index=True)[1]]
        return -len(own), -self.asked.views[own].sum(), -self.asked.votes[own].sum()

    def _arranged(self, group: list[int]) -> Group:
        """The clearest of the typical questions, then the other posts' nearest to it."""
        vectors = self.asked.vectors(group)
        head = np.argmax(vectors @ vectors.mean(axis=0) + [_clarity(self.asked[i]) for i in group])
        nearest: dict[int, int] = {}
        for row in (head, *np.argsort(-(vectors @ vectors[head]), kind="stable")):
            nearest.setdefault(self.asked.posts[group[row]], group[row])
        return list(nearest.values())


def _compared(asking: Asking) -> str:
    """The question with as much of its context as goes into one comparison."""
    before, _, after = asking.question.partition(asking.text)
    return with_context(asking.text, before.splitlines(), after.strip().splitlines())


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
