"""A post laid out for the splitter: its blocks, and the language of each stretch of prose."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from toikake.text.asking import asks
from toikake.text.blocks import Block, Kind, blanked, find_blocks, with_plain_line_breaks
from toikake.text.language import (
    LANGUAGES,
    detect_language,
    has_japanese_script,
    language_of_prose,
    script_of,
)
from toikake.text.structure.markup import without_layout_tags
from toikake.text.verbatim import hide_inline

_ENGLISH_PHRASE = re.compile(" (?<=[a-z] )[A-Za-z']+ [A-Za-z]")
_PIECE = re.compile(
    r"""\S(?:[「｢][^「」｢｣]{0,400}[」｣]|"[^"\n]{0,400}"|[(（][^()（）\n]{0,200}[)）]"""
    r"""|\.(?!\s)|[^.。?？!！\n])*+"""
    r"[.。?？!！]*+"
)
# Then the other language's question is what the post is about, and not one that it asks.
_ABOUT_A_TEXT = re.compile(
    r"[和英翻意直]訳|訳[しすせをはが]|英[文作単]|意味|文法|添削|例文|歌|答え|問題文|表現"
    r"|フレーズ|英語で[な何ど言]|自然|構文|この文"
    r"|[次下]の|(?:と|って)(?:表示|出|聞|言|い[うわ]|書|返|尋)|メッセージ|メールが"
    r"|(?i:\b(?:translat\w+|mean(?:s|ing)?|grammar|sentences?|phrases?|natural|polite|says?|said"
    r"|asked|wrote|texted|respond|reply)\b)"
)


class Part(NamedTuple):
    start: int
    end: int
    kind: Kind
    lang: str


class Layout(NamedTuple):
    lang: str
    title_lang: str
    text: str  # the body, with inline code, formulas and URLs hidden in its prose
    parts: list[Part]


def lay_out(title: str, body: str, lang: str | None = None, reply: bool = False) -> Layout:
    """A post that asks in both languages counts as in its first. With `lang`, all is in that."""
    body = without_layout_tags(body)
    blocks = find_blocks(body, reply=reply)
    others = [block for block in blocks if block.kind != "prose"]
    text = hide_inline(with_plain_line_breaks(blanked(body, others)))
    own = lang or language_of_prose(title, text) or detect_language(title, body)
    if lang is None and own in LANGUAGES and _may_be_bilingual(f"{title}\n{text}"):
        parts = [part for block in blocks for part in _by_language(block, text, own)]
        title_lang = script_of(title) or own
        said = [(text[p.start : p.end], p.lang) for p in parts if p.kind == "prose"]
        asking = {one for words, one in said for piece in _PIECE.findall(words) if asks(piece, one)}
        if len(asking | ({title_lang} if title.strip() else set())) > 1:
            return Layout(said[0][1], title_lang, text, parts)
    return Layout(own, own, text, [Part(*block, own) for block in blocks])


def _may_be_bilingual(text: str) -> bool:
    has_both = has_japanese_script(text) and _ENGLISH_PHRASE.search(text) is not None
    return has_both and not _ABOUT_A_TEXT.search(text)


def _by_language(block: Block, text: str, lang: str) -> Iterator[Part]:
    if block.kind != "prose":
        yield Part(*block, lang)
        return
    pieces = []
    for piece in _PIECE.finditer(text, block.start, block.end):
        lang = script_of(piece[0]) or lang
        pieces.append((lang, piece.start(), piece.start() + len(piece[0].rstrip())))
    for one, group in groupby(pieces, key=lambda piece: piece[0]):
        run = list(group)
        yield Part(run[0][1], run[-1][2], "prose", one)
