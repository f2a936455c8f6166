"""Sorting results into sections, and putting the page together."""

import base64
import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from toikake.core.errors import InputError, RecordError
from toikake.core.records import Fields
from toikake.core.results import as_written, result_kind
from toikake.report.cards import passage_card, post_card, question_card
from toikake.report.sample import PAGE_BYTES, share_page
from toikake.report.scores import comparison, score_tables
from toikake.report.sections import Duplicates, Pairs, Questions, Section
from toikake.report.templates import ASSETS, render

_EVALUATION_BYTES = 4_000_000  # of all together; one takes about 20 kB


class NoResultError(RecordError):
    """The record may be sound, but no command has worked on it."""


def _sections() -> dict[str, Section]:
    return {
        "segments": Questions("Posts", "posts", post_card),
        "questions": Questions("Questions", "questions", question_card),
        "answers": Questions("Answers", "questions", passage_card),
        "duplicates": Duplicates("Duplicates", "clusters"),
        "clusters": Pairs("Clusters", "clusters"),
        "relations": Pairs("Relations", "pairs"),
        "matches": Pairs("Matches", "queries"),
    }


@dataclass
class Page:
    title: str
    rejects: int = 0
    _files: dict[str, None] = field(default_factory=dict)
    _sections: dict[str, Section] = field(default_factory=_sections)
    _used: set[str] = field(default_factory=set)
    _evaluations: dict[str, Fields] = field(default_factory=dict)
    _evaluated: list[bytes] = field(default_factory=list)

    def add(self, result: Fields, file: str) -> None:
        """Raises RecordError, and then counts nothing of the result."""
        if (kind := result_kind(result)) is None:
            raise NoResultError(
                "not a result; give the JSON Lines or Parquet that `segment` or another "
                "command writes"
            )
        with as_written():
            if kind == "scores":
                self._add_evaluation(Path(file).stem, result)
            else:
                name = "segments" if result.get("segments") is not None else kind
                self._sections[name].add(result)
                self._used.add(name)
        self._files[file] = None

    def _add_evaluation(self, name: str, scores: Fields) -> None:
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
        sections = [section for name, section in self._sections.items() if name in self._used]
        for section in sections:
            section.finish()
        evaluated = self._evaluated
        if table := comparison(list(self._evaluations.items())):
            evaluated = [render("evaluation", "Comparison", [table]), *evaluated]
        share_page([section.sample for section in sections], PAGE_BYTES - sum(map(len, evaluated)))
        style, script = ((ASSETS / name).read_text("utf-8") for name in ("page.css", "page.js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        files = [Path(file).name for file in self._files]  # a shared page shows no folders
        parts = [part.decode() for part in evaluated]
        return render("page", self, files, sections, parts, style, script, digest)
