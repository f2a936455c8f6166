"""Blocks that Markdown, BBCode or HTML tags mark outright."""

import re
from collections.abc import Iterator
from typing import Any

from toikake.core.models import loaded_once
from toikake.text.structure.page import Block, Kind
from toikake.text.verbatim import fenced_code, hide_inline

_TAG = re.compile(
    r"<!--|-->|\[(/?)(quote|code|php|引用)(?:[= ][^\]\n]{0,200})?\]"
    r"|<(/?)(blockquote|pre)(?: [^>\n]{0,200})?>|\{(quote|code|noformat)(?::[^}\n]{0,80})?\}",
    re.IGNORECASE,
)
_TAG_KINDS: dict[str, Kind] = {
    "comment": "form",
    **dict.fromkeys(["quote", "blockquote", "引用"], "quote"),
}
_LAYOUT_TAG = re.compile(r"</?(?:p|div|[uo]l|li|h[1-6r]|br)(?:\s[^<>]{0,300})?/?>", re.IGNORECASE)
_HTML_BLOCKS = ("<blockquote", "<pre")
_INDENTED = re.compile(r"\n[ \t]*+\n(?: {4}| {0,3}\t)")
_SENTENCES = re.compile(r"[-*\d.) ]*[A-Za-z]?[^=;{}<>_$#\\|\[\]]*")
_WORDY = re.compile(r"(?:[A-Za-z',]+ ){3}[A-Za-z]|[ぁ-ん]{2}")


def without_layout_tags(text: str) -> str:
    """At the same length, with line breaks for the paragraph tags of a text that is HTML.

    Exports often leave a body so. One that only speaks of a tag does not open and close with one.
    """
    inner = text.strip()
    if not (inner.endswith(">") and (_LAYOUT_TAG.match(inner) or inner.startswith(_HTML_BLOCKS))):
        return text
    return _LAYOUT_TAG.sub(lambda tag: "\n" * len(tag[0]), text)


def fences(page: str) -> list[Block]:
    return [Block(start, end, "code") for start, end in fenced_code(page)]


def tagged(page: str) -> Iterator[Block]:
    """Comments, which are a template's advice, and the quotes and code of forums and Jira."""
    if not _TAG.search(page):
        return
    name, start, depth = "", 0, 0
    for tag in _TAG.finditer(hide_inline(page)):
        own = (tag[2] or tag[4] or tag[5] or "comment").lower()
        closes = bool(tag[1] or tag[3] or tag[0] == "-->" or (tag[5] and depth))
        if not depth and not closes:
            name, start, depth = own, tag.start(), 1
        elif depth and own == name:
            depth += -1 if closes else own != "comment"
            if not depth:
                yield Block(start, tag.end(), _TAG_KINDS.get(name, "code"))


def indented_code(page: str) -> Iterator[Block]:
    """Markdown's parser tells it from a list's later paragraphs. Mail indents sentences too."""
    if not (page.startswith(("    ", "\t")) or _INDENTED.search(page)):
        return
    starts = [0, *(match.end() for match in re.finditer("\n", page)), len(page)]
    for token in _markdown().parse(page):
        if token.type == "code_block" and not _reads_as_prose(token.content):
            yield Block(starts[token.map[0]], starts[token.map[1]], "code")


def _reads_as_prose(text: str) -> bool:
    return bool(_SENTENCES.fullmatch(text) and _WORDY.search(text)) and '("' not in text


@loaded_once
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["code", "list", "heading", "hr"]).disable("inline")
