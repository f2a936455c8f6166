"""What the `train` commands of all tasks share."""

from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.printing import print_scores
from toikake.core.manifest import Manifest
from toikake.core.models import SHIPPED
from toikake.core.terminal import say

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


def base_folder(base: str | None, shipped: Path) -> Path | None:
    return shipped if base == SHIPPED else Path(base) if base else None


def report_model(manifest: Manifest, output: Path) -> None:
    if manifest.scores:
        print_scores(manifest.scores, title="dev")
    say(f"wrote the `{manifest.task}` model; use it with --model {output}")
