"""`train` for the tasks `sentences`, `segments` and `types`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import (
    DeviceOption,
    ModelOutputOption,
    ModelsOption,
    SeedOption,
)
from toikake.cli.training import (
    BackboneOption,
    BaseOption,
    DevOption,
    EpochsOption,
    LabelledFiles,
    LayersOption,
    LearningRateOption,
    TextsOption,
    run_training,
)
from toikake.core.terminal import say
from toikake.encoder.job import AdapterOptions, TrainingJob


def train_sentences(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    seed: SeedOption = 0,
) -> None:
    """Train the sentence splitter on posts with `sentences`."""
    from toikake.segmenter.training.sentences import train_sentences as train

    run_training(TrainingJob("sentences", output, files, dev or (), texts or (), seed=seed), train)


def train_segments(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    base: BaseOption = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Results of `segment` to learn types from. Repeatable."),
    ] = None,
    seed: SeedOption = 0,
) -> None:
    """Train the CRF on posts with `segments`. A stopped training goes on when repeated."""
    from toikake.segmenter.training.segments import train_segments as train

    job = TrainingJob("segments", output, files, dev or (), texts or (), base, seed)
    run_training(job, partial(train, tell=say, predictions=predictions or ()))


def train_types(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    base: BaseOption = None,
    backbone: BackboneOption = None,
    layers: LayersOption = None,
    epochs: EpochsOption = 2,
    learning_rate: LearningRateOption = None,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Batch lone questions eight to each category.")
    ] = False,
    teachers: Annotated[
        list[Path] | None,
        typer.Option("--teacher", metavar="DIR", help="A `types` model to learn from. Repeatable."),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Posts for the teachers to read. Repeatable."),
    ] = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Train the transformer on posts with `segments`, and questions with a type or category.

    A stopped training goes on when repeated.
    """
    from toikake.segmenter.training.types import train_types as train

    adapter = AdapterOptions(backbone, layers, epochs, learning_rate, device)
    job = TrainingJob("types", output, files, dev or (), texts or (), base, seed, adapter)
    run_training(
        job, lambda job: train(job, balanced, models or (), teachers or (), unlabelled or ())
    )


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    train.command("sentences")(train_sentences)
    train.command("segments")(train_segments)
    train.command("types")(train_types)
