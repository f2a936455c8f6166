"""`train answers`."""

from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, ModelOutputOption, SeedOption
from toikake.cli.training import (
    BackboneOption,
    BaseOption,
    DevOption,
    EpochsOption,
    LayersOption,
    LearningRateOption,
    TextsOption,
    run_training,
)
from toikake.core.terminal import say
from toikake.encoder.job import AdapterOptions, TrainingJob
from toikake.tipqa.evaluation.questions import Regime


def train_answers(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE[:N]...",
            help="SQuAD files, or posts with replies, labelled or not. N samples N questions.",
        ),
    ],
    output: ModelOutputOption,
    regime: Annotated[
        Regime, typer.Option(help="Learn from the files of phrases, those of tips, or both.")
    ] = "mixed",
    dev: DevOption = None,
    texts: TextsOption = None,
    base: BaseOption = None,
    backbone: BackboneOption = None,
    layers: LayersOption = None,
    skipped: Annotated[
        list[int] | None,
        typer.Option("--skip-layer", metavar="N", help="A layer to leave out, from 1. Repeatable."),
    ] = None,
    epochs: EpochsOption = 1,
    learning_rate: LearningRateOption = None,
    mismatched: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="The share of factoid passages also shown with a lookalike."
        ),
    ] = 0.3,
    strays: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="The share of tips' questions also shown with another post's reply."
        ),
    ] = 0.6,
    non_answers: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Replies that answer nothing, such as canned receipts."),
    ] = None,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Train the span reader. A stopped training goes on when repeated."""
    from toikake.tipqa.training.examples import ExampleMix
    from toikake.tipqa.training.non_answers import NonAnswers
    from toikake.tipqa.training.reader import train_reader

    adapter = AdapterOptions(backbone, layers, epochs, learning_rate, device)
    job = TrainingJob("answers", output, files, dev or (), texts or (), base, seed, adapter)
    mix = ExampleMix(mismatched, strays, NonAnswers(non_answers or ()))
    run_training(job, lambda job: train_reader(job, regime, mix, skipped or (), say))
