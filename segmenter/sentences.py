"""Splitting text into sentences, as forum users write them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from backbone.manifest import read_manifest
from corpora.segments import Span
from segmenter.crf import Crfs, load_crfs
from segmenter.folders import SHIPPED_SENTENCES
from segmenter.gaps import find_gaps
from segmenter.language import LANGUAGES
from segmenter.verbatim import hide_verbatim

END, GOES_ON = "end", "on"

_OTHER_LINE_BREAK = re.compile("\r(?!\n)|[\x0b\x0c\x85\u2028\u2029]")


@dataclass(frozen=True)
class Splitter:
    """Decides, at each mark and line break, whether a sentence ends there."""

    crfs: Mapping[str, Crfs]

    def split(self, text: str, lang: str) -> list[Span]:
        """Stripped spans that cover all non-blank text. A code block is one sentence."""
        return self.split_hidden(*hide_verbatim(text), lang)

    def split_hidden(self, hidden: str, blocks: list[Span], lang: str) -> list[Span]:
        """The same, for the result of `hide_verbatim`."""
        hidden = _OTHER_LINE_BREAK.sub("\n", hidden)
        spans: list[Span] = []
        done = 0
        for block in blocks:
            spans += [*self._split_prose(hidden, done, block[0], lang), block]
            done = block[1]
        return [*spans, *self._split_prose(hidden, done, len(hidden), lang)]

    def _split_prose(self, hidden: str, start: int, end: int, lang: str) -> Iterator[Span]:
        prose = hidden[start:end].lstrip()
        offset = end - len(prose)
        prose = prose.rstrip()
        if not prose:
            return
        lang = lang if lang in LANGUAGES else "en"
        gaps = list(find_gaps(prose, lang))
        unsure = [gap.features for gap in gaps if gap.features]
        verdicts = iter(self.crfs[lang].marginals(unsure) if unsure else ())
        opened = 0
        for gap in gaps:
            if gap.features is None or next(verdicts)[0] > 0.5:
                yield offset + opened, offset + gap.end
                opened = gap.start
        yield offset + opened, offset + len(prose)


def load_splitter(folder: Path = SHIPPED_SENTENCES) -> Splitter:
    """Load a `sentences` model. For a language that it never saw, the shipped one stands in."""
    trained = read_manifest(folder, "sentences").labels["languages"]
    return Splitter(
        {
            lang: load_crfs(
                (folder if lang in trained else SHIPPED_SENTENCES) / f"{lang}.safetensors"
            )
            for lang in LANGUAGES
        }
    )
