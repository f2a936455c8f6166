"""Relations, duplicates and matches, as a terminal shows them."""

from typing import TYPE_CHECKING

from toikake.core.records import Fields
from toikake.relations.defaults import FOUND
from toikake.relations.labels import RELATIONS

if TYPE_CHECKING:
    from rich.text import Text

_COLOURS = dict(zip(RELATIONS, ["green", "cyan", "blue", "magenta", "yellow", "dim"], strict=True))

_LINE = 160  # characters of a text that a terminal shows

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
    a, b = pair["a"], pair["b"]
    labels = [q["id"] if a["source"] == b["source"] else f"{q['source']} {q['id']}" for q in (a, b)]
    lines = [*_line(labels[0], a["text"]), *_line(labels[1], b["text"])]
    return _text([_verdict(pair["relation"], pair["score"]), ("\n", ""), *lines])


def matches_view(result: Fields) -> "Text":
    parts = [(f"{_shortened(result['question'])}\n", "bold")]
    if not result["found"]:
        parts.append(("  no close match\n", "yellow"))
    several = len({match["source"] for match in result["matches"]}) > 1
    for match in result["matches"]:
        is_found = match["relevance"] >= FOUND
        style = "" if is_found else "dim"
        label = f"{match['source']} {match['id']}" if several else match["id"]
        parts += [
            (f"  {match['relevance']:.2f} ", "green" if is_found else "dim"),
            (f"{match['relation']:15}{label!s:9} ", "dim"),
            (_shortened(match["title"] or match["text"]) + "\n", style),
        ]
        if is_found and match["reply"]:
            parts.append((f"       {_shortened(match['reply'])}\n", "italic"))
    return _text(parts)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LINE else line[:_LINE] + "…"


def _verdict(relation: str, score: float) -> Part:
    return f"{relation} {score:.2f}".ljust(19), _COLOURS[relation]


def _line(label: object, text: str) -> list[Part]:
    return [(f"  {label!s:9} ", "dim"), (" ".join(text.split()) + "\n", "")]


def _text(parts: list[Part]) -> "Text":
    from rich.text import Text

    return Text.assemble(*parts)
