"""A post as the segment models read it: a row of sentences, the title first."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from toikake.core.post import Post
from toikake.core.segments import Field, Span
from toikake.segmenter.model.layout import Layout, Part
from toikake.text.asking import has_question_mark
from toikake.text.verbatim import has_words, hide_inline, readable

_WRAP = re.compile(r"[^\S\n]*+\n\s*+")


class Unit(NamedTuple):
    """One sentence, or a whole block that is not prose."""

    field: Field
    start: int
    end: int
    text: str  # with one word for each piece of code, formula or URL
    ends_line: bool
    can_ask: bool  # False where it has no words of its own
    excluded: bool  # never in a segment
    lang: str | None  # of the models that read it; None where the post reads the same without it
    adjoins: bool = True  # False where a sentence that those models skip comes before it


def post_units(post: Post, layout: Layout, sentences: Iterable[Span]) -> list[Unit]:
    units = [_title_unit(post, layout.title_lang)] if post.title.strip() else []
    body, parts = layout.text, iter(layout.parts)
    part, earlier = Part(0, 0, "prose", layout.lang), None
    for start, end in sentences:
        while part.end <= start:
            part = next(parts, part._replace(end=end))
        lang = part.lang if part.kind in ("prose", "code") else None
        adjoins, earlier = earlier == lang, lang
        if part.kind == "prose":
            text = body[start:end]
            ends_line = end == len(body) or "\n" in body[end : end + 2]
            words = readable(_WRAP.sub(" " * (lang == "en"), text) if "\n" in text else text)
            units.append(
                Unit("body", start, end, words, ends_line, has_words(text), False, lang, adjoins)
            )
        else:
            # A lone error message may be all that says what a bare question is about.
            text = post.body[start:end]
            excluded = lang is None or "\n" in text or has_question_mark(text)
            words = "X" if excluded else readable(hide_inline(text))
            units.append(Unit("body", start, end, words, True, False, excluded, lang, adjoins))
    return units


def _title_unit(post: Post, lang: str) -> Unit:
    title = post.title.strip()
    start = post.title.index(title)
    hidden = hide_inline(title)
    echo = _echoes_body(title, post.body, lang)
    can_ask = has_words(hidden) and not echo
    span = start, start + len(title)
    return Unit("title", *span, readable(hidden), True, can_ask, echo, None if echo else lang)


def _echoes_body(title: str, body: str, lang: str) -> bool:
    """Chiebukuro makes a title of the body's first characters, with `...` if it cuts them."""
    if lang != "ja" and not title.endswith(("...", "…")):
        return False
    opening = "".join(title.rstrip(".…").split())
    return bool(opening) and "".join(body[: 4 * len(title)].split()).startswith(opening)
