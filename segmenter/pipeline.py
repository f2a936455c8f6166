"""From a post to its segments: sentences, the CRF, and by default the transformer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from corpora.errors import InputError
from corpora.post import Post
from corpora.segments import TYPES, Segment, SegmentedPost, Sentence
from segmenter.features import post_features
from segmenter.folders import segmenter_folders
from segmenter.language import LANGUAGES, detect_language
from segmenter.outline import Unit, outline
from segmenter.repeats import as_asked, find_repeats, log_odds, pair_features
from segmenter.schemes import Chunk, to_tags
from segmenter.sentences import Splitter, load_splitter
from segmenter.sketch import Sketch, sketch
from segmenter.spans import Candidate, candidates, choose
from segmenter.tagger import Evidence, Tagger, blend_evidence, load_tagger

if TYPE_CHECKING:  # the fast path never imports the transformer's runtime
    from backbone.runtime import Device
    from segmenter.classifier import Classifier, Reading

# The transformer's share in each decision; the rest is the CRF's.
_PLACE_SHARE, _TYPE_SHARE, _REPEAT_SHARE = 0.6, 0.7, 0.5


class Analysis(NamedTuple):
    """All that the models say of a post's sentences, before any segment is chosen."""

    sketches: list[Sketch]
    evidence: Evidence
    reading: "Reading | None"


@dataclass(frozen=True)
class Segmenter:
    splitter: Splitter
    taggers: Mapping[str, Tagger]
    classifier: "Classifier | None" = None

    def segment(self, post: Post, lang: str | None = None) -> SegmentedPost:
        if lang not in (None, *LANGUAGES):
            raise InputError(f"unknown language {lang!r}; use {' or '.join(LANGUAGES)}")
        lang = lang or detect_language(post.title, post.body)
        units = outline(post, lang, self.splitter.split_hidden)
        spans: list[Candidate] = []
        segments: list[Segment] = []
        # An echoing title is kept from the models, so that the post reads as it does without it.
        skipped = int(bool(units) and units[0].field == "title" and units[0].excluded)
        read = units[skipped:]
        if lang in LANGUAGES and any(unit.can_ask for unit in read):
            analysis = self.analyse(read, lang)
            calibration = (self.classifier or self.taggers[lang]).calibration
            places = analysis.evidence.places
            spans = choose(candidates(read, places, calibration), places)
            repeats = self._repeats(spans, read, analysis, lang)
            segments = [
                _segment(post, span, read, analysis, repeated)
                for span, repeated in zip(spans, repeats, strict=True)
            ]
        chunks = [
            Chunk(span.start + skipped, span.end + skipped, segment.type)
            for span, segment in zip(spans, segments, strict=True)
        ]
        sentences = tuple(
            Sentence(unit.field, unit.start, unit.end, tag)
            for unit, tag in zip(units, to_tags(chunks, len(units)), strict=True)
        )
        return SegmentedPost(post, lang, sentences, tuple(segments))

    def analyse(self, units: Sequence[Unit], lang: str) -> Analysis:
        sketches = [sketch(unit.text, lang) for unit in units]
        evidence = self.taggers[lang].evidence(post_features(units, sketches, lang))
        if self.classifier is None:
            return Analysis(sketches, evidence, None)
        reading = self.classifier.read(units)
        blended = blend_evidence(evidence, reading.evidence, _PLACE_SHARE, _TYPE_SHARE)
        return Analysis(sketches, blended, reading)

    def _repeats(
        self, spans: Sequence[Candidate], units: Sequence[Unit], analysis: Analysis, lang: str
    ) -> list[int | None]:
        if len(spans) < 2:
            return [None] * len(spans)
        types, reading = analysis.evidence.types, analysis.reading
        asked = [as_asked(span, units, analysis.sketches, types[span.core]) for span in spans]

        def judge(earlier: int, later: int) -> float:
            odds = log_odds(self.taggers[lang].repeat_weights, pair_features(asked, earlier, later))
            if self.classifier is None or reading is None:
                return odds
            cores = reading.vectors[[spans[earlier].core, spans[later].core]]
            return odds + _REPEAT_SHARE * (self.classifier.repeat_odds(*cores) - odds)

        return find_repeats(asked, judge)


def load_segmenter(
    models: Iterable[str | Path] = (),
    fast: bool = False,
    device: "Device" = "cpu",
    threads: int = 0,
) -> Segmenter:
    """Load the shipped models, each replaced by any of `models` that has its task."""
    sentences, segments, *types = segmenter_folders(models, fast)
    taggers = {lang: load_tagger(lang, segments) for lang in LANGUAGES}
    if fast:
        return Segmenter(load_splitter(sentences), taggers)
    from segmenter.classifier import load_classifier

    return Segmenter(load_splitter(sentences), taggers, load_classifier(types[0], device, threads))


def _segment(
    post: Post, span: Candidate, units: Sequence[Unit], analysis: Analysis, repeats: int | None
) -> Segment:
    first, last, core = units[span.start], units[span.end - 1], units[span.core]
    types = analysis.evidence.types[span.core]
    return Segment(
        field=first.field,
        start=first.start,
        end=last.end,
        text=(post.title if first.field == "title" else post.body)[first.start : last.end],
        core=(core.start, core.end),
        type=TYPES[types.index(max(types))],
        category=analysis.reading.categories[span.core] if analysis.reading else None,
        score=round(span.score, 4),
        repeats=repeats,
    )
