"""Segments and classified questions, as a terminal shows them."""

from typing import TYPE_CHECKING

from toikake.core.records import Fields
from toikake.core.segments import ANSWER_STRUCTURES, LabelledPost

if TYPE_CHECKING:
    from rich.text import Text

_COLOURS = {
    "yes-no": "cyan",
    "name": "blue",
    "location": "bright_green",
    "time": "bright_cyan",
    "description": "bright_blue",
    "how-to": "green",
    "reason": "yellow",
    "evaluation": "magenta",
    "consultation": "red",
}


def post_view(labelled: LabelledPost) -> "Text":
    """The post with its segments numbered, and coloured by type; then a line for each."""
    from rich.text import Text

    post, numbered = labelled.post, list(enumerate(labelled.segments, 1))
    view = Text(f"── {post.id} ({labelled.lang})\n", style="")
    view.stylize("dim")
    for field, text in (("title", post.title.rstrip()), ("body", post.body.rstrip())):
        done = 0
        for number, segment in numbered:
            if segment.field == field:
                colour, (start, end) = _COLOURS[segment.type], segment.core
                view.append(text[done : segment.start])
                view.append(f"[{number}]", f"reverse {colour}")
                view.append(text[segment.start : start], colour)
                view.append(text[start:end], f"bold {colour}")
                view.append(text[end : segment.end], colour)
                done = segment.end
        if text:
            view.append(f"{text[done:]}\n")
    for number, segment in numbered:
        view.append(f"  [{number}] {segment.type:<13}", _COLOURS[segment.type])
        view.append(f"{segment.category:<15}" if segment.category else "")
        repeats = "" if segment.repeats is None else f"  repeats [{segment.repeats + 1}]"
        view.append(f"{segment.score:.2f}{repeats}\n", "dim")
    if not numbered:
        view.append("  no question\n", "dim")
    return view


def question_view(result: Fields) -> "Text":
    from rich.text import Text

    view = Text(f"{result['question']}\n  ")
    if result["type"]:
        view.append(f"{result['type']} {result['type_score']:.2f}  ", _COLOURS[result["type"]])
    view.append(f"{result['category']} {result['category_score']:.2f}\n")
    return view.append(f"  A good answer: {ANSWER_STRUCTURES[result['category']]}\n", "dim")
