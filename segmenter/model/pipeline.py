"""From a post to its segments: sentences, the CRF, and by default the transformer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toikake.core.errors import InputError
from toikake.core.models import Device, find_model, loaded_once, segmenter_tasks
from toikake.core.post import Post
from toikake.core.segments import TYPES, Segment, SegmentedPost, Sentence
from toikake.segmenter.model.cues import Cues, cues_of
from toikake.segmenter.model.features import post_features
from toikake.segmenter.model.layout import lay_out
from toikake.segmenter.model.repeats import find_repeats, log_odds, pair_features, segment_cues
from toikake.segmenter.model.sentences import Splitter, load_splitter
from toikake.segmenter.model.spans import Place, SpanCandidate, candidates, choose
from toikake.segmenter.model.tagger import Evidence, Tagger, blend_evidence, load_tagger
from toikake.segmenter.model.units import Unit, post_units
from toikake.text.language import LANGUAGES

if TYPE_CHECKING:  # the fast path never imports the transformer's runtime
    from toikake.segmenter.model.classifier import Classifier, TransformerEvidence

# The transformer's share in each decision; the rest is the CRF's. It has most say on types, which
# turn on meaning, and least on repeats, which turn on shared words.
_PLACE_SHARE, _TYPE_SHARE, _REPEAT_SHARE = 0.55, 0.7, 0.4
_SURE = 0.85  # of a sentence's place
LEAST_READ = 0.1  # of a sentence's being in a segment; it spares a third to half of the tokens


class Analysis(NamedTuple):
    """All that the models say of a post's sentences, before any segment is chosen."""

    units: Sequence[Unit]
    cues: list[Cues]
    evidence: Evidence
    reading: "TransformerEvidence | None"


@dataclass(frozen=True)
class Segmenter:
    splitter: Splitter
    taggers: Mapping[str, Tagger]
    classifier: "Classifier | None" = None
    # For a caller who needs no categories. Types are then rougher, and the transformer reads only
    # the posts, and in either language only the sentences, of which the CRFs leave doubt.
    spans_only: bool = False

    def segment(self, post: Post, lang: str | None = None) -> SegmentedPost:
        return self.segment_all([post], lang)[0]

    def segment_all(self, posts: Sequence[Post], lang: str | None = None) -> list[SegmentedPost]:
        """What `segment` gives for each post.

        Taking some dozens through each stage together keeps it in the processor's caches.
        """
        if lang not in (None, *LANGUAGES):
            raise InputError(f"unknown language {lang!r}; use {' or '.join(LANGUAGES)}")
        layouts = [lay_out(post.title, post.body, lang) for post in posts]
        units_of_posts = list(map(post_units, posts, layouts, self.splitter.split_all(layouts)))
        found: list[list[Segment]] = [[] for _ in posts]
        for one in LANGUAGES:
            rows = ([unit for unit in units if unit.lang == one] for units in units_of_posts)
            read = {n: row for n, row in enumerate(rows) if any(unit.can_ask for unit in row)}
            for n, analysis in zip(read, self.analyse(list(read.values()), one), strict=True):
                found[n] = _merged(found[n], self._decide(posts[n], analysis, one))
        return [
            SegmentedPost(post, layout.lang, _tagged(units, segments), tuple(segments))
            for post, layout, units, segments in zip(
                posts, layouts, units_of_posts, found, strict=True
            )
        ]

    def analyse(self, posts: Sequence[Sequence[Unit]], lang: str) -> list[Analysis]:
        """For each post, given as its sentences."""
        if not posts:
            return []
        tagger = self.taggers[lang]
        rough = tagger.rough_words
        cues = [[cues_of(unit.text, lang, rough) for unit in units] for units in posts]
        evidence = tagger.evidence(map(post_features, posts, cues, repeat(lang)))
        return list(map(self._refine, posts, cues, evidence, repeat(lang)))

    def _refine(
        self, units: Sequence[Unit], cues: list[Cues], crf: Evidence, lang: str
    ) -> Analysis:
        if self.classifier is None or (self.spans_only and _is_plain(crf.places)):
            return Analysis(units, cues, crf, None)
        least = LEAST_READ if self.spans_only else self.classifier.least_read.get(lang, 0)
        reading = self.classifier.refine(units, crf, least)
        blended = blend_evidence(crf, reading.evidence, _PLACE_SHARE, _TYPE_SHARE)
        return Analysis(units, cues, blended, reading)

    def _decide(self, post: Post, analysis: Analysis, lang: str) -> list[Segment]:
        calibration = (self.classifier or self.taggers[lang]).calibration
        places = analysis.evidence.places
        spans = choose(candidates(analysis.units, places, calibration), places)
        repeats = self._repeats(spans, analysis, lang)
        return list(map(self._segment, repeat(post), spans, repeat(analysis), repeats))

    def _segment(
        self, post: Post, span: SpanCandidate, analysis: Analysis, repeats: int | None
    ) -> Segment:
        units, types = analysis.units, analysis.evidence.types[span.core]
        first, last, core = units[span.start], units[span.end - 1], units[span.core]
        text = (post.title if first.field == "title" else post.body)[first.start : last.end]
        kind, category = TYPES[types.index(max(types))], None
        if self.classifier and analysis.reading and not self.spans_only:
            vector = analysis.reading.vectors[span.core]
            kind, category = self.classifier.segment_labels(text, types, vector)
        return Segment(
            field=first.field,
            start=first.start,
            end=last.end,
            text=text,
            core=(core.start, core.end),
            type=kind,
            category=category,
            score=round(span.score, 4),
            repeats=repeats,
        )

    def _repeats(
        self, spans: Sequence[SpanCandidate], analysis: Analysis, lang: str
    ) -> list[int | None]:
        if len(spans) < 2:
            return [None] * len(spans)
        types, reading = analysis.evidence.types, analysis.reading
        asked = [
            segment_cues(span, analysis.units, analysis.cues, types[span.core]) for span in spans
        ]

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
    device: Device = "cpu",
    threads: int = 0,
) -> Segmenter:
    """Load the shipped models afresh, each replaced by any of `models` that has its task."""
    sentences, segments, *types = (find_model(task, models) for task in segmenter_tasks(fast))
    taggers = {lang: load_tagger(lang, segments) for lang in LANGUAGES}
    if fast:
        return Segmenter(load_splitter(sentences), taggers)
    from toikake.segmenter.model.classifier import load_classifier

    return Segmenter(load_splitter(sentences), taggers, load_classifier(types[0], device, threads))


@loaded_once
def shared_segmenter(
    models: tuple[Path, ...], fast: bool, device: Device, threads: int
) -> Segmenter:
    """The copy that calls and commands share in this process. 0 `threads` is one for each core."""
    if fast:
        return load_segmenter(models, fast=True)
    crfs = shared_segmenter(models, True, device, threads)
    return replace(crfs, classifier=shared_classifier(models, device, threads))


@loaded_once
def shared_classifier(models: tuple[Path, ...], device: Device, threads: int) -> "Classifier":
    from toikake.segmenter.model.classifier import load_classifier

    return load_classifier(find_model("types", models), device, threads)


def _is_plain(places: Sequence[Place]) -> bool:
    """Whether each sentence's place is sure, and there is no second question to be a repeat."""
    is_sure = all(max(*place[:4], 1 - sum(place[:4])) >= _SURE for place in places)
    return is_sure and round(sum(place.single + place.begin for place in places)) <= 1


def _merged(first: list[Segment], second: list[Segment]) -> list[Segment]:
    """The segments of a post's two languages, in the order of its text."""
    if not first or not second:
        return first or second
    pairs = [
        (s, None if s.repeats is None else own[s.repeats]) for own in (first, second) for s in own
    ]
    pairs.sort(key=lambda pair: (pair[0].field != "title", pair[0].start))
    index = {segment: number for number, (segment, _) in enumerate(pairs)}
    return [replace(s, repeats=index[repeated] if repeated else None) for s, repeated in pairs]


def _tagged(units: Sequence[Unit], segments: Sequence[Segment]) -> tuple[Sentence, ...]:
    sentences, left = [], iter(segments)
    segment = next(left, None)
    for unit in units:
        field, start, end, tag = unit.field, unit.start, unit.end, "O"
        if segment and segment.field == field and segment.start <= start:
            tag = f"{'B' if segment.start == start else 'I'}-{segment.type}"
            if segment.end == end:
                segment = next(left, None)
        sentences.append(Sentence(field, start, end, tag))
    return tuple(sentences)
