"""The JSON of any `evaluate` command as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Table(NamedTuple):
    title: str
    form: Literal["grid", "confusion", "errors"]
    columns: list[str]
    rows: Mapping[str, Mapping[str, Any]]


def score_tables(scores: Mapping[str, Any], title: str = "") -> Iterator[Table]:
    is_grid = all(_is_row(value) for value in scores.values())
    if title.endswith("confusion") and is_grid:
        labels = [*scores, *(label for row in scores.values() for label in row)]
        labels = sorted(set(labels), key=lambda label: (label.startswith("("), label))
        counts = {g: {p: int(scores.get(g, {}).get(p, 0)) for p in labels} for g in labels}
        yield Table(title, "confusion", labels, counts)
        return
    if rows := {name: value for name, value in scores.items() if is_grid}:
        yield _grid(title, rows)
        return
    for name, value in scores.items():
        inner = f"{title} · {name}" if title else name
        if isinstance(value, Mapping):
            yield from score_tables(value, inner)
        elif name == "errors" and value:
            errors = {str(number): dict(error) for number, error in enumerate(value)}
            yield Table(inner, "errors", ["text", "gold", "predicted", "score"], errors)
    plain = {
        name: {"": value}
        for name, value in scores.items()
        if not isinstance(value, Mapping) and name != "errors"
    }
    if plain:
        yield _grid(title, plain)


def comparison(evaluations: Sequence[tuple[str, Mapping[str, Any]]]) -> Table | None:
    """The scores that several evaluations all have, side by side, with the change over them."""
    figures = [dict(_figures(scores)) for _, scores in evaluations]
    names = [name for name, _ in evaluations]
    shared = [key for key in figures[0] if all(key in own for own in figures)] if figures else []
    if len(figures) < 2 or not shared:
        return None
    rows = {
        key: {
            **{name: own[key] for name, own in zip(names, figures, strict=True)},
            "change": f"{figures[-1][key] - figures[0][key]:+.3f}",
        }
        for key in shared
    }
    return _grid("", rows)


def _figures(scores: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    for table in score_tables(scores):
        for row, cells in table.rows.items() if table.form == "grid" else ():
            for column, value in cells.items():
                if isinstance(value, float) and column not in ("precision", "recall"):
                    yield " · ".join(filter(None, (table.title, row, column))), value


def _is_row(value: object) -> bool:
    return isinstance(value, Mapping) and not any(
        isinstance(cell, Mapping | list) for cell in value.values()
    )


def _grid(title: str, rows: Mapping[str, Mapping[str, Any]]) -> Table:
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    return Table(title, "grid", columns, rows)
