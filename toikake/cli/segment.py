"""`segment`, `classify` and `stats`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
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
from toikake.core.merging import add_results
from toikake.core.models import Device, find_model, models_identity, segmenter_tasks
from toikake.core.post import Post, as_post, text_field
from toikake.core.records import POSTS, QUESTIONS, Fields, Kind
from toikake.core.results import LoneResult, NoResultError, PostResult, QuestionResult, parse_result
from toikake.core.segments import CATEGORIES, TYPES, as_labelled
from toikake.corpora.shapes import SEGMENTED_POST_COLUMNS, Shape
from toikake.runs.step import RunOptions, Sink, Step
from toikake.segmenter.statistics import Found, Statistics
from toikake.text.language import LANGUAGES

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.segmenter.model.pipeline import Segmenter


@dataclass(frozen=True)
class SegmentStep(Step):
    models: tuple[Path, ...] = ()
    fast: bool = False
    lang: str | None = None
    device: Device = "cpu"

    shape = Shape(SEGMENTED_POST_COLUMNS, rows="segments")

    def identity(self) -> str:
        models = models_identity(segmenter_tasks(self.fast), self.models)
        return f"segment {models} {self.lang} {self.device}"

    def segmenter(self, threads: int) -> "Segmenter":
        from toikake.segmenter.model.pipeline import shared_segmenter

        return shared_segmenter(self.models, self.fast, self.device, threads)

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list[Fields]]:
        segmenter = self.segmenter(threads)

        def segment_all(records: list[Fields]) -> list[Fields]:
            posts = segmenter.segment_all(list(map(as_post, records)), self.lang)
            return [post.to_dict() for post in posts]

        return segment_all

    def with_segments(self, record: Fields, threads: int) -> Fields:
        """A labelled post or a result stays as it is, and needs no model."""
        if isinstance(record.get("segments"), list):
            return record
        return self.segmenter(threads).segment(as_post(record), self.lang).to_dict()

    def count(self, result: Fields) -> Mapping[str, int]:
        if result["lang"] in LANGUAGES:
            return {"segments": len(result["segments"])}
        return {"in other languages": 1}

    def view(self, result: Fields) -> "Text":
        return post_view(as_labelled(result))


@dataclass(frozen=True)
class ClassifyStep(Step):
    models: tuple[Path, ...] = ()
    device: Device = "cpu"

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
        from toikake.segmenter.model.pipeline import shared_classifier

        classifier = shared_classifier(self.models, self.device, threads)

        def classify(fields: Fields) -> Fields:
            question = text_field(fields, "question")
            labels = classifier.classify(question).to_dict()
            return add_results({**fields, "question": question}, labels)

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

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list[Found]]:
        return partial(self._label_all, threads=threads)  # results need no model, so none loads yet

    def _label_all(self, records: list[Fields], threads: int) -> list[Found]:
        labelled = [self._label_or_post(record, threads) for record in records]
        posts = [one for one in labelled if isinstance(one, Post)]
        options = self.segmenting
        done = iter(options.segmenter(threads).segment_all(posts, options.lang) if posts else ())
        return [next(done).segments if isinstance(one, Post) else one for one in labelled]

    def _label_or_post(self, record: Fields, threads: int) -> Found | Post:
        """A post is left to be segmented with the rest of its batch."""
        with suppress(NoResultError):
            match parse_result(record):
                case PostResult(labelled):
                    return labelled.segments
                case LoneResult(questions=[question]) if question.category:
                    return question
        if "question" not in record:
            return as_post(record)
        from toikake.segmenter.model.pipeline import shared_classifier

        text = text_field(record, "question")
        classifier = shared_classifier(self.segmenting.models, self.segmenting.device, threads)
        labels = classifier.classify(text)
        return QuestionResult(text, labels.type, labels.category)

    def on_gpu(self) -> bool:
        return self.segmenting.on_gpu()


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
