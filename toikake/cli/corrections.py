"""`export label-studio`, `export doccano` and `import`: the correction loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import (
    DeviceOption,
    FastOption,
    LangOption,
    ModelsOption,
    with_run_options,
)
from toikake.cli.segment import SegmentStep
from toikake.core.errors import CallError, InputError
from toikake.core.records import AS_WRITTEN, POSTS, Fields, Kind
from toikake.core.terminal import say
from toikake.corpora.annotation.sheet import Sheet, Task
from toikake.relations.labels import RELATIONS
from toikake.runs.step import RunOptions, Sink, Step

_NOUNS = {"segments": "posts", "relations": "pairs", "answers": "questions"}


@dataclass(frozen=True)
class ProposeStep(Step):
    """Gives the sheets of a result."""

    task: Task

    reads = AS_WRITTEN

    def identity(self) -> str:
        return f"propose {self.task}"

    def load(self, threads: int) -> Callable[[Fields], list[Sheet]]:
        from toikake.corpora.annotation.proposals import propose

        return partial(propose, self.task)

    def count(self, result: list[Sheet]) -> Mapping[str, int]:
        return {"with nothing to correct": not result}


@dataclass(frozen=True)
class ProposeSegmentsStep(ProposeStep):
    """Takes posts as well, and segments them first."""

    segmenting: SegmentStep

    reads = Kind("post", ("relation",), otherwise=POSTS)

    def load(self, threads: int) -> Callable[[Fields], list[Sheet]]:
        propose = super().load(threads)

        def sheets(fields: Fields) -> list[Sheet]:
            if "relation" in fields and "body" not in fields:
                raise InputError("these are pairs, not posts; give --task relations")
            return propose(self.segmenting.with_segments(fields, threads))

        return sheets

    def on_gpu(self) -> bool:
        return self.segmenting.on_gpu()


def _exporter(tool: str, suffix: str) -> Callable[..., None]:
    @with_run_options(without=("output", "to"))
    def export(
        options: RunOptions,
        output: Annotated[
            Path,
            typer.Option("--output", "-o", metavar="FILE", help=f"The {suffix} file to write."),
        ],
        task: Annotated[
            Task, typer.Option(help="What to correct. Relations and answers need results.")
        ] = "segments",
        limit: Annotated[
            int | None, typer.Option(min=1, metavar="N", help="Write only so many.")
        ] = None,
        at_random: Annotated[
            bool, typer.Option("--random", help="Draw at random, as a test set needs.")
        ] = False,
        exclude: Annotated[
            list[Path] | None,
            typer.Option(metavar="FILE", help="Leave out what this export or labelled file holds."),
        ] = None,
        fast: FastOption = False,
        lang: LangOption = None,
        models: ModelsOption = None,
        device: DeviceOption = "cpu",
    ) -> int:
        from toikake.core.atomic import atomic_path
        from toikake.corpora.annotation import doccano, label_studio
        from toikake.corpora.annotation.selection import SheetSelection, fingerprints
        from toikake.runs.run import run

        config = output.with_suffix(".xml") if tool == "label-studio" else None
        if output.suffix != suffix:
            raise CallError(f"{output}: {tool} goes by the suffix; name the file {suffix}")
        if output.exists():
            raise CallError(f"{output}: exists, and may hold labels; remove it or give another -o")
        wanted = label_studio.config(task, RELATIONS).encode()
        if config and config.exists() and config.read_bytes() != wanted:
            raise CallError(f"{config}: would be replaced by the config; give another -o")
        selection = SheetSelection(limit, at_random, fingerprints(exclude or ()))
        segmenting = SegmentStep(tuple(models or ()), fast, lang, device)
        step = ProposeSegmentsStep(task, segmenting) if task == "segments" else ProposeStep(task)
        with atomic_path(output) as scratch:  # a bad path fails before the long work
            status = run(step, options, Sink(selection.offer))
            if not (sheets := selection.sheets()):
                raise InputError(f"no {_NOUNS[task]} to correct, so nothing is written")
            with scratch.open("wb") as file:
                file.writelines((label_studio if config else doccano).encode(sheets))
        order = "drawn at random" if at_random else "least confident first"
        say(f"wrote {len(sheets):,} of {selection.offered:,} {_NOUNS[task]} to {output}, {order}")
        if config:
            config.write_bytes(wanted)
            say(f"wrote the labelling config to {config}")
        return status

    return export


@dataclass(frozen=True)
class ImportStep(Step):
    """Gives a labelled record, or the reason why there is none."""

    approved: bool

    reads = AS_WRITTEN

    def identity(self) -> str:
        return f"import {self.approved}"

    def load(self, threads: int) -> Callable[[Fields], Fields | str]:
        from toikake.corpora.annotation.corrections import UncheckedError, corrected_record

        def labelled(record: Fields) -> Fields | str:
            try:
                return corrected_record(record, self.approved) or "not annotated"
            except UncheckedError:
                return "with no sign of a check (if all were approved, give --approved)"

        return labelled

    def count(self, result: Fields | str) -> Mapping[str, int]:
        return {f"left out, {result}" if isinstance(result, str) else "labelled": 1}


@with_run_options(without=("columns", "replies", "reply_columns", "to", "workers", "ray"))
def import_corrections(
    options: RunOptions,
    approved: Annotated[
        bool,
        typer.Option("--approved", help="doccano exported only approved examples: keep them all."),
    ] = False,
) -> int:
    """Turn what Label Studio or doccano exported into labelled JSON Lines."""
    from toikake.corpora.finding import plain_suffix
    from toikake.corpora.shapes import Shape
    from toikake.runs.run import open_results, run

    if options.output and plain_suffix(options.output.name) not in (".jsonl", ".json", ""):
        raise CallError(f"{options.output}: labelled records are JSON Lines; name it .jsonl")
    with open_results(replace(options, to="jsonl"), Shape({}), str) as write:
        sink = Sink(lambda record: isinstance(record, dict) and write(record))
        return run(ImportStep(approved), replace(options, output=None, workers=1), sink)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    for tool, suffix, help in (
        ("label-studio", ".json", "Write predictions to correct as tasks, with their config."),
        ("doccano", ".jsonl", "Write predictions to correct as a doccano dataset."),
    ):
        export.command(tool, help=help)(_exporter(tool, suffix))
    app.command("import")(import_corrections)
