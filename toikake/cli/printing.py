"""Training progress and scores, as every `train` and `evaluate` command prints them."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from toikake.core.progress import progress_bar
from toikake.core.terminal import cell_text, show

if TYPE_CHECKING:
    from rich.table import Table

Item = TypeVar("Item")

_JSON_ONLY = ("errors",)


@contextmanager
def training_progress(title: str = "training") -> Iterator[Callable[[int, int, float], None]]:
    """Yield an `on_step(step, steps, loss)` that draws a bar, or writes lines to a log."""
    smoothed: float | None = None
    with progress_bar(title) as update:

        def on_step(step: int, steps: int, loss: float) -> None:
            nonlocal smoothed
            smoothed = loss if smoothed is None else 0.95 * smoothed + 0.05 * loss
            update(step / steps, f"step {step:,}/{steps:,}, loss {smoothed:.3f}")

        yield on_step


def with_progress(items: Sequence[Item], noun: str, title: str = "scoring") -> Iterator[Item]:
    with progress_bar(title) as update:
        for done, item in enumerate(items):
            update(done / len(items), f"{done:,} of {len(items):,} {noun}")
            yield item


def print_scores(scores: Mapping[str, Any], as_json: bool = False, title: str = "") -> None:
    """Print JSON, or tables: one of the plain values, and one for each {row: {column: value}}."""
    if as_json:
        json.dump(scores, sys.stdout, ensure_ascii=False, indent=1)
        print()
        return
    for table in _tables(scores, title):
        show(table)


def _tables(scores: Mapping[str, Any], title: str) -> Iterator["Table"]:
    scores = {name: value for name, value in scores.items() if name not in _JSON_ONLY}
    nested = {name: value for name, value in scores.items() if isinstance(value, Mapping)}
    rows = {
        name: row
        for name, row in nested.items()
        if not any(isinstance(value, Mapping | list) for value in row.values())
    }
    if plain := {name: {"": value} for name, value in scores.items() if name not in nested}:
        yield _table(plain, title)
    is_grid = len(rows) == len(scores) > 1
    if is_grid:
        yield _table(rows, title)
    else:
        for name, inner in nested.items():
            yield from _tables(inner, f"{title} {name}".strip())


def _table(rows: Mapping[str, Mapping[str, Any]], title: str) -> "Table":
    from rich import box
    from rich.table import Column, Table

    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    if set(names) <= set(rows):  # a confusion matrix: the same order both ways
        names = [name for name in rows if name in names]
    columns = [Column(str(name), justify="right", overflow="fold") for name in names]
    table = Table(
        Column(title, overflow="fold"), *columns, box=box.SIMPLE_HEAD, collapse_padding=True
    )
    table.show_header = bool(title or any(names))
    for label, row in rows.items():
        table.add_row(str(label), *(cell_text(row.get(name)) for name in names))
    return table
