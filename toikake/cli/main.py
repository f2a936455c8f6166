"""The `toikake` command: its groups, and how each kind of failure ends."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from toikake.core.errors import (
    EXTRAS,
    CallError,
    InputError,
    ModelError,
    RecordError,
    install_advice,
)
from toikake.core.terminal import say

FAILED, WRONG_CALL = 1, 2
COMMAND_MODULES = (
    "segment",
    "segment_training",
    "segment_evaluation",
    "relations",
    "answers",
    "faq",
    "pairs",
    "serve",
    "report",
    "corrections",
)


def _group(help: str) -> typer.Typer:
    # Plain help: drawing it with rich would double the time that --help takes.
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


app = _group("Find the questions inside community-QA posts, in Japanese and English.")
train = _group("Train a model on labelled files.")
evaluate = _group("Score a model on labelled files.")
export = _group("Write posts or results in a form that other tools read.")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"toikake {version('toikake')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


for _name in COMMAND_MODULES:
    import_module(f"toikake.cli.{_name}").register(app, train, evaluate, export)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(export, name="export")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="toikake")
    except CallError as error:
        _fail(str(error), WRONG_CALL)
    except (InputError, RecordError, ModelError) as error:
        _fail(str(error), FAILED)
    except ModuleNotFoundError as error:
        if (module := str(error.name).partition(".")[0]) not in EXTRAS:
            raise
        _fail(f"this command needs {module}; {install_advice(module)}", FAILED)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _drop_unwritable_output()
        _fail(f"{place}{error.strerror or error}", FAILED)


def _fail(message: str, status: int) -> NoReturn:
    say(f"toikake: {message}")
    sys.exit(status)


def _drop_unwritable_output() -> None:
    """Python would otherwise try a full disk again as it exits, and print that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
