"""A post as the segment models read it: a row of sentences, the title first."""

from collections.abc import Iterable
from typing import NamedTuple

from toikake.core.post import Post
from toikake.core.segments import Field, Span
from toikake.text.verbatim import Hidden, has_words, hide_verbatim, readable


class Unit(NamedTuple):
    """One sentence."""

    field: Field
    start: int
    end: int
    text: str  # with one word for each piece of code, formula or URL
    ends_line: bool
    can_ask: bool  # False where it has no words of its own
    excluded: bool  # a code block, or a title that only echoes the body: never in a segment


def post_units(post: Post, lang: str, body: Hidden, sentences: Iterable[Span]) -> list[Unit]:
    units = []
    if title := post.title.strip():
        start = post.title.index(title)
        hidden = hide_verbatim(title).text
        echo = _echoes_body(title, post.body, lang)
        text, can_ask = readable(hidden), has_words(hidden) and not echo
        units.append(Unit("title", start, start + len(title), text, True, can_ask, echo))
    hidden, code = body.text, set(body.blocks)
    for start, end in sentences:
        text = hidden[start:end]
        ends_line = end == len(hidden) or "\n" in hidden[end : end + 2]
        units.append(
            Unit(
                "body", start, end, readable(text), ends_line, has_words(text), (start, end) in code
            )
        )
    return units


def _echoes_body(title: str, body: str, lang: str) -> bool:
    """Chiebukuro makes a title of the body's first characters, with `...` if it cuts them."""
    if lang != "ja" and not title.endswith(("...", "…")):
        return False
    opening = "".join(title.rstrip(".…").split())
    return bool(opening) and "".join(body[: 4 * len(title)].split()).startswith(opening)
