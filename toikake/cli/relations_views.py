"""Relations, duplicates and matches, as a terminal shows them."""

from itertools import groupby
from typing import TYPE_CHECKING

from toikake.core.records import Fields
from toikake.relations.labels import RELATIONS

if TYPE_CHECKING:
    from rich.text import Text

_COLOURS = dict(zip(RELATIONS, ["green", "cyan", "blue", "magenta", "yellow", "dim"], strict=True))

Part = tuple[str, str]  # text, and its style


def relation_view(result: Fields, explain: bool) -> "Text":
    name = result["relation"]
    parts = [
        _verdict(name, result["scores"][name]),
        (
            f"  entailment {result['entailment']:.2f}  usefulness {result['usefulness']:.2f}\n",
            "dim",
        ),
    ]
    for side in ("reference", "input"):
        parts += _line(side, result[side])
    if explain:
        parts += [(f"  {key:40}{value:8.3f}\n", "dim") for key, value in result["features"].items()]
    return _text(parts)


def duplicate_view(pair: Fields) -> "Text":
    lines = [part for side in "ab" for part in _line(pair[side]["id"], pair[side]["text"])]
    return _text([_verdict(pair["relation"], pair["score"]), ("\n", ""), *lines])


def matches_view(result: Fields) -> "Text":
    if not result["matches"]:
        return _text([(f"{result['question']}\n", "bold"), ("  no match\n", "dim")])
    parts = []
    for asked, matches in groupby(result["matches"], key=lambda match: match["asked"]):
        parts.append((f"{asked}\n", "bold"))
        for match in matches:
            verdict = _verdict(match["relation"], match["score"])
            parts += [("  ", ""), verdict, *_line(match["id"], match["text"])]
    return _text(parts)


def _verdict(relation: str, score: float) -> Part:
    return f"{relation} {score:.2f}".ljust(19), _COLOURS[relation]


def _line(label: object, text: str) -> list[Part]:
    return [(f"  {label!s:9} ", "dim"), (" ".join(text.split()) + "\n", "")]


def _text(parts: list[Part]) -> "Text":
    from rich.text import Text

    return Text.assemble(*parts)
