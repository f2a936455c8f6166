"""The distributions of types, categories and questions in a post."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from toikake.core.results import QuestionResult
from toikake.core.segments import CATEGORIES, TYPES, Segment

Found = Sequence[Segment] | QuestionResult  # in a post, or a lone question

_MANY = 5  # posts with this many questions or more share a row


@dataclass(frozen=True)
class Statistics:
    """Running counts. A repeat is no new question, and counts nowhere."""

    types: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    questions_in_post: Counter[int] = field(default_factory=Counter)

    def add(self, found: Found) -> None:
        if isinstance(found, QuestionResult):
            self._count(found)
            return
        questions = [segment for segment in found if segment.repeats is None]
        self.questions_in_post[len(questions)] += 1
        for question in questions:
            self._count(question)

    def _count(self, question: Segment | QuestionResult) -> None:
        if question.type:
            self.types[question.type] += 1
        if question.category:
            self.categories[question.category] += 1

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"questions": max(self.types.total(), self.categories.total())}
        if posts := self.questions_in_post.total():
            rows = [*map(str, range(_MANY)), f"{_MANY} or more"]
            sizes = Counter(dict.fromkeys(rows, 0))
            for size, count in self.questions_in_post.items():
                sizes[rows[min(size, _MANY)]] += count
            summary["posts"] = posts
            summary["share of posts with several questions"] = 1 - (sizes["0"] + sizes["1"]) / posts
            summary["questions in a post"] = _shares(sizes, rows)
        if self.types:
            summary["types"] = _shares(self.types, TYPES)
        if self.categories:
            summary["categories"] = _shares(self.categories, CATEGORIES)
        return summary


def _shares(counts: Counter[str], labels: Sequence[str]) -> dict[str, dict[str, float]]:
    names = dict.fromkeys([*labels, *counts])
    return {name: {"count": counts[name], "share": counts[name] / counts.total()} for name in names}
