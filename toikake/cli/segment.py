"""`segment`, `classify` and `stats`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from toikake.cli.options import (
    DeviceOption,
    FastOption,
    JsonOption,
    LangOption,
    ModelsOption,
    with_run_options,
)
from toikake.cli.printing import print_scores
from toikake.cli.segment_views import post_view, question_view
from toikake.core.manifest import model_identity
from toikake.core.models import find_model, models_identity, segmenter_tasks
from toikake.core.post import as_post, text_field
from toikake.core.records import POSTS, QUESTIONS, Fields, Kind
from toikake.core.segments import CATEGORIES, TYPES
from toikake.corpora.shapes import SEGMENTED_POST_COLUMNS, Shape
from toikake.runs.step import RunOptions, Sink, Step
from toikake.segmenter.statistics import Statistics

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.core.models import Device


@dataclass(frozen=True)
class SegmentStep(Step):
    models: tuple[Path, ...] = ()
    fast: bool = False
    lang: str | None = None
    device: "Device" = "cpu"

    shape = Shape(SEGMENTED_POST_COLUMNS, rows="segments")

    def identity(self) -> str:
        models = models_identity(segmenter_tasks(self.fast), self.models)
        return f"segment {models} {self.lang} {self.device}"

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list[Fields]]:
        from toikake.api.segmenting import shared_segmenter

        segmenter = shared_segmenter(self.models, self.fast, self.device, threads)

        def segment_all(records: list[Fields]) -> list[Fields]:
            posts = segmenter.segment_all(list(map(as_post, records)), self.lang)
            return [post.to_dict() for post in posts]

        return segment_all

    def count(self, result: Fields) -> Mapping[str, int]:
        if result["lang"] in ("ja", "en"):
            return {"segments": len(result["segments"])}
        return {"in other languages": 1}

    def view(self, result: Fields) -> "Text":
        return post_view(result)


@dataclass(frozen=True)
class ClassifyStep(Step):
    models: tuple[Path, ...] = ()
    device: "Device" = "cpu"

    reads = QUESTIONS
    shape = Shape(
        {
            **dict.fromkeys(["id", "question", "type", "category"], str),
            **dict.fromkeys(["type_score", "category_score"], float),
            "type_scores": dict.fromkeys(TYPES, float),
            "category_scores": dict.fromkeys(CATEGORIES, float),
        }
    )

    def identity(self) -> str:
        return f"classify {model_identity(find_model('types', self.models))} {self.device}"

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.api.segmenting import shared_classifier

        classifier = shared_classifier(self.models, self.device, threads)

        def classify(fields: Fields) -> Fields:
            question = text_field(fields, "question")
            return {**fields, "question": question, **classifier.classify(question).to_dict()}

        return classify

    def view(self, result: Fields) -> "Text":
        return question_view(result)


@dataclass(frozen=True)
class LabelStep(Step):
    """Passes on what has its labels, and segments or classifies the rest."""

    segmenting: SegmentStep

    reads = Kind("record", QUESTIONS.required, QUESTIONS.optional, otherwise=POSTS)

    def identity(self) -> str:
        return f"label {self.segmenting.identity()}"

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list[Fields]]:
        classifying = ClassifyStep(self.segmenting.models, self.segmenting.device)
        segmenter = cache(partial(self.segmenting.load_batch, threads))  # results need no model
        classifier = cache(partial(classifying.load, threads))

        def label_all(records: list[Fields]) -> list[Fields]:
            posts = {n: fields for n, fields in enumerate(records) if _is_raw_post(fields)}
            done = dict(zip(posts, segmenter()([*posts.values()]), strict=True)) if posts else {}
            return [
                classifier()(fields) if _is_raw_question(fields) else done.get(n, fields)
                for n, fields in enumerate(records)
            ]

        return label_all

    def on_gpu(self) -> bool:
        return self.segmenting.on_gpu()


def _is_raw_post(fields: Fields) -> bool:
    if "segments" in fields:
        from toikake.corpora.labelled import as_labelled

        as_labelled(fields)  # refuses segments of any other form
    return "segments" not in fields and "question" not in fields


def _is_raw_question(fields: Fields) -> bool:
    is_question = "question" in fields and "segments" not in fields
    return is_question and fields.get("category") not in CATEGORIES


@with_run_options()
def segment(
    options: RunOptions,
    fast: FastOption = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Find the questions in posts, each with its type and category."""
    from toikake.runs.run import run

    return run(SegmentStep(tuple(models or ()), fast, lang, device), options)


@with_run_options()
def classify(options: RunOptions, models: ModelsOption = None, device: DeviceOption = "cpu") -> int:
    """Give each question its type and category. In plain text, each line is a question."""
    from toikake.runs.run import run

    return run(ClassifyStep(tuple(models or ()), device), options)


@with_run_options(without=("output", "to"))
def stats(
    options: RunOptions,
    fast: FastOption = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> int:
    """Count types, categories and questions in a post, in posts, questions or results."""
    from toikake.runs.run import run

    statistics = Statistics()
    step = LabelStep(SegmentStep(tuple(models or ()), fast, lang, device))
    status = run(step, options, Sink(statistics.add))
    print_scores(statistics.summary(), as_json)
    return status


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    for command in (segment, classify, stats):
        app.command()(command)
