"""The work on one record, for `relate`, `duplicates` and `index`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli import relations_views as views
from toikake.core.manifest import model_identity
from toikake.core.models import find_model, models_identity, segmenter_tasks
from toikake.core.post import Post, as_post, text_field
from toikake.core.records import PAIRS, QUESTIONS, Fields
from toikake.corpora.shapes import Column, Shape
from toikake.relations.labels import RELATIONS
from toikake.runs.step import Step

if TYPE_CHECKING:
    from rich.console import RenderableType

    from toikake.core.models import Device
    from toikake.relations.questions import PostQuestions

QUESTION_COLUMNS: dict[str, Column] = {"id": str, "segment": int, "text": str}
MATCH_COLUMNS: dict[str, Column] = {**QUESTION_COLUMNS, "relation": str, "score": float}

NeighboursOption = Annotated[
    int, typer.Option(min=1, help="How many of a question's nearest others are considered.")
]


@dataclass(frozen=True)
class _RelationsStep(Step):
    models: tuple[Path, ...]
    device: "Device"

    def identity(self) -> str:
        return f"{self!r} {model_identity(find_model('relations', self.models))}"


@dataclass(frozen=True)
class RelateStep(_RelationsStep):
    explain: bool

    reads = PAIRS
    shape = Shape(
        {
            **dict.fromkeys(["id", "reference", "input", "relation"], str),
            "scores": dict.fromkeys(RELATIONS, float),
            **dict.fromkeys(["entailment", "usefulness"], float),
            "shortened": bool,
        }
    )

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.relations.model import load_model

        model = load_model(find_model("relations", self.models), self.device, threads)

        def relate(fields: Fields) -> Fields:
            texts = {key: text_field(fields, key) for key in ("reference", "input")}
            found = model.relate(**texts)
            explained = {"features": dict(found.features)} if self.explain else {}
            return {**fields, **texts, **found.to_dict(), **explained}

        return relate

    def count(self, result: Fields) -> Mapping[str, int]:
        return {result["relation"]: 1, "shortened": result["shortened"]}

    def view(self, result: Fields) -> "RenderableType":
        return views.relation_view(result, self.explain)


@dataclass(frozen=True)
class QuestionsStep(_RelationsStep):
    """Gives each post with its embedded questions, for a sink."""

    lang: str | None

    def identity(self) -> str:
        return f"{super().identity()} {models_identity(segmenter_tasks(), self.models)}"

    def load(self, threads: int) -> Callable[[Fields], "tuple[Post, PostQuestions]"]:
        from toikake.relations.reader import load_reader

        read = load_reader(self.models, self.lang, self.device, threads)
        return lambda fields: (post := as_post(fields), read(post))

    def count(self, result: "tuple[Post, PostQuestions]") -> Mapping[str, int]:
        asked = result[1]
        questions = len({question.asks for question in asked.questions})
        return {"questions": questions, "too bare to match": asked.bare}


@dataclass(frozen=True)
class SearchStep(_RelationsStep):
    folder: Path
    limit: int
    neighbours: int

    reads = QUESTIONS
    shape = Shape(
        {"id": str, "question": str, "matches": [{**MATCH_COLUMNS, "asked": str}]}, rows="matches"
    )

    def identity(self) -> str:
        from toikake.relations.store import index_identity

        segmenter = models_identity(segmenter_tasks(), self.models)
        return f"{super().identity()} {segmenter} {index_identity(self.folder)}"

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.relations.index import Index

        index = Index(self.folder, self.models, self.device, threads)

        def search(fields: Fields) -> Fields:
            question = text_field(fields, "question")
            asked: str | Fields = question
            if body := text_field(fields, "body"):  # a post, whose title stands in as the question
                asked = {"title": "" if question == body else question, "body": body}
            matches = index.search(asked, self.limit, self.neighbours)
            return {**fields, "question": question, "matches": list(map(asdict, matches))}

        return search

    def count(self, result: Fields) -> Mapping[str, int]:
        return {"matches": len(result["matches"])}

    def view(self, result: Fields) -> "RenderableType":
        return views.matches_view(result)
