"""A reply as sentences and blocks, and which of them can be an answer at all."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from toikake.core.segments import Span
from toikake.segmenter.model.layout import lay_out
from toikake.segmenter.model.sentences import Splitter
from toikake.text.asking import ASKING_PART, asks
from toikake.text.blocks import Block, Kind
from toikake.text.normal import folded
from toikake.text.verbatim import hide_verbatim

_CODE_READ = 160  # characters of a code block, which tell what it does; an answer has all of it
_LINK_TARGET = re.compile(r"(?<=\])\(\w+://[^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_GRAM = 5  # letters; shorter runs recur by chance
_QUOTED_SHARE, _REPEATED_SHARE = 0.6, 0.9  # of a quote, and of a question in the author's prose
QUOTE_MARGINS = (">", "＞", "&gt;")


@dataclass(frozen=True)
class Outline:
    text: str
    lang: str
    sentences: list[Span]  # each block is one
    blocks: list[Block]  # its code, quotes and signatures
    barred: frozenset[Span]  # sentences of a signature or an earlier mail, or of the asker

    def within(self, span: Span) -> list[Span]:
        """The sentences that start in a span."""
        first, end = (bisect_left(self.sentences, (edge, 0)) for edge in span)
        return self.sentences[first:end]

    def asks(self, words: str) -> bool:
        return asks(hide_verbatim(words), self.lang)

    def unread(self) -> list[Span]:
        """What would only crowd a reply's words out of the reader's window."""
        spans = [link.span() for link in _LINK_TARGET.finditer(self.text)]
        for start, end, kind in self.blocks:
            if kind == "code":
                spans.append((start + _CODE_READ, end))
            elif kind == "signature" or _is_history(self.text[start:end], kind):
                spans.append((start, end))
        return spans


def outline_of(text: str, splitter: Splitter, asked: str = "") -> Outline:
    """`asked` is the post or question that the text replies to, and may quote."""
    layout = lay_out("", text, reply=True)
    blocks = [Block(*part[:3]) for part in layout.parts if part.kind not in ("prose", "form")]
    kinds = {(block.start, block.end): block.kind for block in blocks}
    [sentences], theirs = splitter.split_all([layout]), _letter_runs(asked)
    barred = frozenset(
        span
        for span in sentences
        if _is_barred(text[slice(*span)], kinds.get(span, "prose"), layout.lang, theirs)
    )
    return Outline(text, layout.lang, sentences, blocks, barred)


def _is_barred(words: str, kind: Kind, lang: str, theirs: set[str]) -> bool:
    """A quote of a manual may well be the answer, but never a quote of the question."""
    if kind in ("code", "signature") or _is_history(words, kind):
        return kind != "code"
    own = _letter_runs(words)
    copied = len(own & theirs) / max(1, len(own))
    if kind == "quote":
        return copied >= _QUOTED_SHARE or asks(hide_verbatim(words)[-ASKING_PART:], lang)
    return copied >= _REPEATED_SHARE and asks(words, lang)


def _is_history(words: str, kind: Kind) -> bool:
    return kind == "quote" and not words.startswith(QUOTE_MARGINS)


def _letter_runs(text: str) -> set[str]:
    letters = _NOT_A_LETTER.sub("", folded(text))
    return {letters[start : start + _GRAM] for start in range(len(letters) - _GRAM + 1)}
