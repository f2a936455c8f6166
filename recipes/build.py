"""Train a model by its recipe. Run again, it goes on where it stopped."""

import hashlib
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Annotated, Any

import typer

from recipes.splits import MISSING_FILE, write_bytes
from toikake.core.errors import InputError
from toikake.core.manifest import file_digest, read_manifest
from toikake.core.models import shipped_model
from toikake.core.terminal import say
from toikake.encoder.job import TrainingJob, copy_model

_STRING = re.compile(r'"([\w:.]+)"')  # in a line of labels, whatever might be an id or a digest


@dataclass(frozen=True)
class RecipeStage:
    arguments: list[str]
    output: Path
    program: str = "toikake"  # a module, which takes the arguments and `-o OUTPUT`

    @property
    def receipt(self) -> Path:
        """Holds the stage's fingerprint once it is done."""
        return self.output.with_name(f"{self.output.name}.done")

    def files(self) -> list[Path]:
        """Whatever its arguments might name, without the N of FILE:N."""
        return [Path(re.sub(r":\d+$", "", word)) for word in self.arguments]

    def fingerprint(self, earlier: str) -> str:
        """Changes with the arguments, the files that they name, and any earlier stage."""
        digests = [file_digest(f) for f in self.files() if f.is_file()]
        return hashlib.sha256(repr([earlier, self.arguments, digests]).encode()).hexdigest()


def read_stages(recipe: Mapping[str, Any], data: Path, build: Path) -> Iterator[RecipeStage]:
    """A stage with a `command` makes a file. Any other trains on from the one before."""
    base: dict[str, Any] = {}
    for stage in recipe["stage"]:
        own = dict(stage)
        output, program = build / own.pop("name"), own.pop("program", "toikake")
        if "command" in own:
            words = own["command"]
        else:
            options = base | recipe.get("every-stage", {}) | own
            words = ["train", recipe["task"], *options.pop("files"), *_flags(options)]
            base = {"base": f"$BUILD/{output.name}"}
        arguments = [Template(word).substitute(DATA=data, BUILD=build) for word in words]
        yield RecipeStage(arguments, output, program)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not False:
                yield from [f"--{name}"] if value is True else [f"--{name}", str(value)]


def without_missing(stages: list[RecipeStage], missing: Set[str], build: Path) -> list[RecipeStage]:
    """The stages, on copies of the label files that lack the records of `missing` texts."""
    for path in sorted({f for stage in stages for f in stage.files() if _is_labels(f)}):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if missing.isdisjoint(_STRING.findall(line.decode()))]
        say(f"{path}: {len(kept):,} of {len(lines):,} records have their texts")
        write_bytes(build / path, b"".join(kept))
    return [
        replace(s, arguments=[str(build / w) if _is_labels(Path(w)) else w for w in s.arguments])
        for s in stages
    ]


def _is_labels(path: Path) -> bool:
    return path.parent.is_relative_to("labels")


def run_stages(stages: list[RecipeStage]) -> None:
    fingerprint = ""
    for stage in stages:
        fingerprint = stage.fingerprint(fingerprint)
        receipt = stage.receipt
        if stage.output.exists() and receipt.exists() and receipt.read_text() == fingerprint:
            say(f"{stage.output}: done before")
            continue
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.unlink(missing_ok=True)
        call = [stage.program, *stage.arguments, "-o", str(stage.output)]
        say(shlex.join(call))
        if subprocess.run([sys.executable, "-m", *call], check=False).returncode:
            raise InputError(f"{stage.output}: the stage failed; a rerun goes on from here")
        receipt.write_text(fingerprint)


def install(model: Path, folder: Path) -> None:
    manifest = read_manifest(model)
    if folder == shipped_model(manifest.task):
        shutil.rmtree(folder, ignore_errors=True)  # or a file of the old model might ship too
    job = TrainingJob(manifest.task, folder)
    job.begin()
    copy_model(model, job.draft)
    job.finish(manifest, manifest.scores)


def build_model(
    recipe: Path,
    data: Annotated[Path, typer.Option(help="The folder that `make data` fills.")],
    build: Annotated[Path, typer.Option(help="The folder for the stages.")],
    output: Annotated[Path | None, typer.Option(help="Default: the shipped model's.")] = None,
) -> None:
    fields = tomllib.loads(recipe.read_text(encoding="utf-8"))
    stages = list(read_stages(fields, data, build))
    # Before the first stage, as the one that lacks a file may be hours away.
    needed = {f for stage in stages for f in stage.files() if f.is_relative_to(data)}
    if absent := sorted(str(f) for f in needed if not f.exists() and f.suffix):
        raise InputError(f"missing: {', '.join(absent)}; see docs/rebuilding.md")
    if (data / MISSING_FILE).exists():
        stages = without_missing(stages, set((data / MISSING_FILE).read_text().split()), build)
    run_stages(stages)
    folder = output or shipped_model(fields["task"])
    install(stages[-1].output, folder)
    say(f"the `{fields['task']}` model is in {folder}")


if __name__ == "__main__":
    try:
        typer.run(build_model)
    except InputError as error:
        sys.exit(str(error))
