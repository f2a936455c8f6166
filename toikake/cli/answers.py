"""`answer`, and the registration of the reader's other commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli import answers_evaluation, answers_export, answers_training
from toikake.cli.answers_evaluation import SpanOption
from toikake.cli.answers_views import answered_view
from toikake.cli.index import check_index, index_identity
from toikake.cli.options import (
    DeviceOption,
    FastOption,
    LangOption,
    ModelsOption,
    with_run_options,
)
from toikake.cli.segment import SegmentStep
from toikake.core.manifest import model_identity
from toikake.core.models import find_model
from toikake.core.records import PASSAGES_OR_POSTS, POSTS, Fields, Kind
from toikake.core.results import parse_answers
from toikake.core.segments import Style
from toikake.corpora.shapes import SEGMENT_COLUMNS, SEGMENTED_POST_COLUMNS, Column, Shape
from toikake.runs.step import RunOptions, Step

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.relations.search.index import Index

_ANSWER: dict[str, Column] = {"reply": int, "start": int, "end": int, "text": str, "score": float}
_SOURCE: Column = {
    **{"id": str, "question": str, "relation": str, "score": float, "context": str},
    **{"relevance": float, "source": str},
}


def _shape(answer: Column) -> Shape:
    passage: dict[str, Column] = {"question": str, "context": str, "answer": answer}
    segments: Column = [{**SEGMENT_COLUMNS, "answer": answer}]
    return Shape({**SEGMENTED_POST_COLUMNS, **passage, "segments": segments}, rows="segments")


@dataclass(frozen=True)
class AnswerStep(Step):
    segmenting: SegmentStep
    span: Style | None = None
    index: Path | None = None
    top: int = 1

    reads = PASSAGES_OR_POSTS
    shape = _shape(_ANSWER)

    def identity(self) -> str:
        reader = model_identity(find_model("answers", self.segmenting.models))
        return f"answer {reader} {self.span} {self.top} {self.segmenting.identity()}"

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.api.answering import Answerer

        options = self.segmenting
        index = self.open_index(threads)
        answerer = Answerer(options.models, options.fast, options.device, index, threads, self.top)
        return lambda fields: answerer.answer(fields, self.span, options.lang).to_dict()

    def open_index(self, threads: int) -> "Index | None":
        if self.index is None:
            return None
        from toikake.relations.search.index import Index

        return Index(self.index, self.segmenting.models, self.segmenting.device, threads)

    def count(self, result: Fields) -> Mapping[str, int]:
        asked = [one for one in parse_answers(result).questions if one.repeats is None]
        answered = sum(bool(question.found) for question in asked)
        return {"answered": answered, "unanswered": len(asked) - answered}

    def view(self, result: Fields) -> "Text":
        return answered_view(parse_answers(result), searched=self.index is not None)

    def on_gpu(self) -> bool:
        return self.segmenting.on_gpu()


@dataclass(frozen=True)
class ArchiveStep(AnswerStep):
    """With an index, a question needs no context."""

    reads = Kind("record", ("question",), ("id", "context"), otherwise=POSTS)
    shape = _shape({**_ANSWER, "source": _SOURCE})

    def identity(self) -> str:
        assert self.index
        return f"{super().identity()} {index_identity(self.index, self.segmenting.models)}"


@with_run_options()
def answer(
    options: RunOptions,
    index: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Look up unanswered questions in this index's posts."),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="Also list up to N replies' answers to each.")
    ] = 1,
    span: SpanOption = None,
    fast: FastOption = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Answer each question of a post from its replies, or a `question` from its `context`."""
    from toikake.runs.run import run

    segmenting = SegmentStep(tuple(models or ()), fast, lang, device)
    if index:
        check_index(index, segmenting.models, device)
    return run((ArchiveStep if index else AnswerStep)(segmenting, span, index, top), options)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(answer)
    train.command("answers")(answers_training.train_answers)
    evaluate.command("answers")(answers_evaluation.evaluate_answers)
    export.command("tips")(answers_export.export_tips)
