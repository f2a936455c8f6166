"""What the `train` commands of all tasks share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.printing import print_scores, training_progress
from toikake.core.manifest import Manifest
from toikake.core.models import SHIPPED, shipped_model
from toikake.core.terminal import say
from toikake.encoder.job import TrainingJob

LabelledFiles = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled files.")]
DevOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--dev", metavar="FILE", help="Held-out labelled data, to calibrate and score on."
    ),
]
TextsOption = Annotated[
    list[Path] | None,
    typer.Option("--texts", metavar="FILE", help="The posts of records that hold labels alone."),
]
BaseOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR|shipped", help="Adapt this model instead of starting anew."),
]
BackboneOption = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="Another pretrained encoder.")
]
LayersOption = Annotated[
    int | None, typer.Option(min=1, help="How many of the backbone's to use, from the lowest.")
]
EpochsOption = Annotated[
    int, typer.Option(min=0, help="Passes over the data. 0 keeps the adapter of --base.")
]
LearningRateOption = Annotated[
    float | None, typer.Option(min=0, help="Default: about 0.001, or 0.0003 with --base.")
]


def run_training(job: TrainingJob, train: Callable[[TrainingJob], Manifest]) -> None:
    """Train with a progress bar, and print the scores. `job.base` may be the word `shipped`."""
    base = shipped_model(job.task) if str(job.base) == SHIPPED else job.base
    with training_progress(job.task) as on_step:
        manifest = train(replace(job, base=base, on_step=on_step))
    report_model(manifest, job.folder)


def report_model(manifest: Manifest, output: Path) -> None:
    if manifest.scores:
        print_scores(manifest.scores, title="dev")
    say(f"wrote the `{manifest.task}` model; use it with --model {output}")
