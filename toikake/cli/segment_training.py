"""`train` for the tasks `sentences`, `segments` and `types`."""

from typing import Annotated

import typer

from toikake.cli.options import (
    BaseOption,
    DeviceOption,
    ModelOutputOption,
    ModelsOption,
    SeedOption,
)
from toikake.cli.printing import training_progress
from toikake.cli.training import (
    DevOption,
    LabelledFiles,
    TextsOption,
    base_folder,
    report_model,
)
from toikake.core.errors import CallError, require_torch
from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.core.terminal import say
from toikake.encoder.hub import DEFAULT_BACKBONE, pin_backbone


def train_sentences(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    seed: SeedOption = 0,
) -> None:
    """Train the sentence splitter on posts with `sentences`."""
    from toikake.segmenter.training.models import Files, train_sentences_model

    report_model(train_sentences_model(Files(files, dev or (), texts or ()), output, seed), output)


def train_segments(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    base: BaseOption = None,
    seed: SeedOption = 0,
) -> None:
    """Train the CRF on posts with `segments`. A stopped training goes on when repeated."""
    from toikake.segmenter.training.models import Files, train_segments_model

    manifest = train_segments_model(
        Files(files, dev or (), texts or ()),
        output,
        base_folder(base, shipped_model("segments")),
        seed,
        on_language=lambda lang, posts: say(f"training on {posts:,} posts in {lang}"),
    )
    report_model(manifest, output)


def train_types(
    files: LabelledFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    texts: TextsOption = None,
    base: BaseOption = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Instead of the shipped model's.")
    ] = None,
    layers: Annotated[int, typer.Option(min=1, help="How many of the backbone's to use.")] = 8,
    epochs: Annotated[
        int, typer.Option(min=0, help="Passes; 0 refits only the word model and scores.")
    ] = 2,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="Default: 0.001, or 0.0003 with --base.")
    ] = None,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Batch lone questions eight to each category.")
    ] = False,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Train the transformer on posts with `segments`, and questions with a type or category.

    A stopped training goes on when repeated.
    """
    require_torch("training")
    from toikake.encoder.training import Schedule
    from toikake.segmenter.training.models import Files, train_types_model
    from toikake.segmenter.training.transformer import Recipe

    start = base_folder(base, shipped_model("types"))
    if start and backbone:
        raise CallError("a --base model brings its own backbone; leave out --backbone")
    inherited = read_manifest(start, "types").backbone if start else None
    recipe = Recipe(
        inherited or pin_backbone(backbone or DEFAULT_BACKBONE, layers),
        Schedule(learning_rate or (3e-4 if start else 1e-3), seed, cuda=device == "cuda"),
        epochs,
        balanced,
        start,
    )
    with training_progress("types") as on_step:
        data = Files(files, dev or (), texts or ())
        manifest = train_types_model(data, output, recipe, on_step, models or ())
    report_model(manifest, output)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    train.command("sentences")(train_sentences)
    train.command("segments")(train_segments)
    train.command("types")(train_types)
