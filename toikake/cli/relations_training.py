"""`train relations` and `train search`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, ModelOutputOption, ModelsOption, SeedOption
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
from toikake.core.models import model_folders
from toikake.core.terminal import say
from toikake.encoder.job import AdapterOptions, TrainingJob
from toikake.relations.defaults import EPOCHS

PairFiles = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Labelled or linked pairs, or a Stack Exchange dump."),
]


def train_relations(
    files: PairFiles,
    output: ModelOutputOption,
    dev: DevOption = None,
    base: BaseOption = None,
    new_svm: Annotated[
        bool, typer.Option("--new-svm", help="Take only the cross-encoder from --base.")
    ] = False,
    texts: TextsOption = None,
    epochs: EpochsOption = EPOCHS,
    learning_rate: LearningRateOption = None,
    backbone: BackboneOption = None,
    layers: LayersOption = None,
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
    from toikake.relations.training import classifier

    adapter = AdapterOptions(backbone, layers, epochs, learning_rate, device)
    job = TrainingJob("relations", output, files, dev or (), texts or (), base, seed, adapter)
    parsers = [name for name in parser if name != "none"] if parser else None
    run_training(
        job, partial(classifier.train_relations, new_svm=new_svm, parsers=parsers, tell=say)
    )


def train_search(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Archives with labelled queries, or labelled pairs."
        ),
    ],
    output: ModelOutputOption,
    rewordings: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Other labelled pairs, on which to adapt the embedder."),
    ] = None,
    texts: TextsOption = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the rewordings.")] = 3,
    backbone: BackboneOption = None,
    models: ModelsOption = None,
    seed: SeedOption = 0,
) -> None:
    """Train the embedder, and the relevance that ranks matches."""
    from toikake.core.errors import require_torch

    require_torch("training")
    from toikake.relations.training import relevance

    adapter = AdapterOptions(backbone, epochs=epochs)
    job = TrainingJob("search", output, files, texts=texts or (), seed=seed, adapter=adapter)
    train = partial(
        relevance.train_search, rewordings=rewordings or (), models=model_folders(models)
    )
    run_training(job, train)
