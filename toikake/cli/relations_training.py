"""`train relations` and `evaluate relations`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import (
    BaseOption,
    DeviceOption,
    JsonOption,
    ModelOutputOption,
    ModelsOption,
    SeedOption,
)
from toikake.cli.printing import print_scores, training_progress
from toikake.cli.training import TextsOption, base_folder, report_model
from toikake.core.errors import CallError
from toikake.core.models import find_model, shipped_model
from toikake.core.progress import progress_bar
from toikake.core.terminal import say
from toikake.encoder.hub import DEFAULT_BACKBONE
from toikake.relations.defaults import EPOCHS, LEARNING_RATE

if TYPE_CHECKING:
    from toikake.relations.pairs import Pair

PairFiles = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Labelled or linked pairs, or a Stack Exchange dump."),
]


def train(
    files: PairFiles,
    output: ModelOutputOption,
    dev: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Held-out pairs to score on.")
    ] = None,
    base: BaseOption = None,
    new_svm: Annotated[
        bool, typer.Option("--new-svm", help="Take only the cross-encoder from --base.")
    ] = False,
    texts: TextsOption = None,
    epochs: Annotated[
        int, typer.Option(min=0, help="The cross-encoder's passes; 0 trains only the SVM.")
    ] = EPOCHS,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="Default: 0.001, or 0.0003 with --base.")
    ] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Instead of the shipped model's.")
    ] = None,
    layers: Annotated[
        int | None, typer.Option(min=1, help="How many of the backbone's to use. Default: all.")
    ] = None,
    parser: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A spaCy pipeline such as ja_ginza, which the model will need, or `none`. "
            "Default: the base's, else en_core_web_sm if it is installed.",
        ),
    ] = None,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Train the cross-encoder and the SVM on pairs. A stopped training goes on when repeated."""
    from toikake.relations.pair_files import read_pairs
    from toikake.relations.training import Recipe, train_relations

    if base and (backbone or layers):
        raise CallError("--base brings its own backbone; leave out --backbone and --layers")
    recipe = Recipe(
        base=base_folder(base, shipped_model("relations")),
        new_svm=new_svm,
        backbone=backbone or DEFAULT_BACKBONE,
        layers=layers,
        epochs=epochs,
        learning_rate=learning_rate or LEARNING_RATE * (0.3 if base else 1),
        parsers=[name for name in parser if name != "none"] if parser else None,
        seed=seed,
        device=device,
    )
    pairs, held_out = (read_pairs(paths or (), texts or (), seed, say) for paths in (files, dev))
    with training_progress("relations") as on_step:
        manifest = train_relations(pairs, output, recipe, held_out, on_step)
    parsers, used = manifest.settings["parsers"], manifest.settings["pairs"]["svm"]
    say(f"pairs: {len(pairs):,}; in the SVM: {used:,}; parsers: {', '.join(parsers) or 'none'}")
    report_model(manifest, output)


def evaluate(
    files: PairFiles,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Add a five-fold ablation of the features.")
    ] = False,
    duplicates: Annotated[
        bool, typer.Option("--duplicates", help="Add `duplicates` on all the questions together.")
    ] = False,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score a `relations` model on pairs, beside the majority class."""
    from toikake.relations import evaluation
    from toikake.relations.model import load_model
    from toikake.relations.pair_files import read_pairs
    from toikake.relations.reader import load_reader

    pairs = read_pairs(files, warn=say)
    model = load_model(find_model("relations", models), device, threads=1)
    judged = evaluation.judge_pairs(model, _with_progress(pairs))
    scores = evaluation.pair_scores(judged)
    if ablation:
        scores["ablation"] = evaluation.ablation(judged)
    if duplicates:
        read = load_reader(models or (), None, device, threads=1)
        scores["duplicates"] = evaluation.duplicate_scores(pairs, model, read)
    print_scores(scores, as_json)


def _with_progress(pairs: "list[Pair]") -> "Iterator[Pair]":
    with progress_bar("judging") as update:
        for done, pair in enumerate(pairs):
            update(done / len(pairs), f"{done:,} of {len(pairs):,} pairs")
            yield pair
