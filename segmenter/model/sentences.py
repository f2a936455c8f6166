"""Splitting text into sentences, as forum users write them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.core.segments import Span
from toikake.segmenter.model.crf import Crfs, load_crfs
from toikake.segmenter.model.gaps import find_gaps
from toikake.text.language import LANGUAGES
from toikake.text.verbatim import Hidden, hide_verbatim

END, GOES_ON = "end", "on"

_OTHER_LINE_BREAK = re.compile("\r(?!\n)|[\x0b\x0c\x85\u2028\u2029]")


@dataclass(frozen=True)
class Splitter:
    """Decides, at each mark and line break, whether a sentence ends there."""

    crfs: Mapping[str, Crfs]

    def split(self, text: str, lang: str) -> list[Span]:
        """Stripped spans that cover all non-blank text. A code block is one sentence."""
        return self.split_all([hide_verbatim(text)], lang)[0]

    def split_all(self, texts: Sequence[Hidden], lang: str) -> list[list[Span]]:
        """The same for many texts at once, which is faster."""
        lang = lang if lang in LANGUAGES else "en"
        stretches = [
            (index, start, prose, find_gaps(prose, lang))
            for index, text in enumerate(texts)
            for start, prose in _prose(text)
        ]
        unsure = ([gap.features for gap in gaps if gap.features] for *_, gaps in stretches)
        ends = iter((self.crfs[lang].marginals(filter(None, unsure))[0][:, 0] > 0.5).tolist())
        spans = [list(text.blocks) for text in texts]
        for index, start, prose, gaps in stretches:
            opened = start
            for gap in gaps:
                if gap.features is None or next(ends):
                    spans[index].append((opened, start + gap.end))
                    opened = start + gap.start
            spans[index].append((opened, start + len(prose)))
        return list(map(sorted, spans))


def _prose(hidden: Hidden) -> Iterator[tuple[int, str]]:
    """The start and the stripped text of each stretch between code blocks."""
    text, start = _OTHER_LINE_BREAK.sub("\n", hidden.text), 0
    for end, following in (*hidden.blocks, (len(text), 0)):
        if prose := text[start:end].lstrip():
            yield end - len(prose), prose.rstrip()
        start = following


def load_splitter(folder: Path = shipped_model("sentences")) -> Splitter:
    """Load a `sentences` model. For a language that it never saw, the shipped one stands in."""
    trained = read_manifest(folder, "sentences").labels["languages"]
    return Splitter(
        {
            lang: load_crfs(
                (folder if lang in trained else shipped_model("sentences")) / f"{lang}.safetensors"
            )
            for lang in LANGUAGES
        }
    )
