"""Splitting text into sentences, as forum users write them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.core.segments import Span
from toikake.segmenter.model.crf import Crfs, load_crfs
from toikake.segmenter.model.gaps import Gap, find_gaps
from toikake.segmenter.model.layout import Layout, lay_out
from toikake.text.language import LANGUAGES

END, GOES_ON = "end", "on"


@dataclass(frozen=True)
class Splitter:
    """Decides, at each mark and line break, whether a sentence ends there."""

    crfs: Mapping[str, Crfs]
    with_classes: bool = False  # the Japanese CRF reads parts of speech

    def split(self, text: str, lang: str, reply: bool = False) -> list[Span]:
        """Stripped spans that cover all non-blank text. A block that is not prose is one span."""
        return self.split_all([lay_out("", text, lang, reply)])[0]

    def split_all(self, layouts: Sequence[Layout]) -> list[list[Span]]:
        """The same for many texts at once, which is faster."""
        spans: list[list[Span]] = [[] for _ in layouts]
        prose: dict[str, list[tuple[list[Span], Span, list[Gap]]]] = {}
        for own, layout in zip(spans, layouts, strict=True):
            for start, end, kind, lang in layout.parts:
                if kind == "prose":
                    lang = lang if lang in LANGUAGES else "en"
                    gaps = find_gaps(layout.text[start:end], lang, self.with_classes)
                    prose.setdefault(lang, []).append((own, (start, end), gaps))
                else:
                    own.append((start, end))
        for lang, stretches in prose.items():
            unsure = ([gap.features for gap in gaps if gap.features] for *_, gaps in stretches)
            ends = iter((self.crfs[lang].marginals(filter(None, unsure))[0][:, 0] > 0.5).tolist())
            for own, (start, end), gaps in stretches:
                opened = start
                for gap in gaps:
                    if gap.features is None or next(ends):
                        own.append((opened, start + gap.end))
                        opened = start + gap.start
                own.append((opened, end))
        return list(map(sorted, spans))


def load_splitter(folder: Path = shipped_model("sentences")) -> Splitter:
    """Load a `sentences` model. For a language that it never saw, the shipped one stands in."""
    manifest = read_manifest(folder, "sentences")
    trained = manifest.labels["languages"]
    return Splitter(
        {
            lang: load_crfs(
                (folder if lang in trained else shipped_model("sentences")) / f"{lang}.safetensors"
            )
            for lang in LANGUAGES
        },
        with_classes="ja" in trained and manifest.settings.get("word_classes", True),
    )
