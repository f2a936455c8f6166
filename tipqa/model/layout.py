"""A reply as sentences and blocks, and which of them can be an answer at all."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from toikake.core.segments import Span
from toikake.segmenter.model.sentences import Splitter
from toikake.text.asking import asks
from toikake.text.blocks import Block, other_blocks
from toikake.text.language import detect_language
from toikake.text.normal import folded
from toikake.text.verbatim import hide_verbatim

_CODE_READ = 160  # characters of a code block, which tell what it does; an answer has all of it
_LINK_TARGET = re.compile(r"(?<=\])\(\w+://[^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_GRAM = 5  # letters; shorter runs recur by chance
_QUOTED_SHARE, _REPEATED_SHARE = 0.6, 0.9  # of a quote, and of a question in the author's prose
_QUOTE_MARGINS = (">", "＞", "&gt;")


@dataclass(frozen=True)
class Layout:
    text: str
    lang: str
    sentences: list[Span]  # a code block is one
    blocks: list[Block]  # its code, quotes and signatures
    barred: frozenset[Span]  # sentences of a signature or an earlier mail, or of the asker

    def within(self, span: Span) -> list[Span]:
        """The sentences that start in a span."""
        first, end = (bisect_left(self.sentences, (edge, 0)) for edge in span)
        return self.sentences[first:end]

    def asks(self, words: str) -> bool:
        return asks(hide_verbatim(words).text, self.lang)

    def unread(self) -> list[Span]:
        """What would only crowd a reply's words out of the reader's window."""
        spans = [link.span() for link in _LINK_TARGET.finditer(self.text)]
        for start, end, kind in self.blocks:
            if kind == "code":
                spans.append((start + _CODE_READ, end))
            elif kind == "signature" or _is_history(self.text, Block(start, end, kind)):
                spans.append((start, end))
        return spans


def lay_out(text: str, splitter: Splitter, asked: str = "") -> Layout:
    """`asked` is the post or question that the text replies to, and may quote."""
    lang = detect_language("", text)
    blocks = [block for block in other_blocks(text, reply=True) if block.kind != "form"]
    parts = list(_with_prose(text, blocks))
    split = splitter.split_all([hide_verbatim(text[start:end]) for start, end, _ in parts], lang)
    theirs = letter_runs(asked)
    sentences: list[Span] = []
    barred: set[Span] = set()
    for part, spans in zip(parts, split, strict=True):
        own = [(part.start + start, part.start + end) for start, end in spans]
        own = [(part.start, part.end)] if part.kind == "code" else own
        sentences += own
        barred.update(_barred(text, lang, part, own, theirs))
    return Layout(text, lang, sentences, blocks, frozenset(barred))


def letter_runs(text: str) -> set[str]:
    letters = _NOT_A_LETTER.sub("", folded(text))
    return {letters[start : start + _GRAM] for start in range(len(letters) - _GRAM + 1)}


def copied_share(text: str, theirs: set[str]) -> float:
    own = letter_runs(text)
    return len(own & theirs) / max(1, len(own))


def _with_prose(text: str, blocks: list[Block]) -> Iterator[Block]:
    done = 0
    for block in blocks:
        yield from (Block(done, block.start, "prose"), block)
        done = block.end
    yield Block(done, len(text), "prose")


def _barred(text: str, lang: str, part: Block, own: list[Span], theirs: set[str]) -> list[Span]:
    """A quote of a manual may well be the answer, but never a quote of the question."""
    if part.kind == "prose":
        copies = [s for s in own if copied_share(text[slice(*s)], theirs) >= _REPEATED_SHARE]
        return [sentence for sentence in copies if asks(text[slice(*sentence)], lang)]
    if part.kind == "quote" and own and not _is_history(text, part):
        is_theirs = copied_share(text[part.start : part.end], theirs) >= _QUOTED_SHARE
        return own if is_theirs or asks(text[slice(*own[-1])], lang) else []
    return [] if part.kind == "code" else own


def _is_history(text: str, block: Block) -> bool:
    return block.kind == "quote" and not text.startswith(_QUOTE_MARGINS, block.start)
