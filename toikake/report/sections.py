"""The page's sections: exact counts of all results, and a sample of them as cards."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from toikake.core.clustering import star_clusters
from toikake.core.results import JudgedPair, LoneResult, PairsResult, PostResult, QuotedQuestion
from toikake.core.segments import NOT_A_QUESTION, check_label
from toikake.relations.labels import EQUIVALENT, GENERAL, RELATIONS, SPECIFIC
from toikake.report.cards import as_card, outcome
from toikake.report.sample import Sample
from toikake.report.templates import render
from toikake.segmenter.statistics import Statistics
from toikake.text.language import LANGUAGES

_PAIRS_ON_A_CARD = 50  # a large cluster is sampled and shown in parts
_MANY_PAIRS = 5  # groups with this many or more share a bar


class Bar(NamedTuple):
    label: str
    number: int
    share: float


@dataclass
class Section(ABC):
    title: str
    noun: str  # what a card stands for, in the plural
    sample: Sample = field(default_factory=Sample, init=False)

    def finish(self) -> None:  # noqa: B027
        """Called once, after the last result."""

    @abstractmethod
    def totals(self) -> dict[str, int]: ...

    @abstractmethod
    def charts(self) -> dict[str, list[Bar]]: ...

    @abstractmethod
    def filters(self) -> dict[str, list[str]]:
        """The values to choose from, for each `data-` attribute of the cards' rows."""


@dataclass
class QuestionSection(Section):
    """Posts with their segments, or lone questions; either may have answers."""

    _statistics: Statistics = field(default_factory=Statistics)
    _counts: Counter[str] = field(default_factory=Counter)
    _outcomes: Counter[str] = field(default_factory=Counter)
    _sought: Counter[str | None] = field(default_factory=Counter)  # in a reply, by type
    _answered: Counter[str | None] = field(default_factory=Counter)

    def add(self, result: PostResult | LoneResult) -> None:
        card = as_card(result)
        if isinstance(result, PostResult):
            self._statistics.add(result.labelled.segments)
        else:
            for question in result.questions:
                self._statistics.add(question)
        self._counts["posts in other languages"] += card.lang not in (*LANGUAGES, None)
        for asked in card.asked:
            if asked.repeats is not None:
                self._counts["repeats, not counted as questions"] += 1
            elif asked.answer:
                self._outcomes[outcome(asked.answer)] += 1
                self._sought[asked.type] += bool(asked.answer.context)
                self._answered[asked.type] += asked.answer.span is not None
        self.sample.offer(partial(render, "question_card", card))

    def totals(self) -> dict[str, int]:
        totals = {self.noun: self.sample.offered}
        if sizes := self._statistics.questions_in_post:
            totals["questions"] = self._statistics.types.total()
            totals["posts with several"] = sizes.total() - sizes[0] - sizes[1]
        return totals | dict(sorted(self._outcomes.items())) | +self._counts

    def charts(self) -> dict[str, list[Bar]]:
        summary = self._statistics.summary()
        charts: dict[str, list[Bar]] = {
            name: [
                Bar(label, row["count"], row["share"])
                for label, row in summary[name].items()
                if row["count"] or label != NOT_A_QUESTION
            ]
            for name in ("types", "categories", "questions in a post")
            if name in summary
        }
        if typed := [bar.label for bar in charts.get("types", ()) if self._sought[bar.label]]:
            charts["answered, of each type"] = [
                Bar(kind, self._answered[kind], self._answered[kind] / self._sought[kind])
                for kind in typed
            ]
        return charts

    def filters(self) -> dict[str, list[str]]:
        charts = self.charts()
        return {
            "type": [bar.label for bar in charts.get("types", ()) if bar.number],
            "category": [bar.label for bar in charts.get("categories", ()) if bar.number],
            "answer": sorted(self._outcomes),
        }


@dataclass
class PairSection(Section):
    """Results that each hold a reference and the questions judged against it."""

    _relations: Counter[str] = field(default_factory=Counter)
    _sizes: Counter[int] = field(default_factory=Counter)  # pairs in a group
    _unmatched: int = 0

    def add(self, result: PairsResult) -> None:
        self._add_group(_checked_pairs(result), result.found)

    def _add_group(self, pairs: Sequence[JudgedPair], found: bool | None = None) -> None:
        self._relations.update(pair.relation for pair in pairs)
        self._sizes[len(pairs)] += 1
        self._unmatched += found is False or not pairs
        for start in range(0, len(pairs), _PAIRS_ON_A_CARD):
            part = pairs[start : start + _PAIRS_ON_A_CARD]
            self.sample.offer(partial(render, "pairs_card", part, start, len(pairs), found))

    def totals(self) -> dict[str, int]:
        empty = {"without a match": self._unmatched} if self._unmatched else {}
        return {self.noun: self._sizes.total(), "pairs": self._relations.total(), **empty}

    def charts(self) -> dict[str, list[Bar]]:
        charts = {"relations": _bars({name: self._relations[name] for name in RELATIONS})}
        if self.noun != "pairs":
            sizes = {str(size): self._sizes[size] for size in range(1, _MANY_PAIRS)}
            large = (count for size, count in self._sizes.items() if size >= _MANY_PAIRS)
            sizes[f"{_MANY_PAIRS} or more"] = sum(large)
            charts[f"{self.noun}, by their number of pairs"] = _bars(sizes)
        return charts

    def filters(self) -> dict[str, list[str]]:
        return {"relation": [name for name in RELATIONS if self._relations[name]]}


@dataclass
class DuplicateSection(PairSection):
    """Lone pairs, gathered into clusters. They are held until the end, as `duplicates` did."""

    _pairs: list[JudgedPair] = field(default_factory=list)

    def add(self, result: PairsResult) -> None:
        self._pairs += _checked_pairs(result)

    def finish(self) -> None:
        for cluster in sorted(_clustered(self._pairs), key=len, reverse=True):
            self._add_group(cluster)


def _checked_pairs(result: PairsResult) -> Sequence[JudgedPair]:
    for pair in result.pairs:
        check_label("relation", pair.relation, RELATIONS)
    return result.pairs


def _clustered(pairs: Sequence[JudgedPair]) -> Iterable[list[JudgedPair]]:
    """Every pair, with the cluster of one of its questions. Being merely related makes none."""
    keyed = [(pair, _key(pair.reference), _key(pair.input)) for pair in pairs]
    covers = defaultdict(list)
    for pair, reference, other in keyed:
        if pair.relation in (EQUIVALENT, SPECIFIC):
            covers[reference].append(other)
        if pair.relation in (EQUIVALENT, GENERAL):
            covers[other].append(reference)
    heads = {one: head for head, members in star_clusters(covers) for one in (head, *members)}
    clusters = defaultdict(list)
    for pair, reference, other in keyed:
        clusters[heads.get(reference) or heads.get(other) or reference].append(pair)
    return clusters.values()


def _key(question: QuotedQuestion) -> tuple[str, str, str]:
    return question.source, str(question.post), question.text


def _bars(counts: dict[str, int]) -> list[Bar]:
    total = max(1, sum(counts.values()))
    return [Bar(label, count, count / total) for label, count in counts.items()]
