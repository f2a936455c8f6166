"""`relate`, and the registration of the other commands on relations and search."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli import duplicates, index, relations_evaluation, relations_training
from toikake.cli.options import DeviceOption, ModelsOption, with_run_options
from toikake.cli.relations_views import relation_view
from toikake.core.merging import add_results
from toikake.core.models import Device, find_model, model_folders, models_identity
from toikake.core.post import text_field
from toikake.core.records import PAIRS, Fields
from toikake.corpora.shapes import Shape
from toikake.relations.labels import RELATIONS, TASK
from toikake.runs.step import RunOptions, Step

if TYPE_CHECKING:
    from rich.text import Text


@dataclass(frozen=True)
class RelateStep(Step):
    models: tuple[Path, ...]
    device: Device
    explain: bool

    reads = PAIRS
    shape = Shape(
        {
            **dict.fromkeys(["id", "reference", "input", "relation"], str),
            "scores": dict.fromkeys(RELATIONS, float),
            **dict.fromkeys(["entailment", "usefulness"], float),
            "shortened": bool,
        }
    )

    def identity(self) -> str:
        return f"{self!r} {models_identity([TASK], self.models)}"

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.relations.model.classifier import load_relation_model

        model = load_relation_model(find_model(TASK, self.models), self.device, threads)

        def relate(fields: Fields) -> Fields:
            texts = {key: text_field(fields, key) for key in ("reference", "input")}
            found = model.relate(**texts)
            explained = {"features": dict(found.features)} if self.explain else {}
            return add_results(fields | texts, found.to_dict() | explained)

        return relate

    def count(self, result: Fields) -> Mapping[str, int]:
        return {result["relation"]: 1, "shortened": result["shortened"]}

    def view(self, result: Fields) -> "Text":
        return relation_view(result, self.explain)


@with_run_options()
def relate(
    options: RunOptions,
    explain: Annotated[bool, typer.Option("--explain", help="Add each pair's features.")] = False,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Say how each `input` question relates to its `reference`."""
    from toikake.runs.run import run

    return run(RelateStep(model_folders(models), device, explain), options)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(relate)
    app.command()(duplicates.duplicates)
    app.add_typer(index.commands, name="index")
    train.command("relations")(relations_training.train_relations)
    train.command("search")(relations_training.train_search)
    evaluate.command("relations")(relations_evaluation.evaluate_relations)
    evaluate.command("search")(relations_evaluation.evaluate_search)
