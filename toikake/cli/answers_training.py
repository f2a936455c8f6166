"""`train answers`."""

from typing import Annotated

import typer

from toikake.cli.options import BaseOption, DeviceOption, ModelOutputOption, SeedOption
from toikake.cli.printing import training_progress
from toikake.cli.training import DevOption, TextsOption, base_folder, report_model
from toikake.core.errors import require_torch
from toikake.core.models import shipped_model
from toikake.core.terminal import say
from toikake.tipqa.model.questions import Regime


def train_answers(
    files: Annotated[
        list[str],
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
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Instead of the shipped reader's.")
    ] = None,
    layers: Annotated[
        int | None, typer.Option(min=1, help="Use only so many of the backbone's.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the data.")] = 1,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="Default: 0.0008, or 0.0003 with --base.")
    ] = None,
    mismatched: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="The share of factoid passages also shown with a lookalike."
        ),
    ] = 0.3,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Train the span reader. A stopped training goes on when repeated."""
    require_torch("training")
    from toikake.tipqa.gold import read_gold
    from toikake.tipqa.training.train import Recipe, in_regime, train_reader

    start = base_folder(base, shipped_model("answers"))
    rate = learning_rate or (3e-4 if start else 8e-4)
    recipe = Recipe(
        regime, backbone, layers, start, epochs, rate, seed, device == "cuda", mismatched
    )
    data = read_gold(files, texts or (), seed)
    held_out = read_gold([str(path) for path in dev or ()], texts or ())
    for file in data:
        unused = "" if in_regime(file.questions, regime) else f", not for the {regime} regime"
        labelled = sum(question.answers is not None for question in file.questions)
        counts = f"{len(file.questions):,} questions, {labelled:,} labelled"
        say(f"{file.path}: {counts}, answers are {file.questions[0].style}{unused}")
    with training_progress("answers") as on_step:
        manifest = train_reader(data, held_out, output, recipe, on_step)
    report_model(manifest, output)
