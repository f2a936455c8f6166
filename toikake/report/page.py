"""Sorting results into sections, and putting the page together."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError
from toikake.core.results import (
    LoneResult,
    PairsResult,
    PostResult,
    Result,
    ScoresResult,
    as_written,
)
from toikake.report.sample import PAGE_BYTES, share_page
from toikake.report.scores import comparison, score_tables
from toikake.report.sections import DuplicateSection, PairSection, QuestionSection
from toikake.report.templates import ASSETS, render

_EVALUATION_BYTES = 4_000_000  # of all together; one takes about 20 kB


@dataclass
class Page:
    title: str
    rejects: int = 0
    _files: dict[str, None] = field(default_factory=dict)
    _evaluations: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    _evaluated: list[bytes] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._posts = QuestionSection("Posts", "posts")
        self._questions = QuestionSection("Questions", "questions")
        self._answers = QuestionSection("Answers", "questions")
        self._pairs = {
            "duplicates": DuplicateSection("Duplicates", "clusters"),
            "clusters": PairSection("Clusters", "clusters"),
            "relations": PairSection("Relations", "pairs"),
            "matches": PairSection("Matches", "queries"),
        }

    def add(self, result: Result, file: str) -> None:
        """Raises RecordError, and then counts nothing of the result."""
        with as_written():
            match result:
                case PostResult():
                    self._posts.add(result)
                case LoneResult():
                    (self._answers if result.questions[0].answer else self._questions).add(result)
                case PairsResult():
                    self._pairs[result.kind].add(result)
                case ScoresResult():
                    self._add_evaluation(Path(file).stem, result.tables)
        self._files[file] = None

    def _add_evaluation(self, name: str, scores: Mapping[str, Any]) -> None:
        if name in self._evaluations:
            name += f" ({len(self._evaluations) + 1})"
        self._evaluated.append(
            render("evaluation", f"Evaluation: {name}", list(score_tables(scores)))
        )
        self._evaluations[name] = scores
        if sum(map(len, self._evaluated)) > _EVALUATION_BYTES:
            raise InputError(f"the evaluations take over {_EVALUATION_BYTES:,} bytes; give fewer")

    @property
    def is_empty(self) -> bool:
        return not self._files

    def html(self) -> bytes:
        sections = [self._posts, self._questions, self._answers, *self._pairs.values()]
        for section in sections:
            section.finish()
        sections = [section for section in sections if any(section.totals().values())]
        evaluated = self._evaluated
        if table := comparison(list(self._evaluations.items())):
            evaluated = [render("evaluation", "Comparison", [table]), *evaluated]
        share_page([section.sample for section in sections], PAGE_BYTES - sum(map(len, evaluated)))
        style, script = ((ASSETS / name).read_text("utf-8") for name in ("page.css", "page.js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        files = [Path(file).name for file in self._files]  # a shared page shows no folders
        parts = [part.decode() for part in evaluated]
        return render("page", self, files, sections, parts, style, script, digest)
