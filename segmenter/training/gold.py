"""Labelled segments, laid onto sentences."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from toikake.core.segments import LabelledPost, Segment, Span
from toikake.segmenter.model.cues import cues_of
from toikake.segmenter.model.layout import lay_out
from toikake.segmenter.model.schemes import Chunk, to_tags
from toikake.segmenter.model.sentences import Splitter
from toikake.segmenter.model.spans import SpanCandidate
from toikake.segmenter.model.units import Unit, post_units
from toikake.text.asking import STATEMENT
from toikake.text.language import LANGUAGES, detect_language
from toikake.text.verbatim import has_words

_TITLED_SHARE = 0.2  # few Japanese posts have titles, so opening questions stand in
_UNMARKED_SHARE = 0.06  # shown without question marks, so that the wording is learnt too
_CUT_SHARE = 0.6  # of the posts that `without_questions` can use
_OF_TROUBLE = ("how-to", "reason", "consultation")  # the types that a statement can stand for
_LONGEST_TITLE = 60  # characters; a longer first sentence would not pass for one
_FINAL_MARK = re.compile(r"[?？]+$")
# Without its mark, other Japanese is a statement, and so is English that opens otherwise.
_ASKS_UNMARKED = re.compile(
    r"か[ねな]?[?？]+$|^(?:how|wh[aeioy]\w*|is|are|can|could|do|does|should|would|any\w*)\b", re.I
)


@dataclass(frozen=True)
class GoldPost:
    lang: str
    source: str  # the post's text, which altered copies share
    units: Sequence[Unit]
    spans: Sequence[SpanCandidate]
    segments: Sequence[Segment]  # one for each span

    @property
    def chunks(self) -> list[Chunk]:
        pairs = zip(self.spans, self.segments, strict=True)
        return [Chunk(span.start, span.end, segment.type) for span, segment in pairs]

    @property
    def roles(self) -> list[str]:
        cores = {span.core for span in self.spans}
        return [
            tag if tag == "O" else f"{tag[0]}-{'core' if index in cores else 'context'}"
            for index, tag in enumerate(to_tags(self.chunks, len(self.units), "IOBES"))
        ]

    def ask_the_same(self, earlier: int, later: int) -> bool:
        repeated = self.segments[later].repeats
        return repeated is not None and repeated in (earlier, self.segments[earlier].repeats)


def language_of(labelled: LabelledPost) -> str:
    return labelled.lang or detect_language(labelled.post.title, labelled.post.body)


def gold_posts(posts: Iterable[LabelledPost], splitter: Splitter) -> list[GoldPost]:
    """Those of `posts` that have text in a language of ours."""
    laid = (_gold_post(post, splitter) for post in posts)
    return [post for post in laid if post.units and post.lang in LANGUAGES]


def varied(post: GoldPost, rng: random.Random) -> GoldPost:
    """The post or, now and then, a form of it that dumps have and the labelled data lacks."""
    units = list(post.units)
    if rng.random() < _UNMARKED_SHARE:
        units = [
            unit._replace(text=_FINAL_MARK.sub("", unit.text))
            if _ASKS_UNMARKED.search(unit.text)
            else unit
            for unit in units
        ]
    asks_first = any(span[:2] == (0, 1) for span in post.spans)
    fits = len(units) > 1 and len(units[0].text) <= _LONGEST_TITLE and asks_first
    if post.lang == "ja" and fits and rng.random() < _TITLED_SHARE:
        units[0] = units[0]._replace(field="title", text=units[0].text.rstrip("。"), ends_line=True)
    return replace(post, units=units)


def without_questions(posts: Sequence[GoldPost], rng: random.Random) -> Iterator[GoldPost]:
    """Some posts cut down to their title and statements, so that the title is what they ask.

    Trackers are full of such posts, and forums, where people ask in words, have next to none.
    """
    for post in posts:
        title = post.units[0]
        has_plain_title = title.field == "title" and post.spans and post.spans[0].start > 0
        if not has_plain_title or len(title.text.split()) < 3 or rng.random() > _CUT_SHARE:
            continue
        cores = {span.core for span in post.spans}
        told = [
            unit
            for index, unit in enumerate(post.units[1:], 1)
            if index not in cores and cues_of(unit.text, post.lang).mood == STATEMENT
        ]
        asked = replace(post.segments[0], text=title.text, repeats=None)
        if asked.type in _OF_TROUBLE:
            span = SpanCandidate(0, 1, 0, 1.0)
            yield replace(post, units=[title, *told], spans=[span], segments=[asked])


def _gold_post(labelled: LabelledPost, splitter: Splitter) -> GoldPost:
    lang = language_of(labelled)
    layout = lay_out(labelled.post.title, labelled.post.body, lang)
    is_prose = all(part.kind == "prose" for part in layout.parts)
    sentences = (is_prose and labelled.sentences) or splitter.split_all([layout])[0]
    edges = {edge for s in labelled.segments if s.field == "body" for edge in (s.start, s.end)}
    units = post_units(labelled.post, layout, _cut_at(sentences, edges, layout.text))
    units = [unit for unit in units if unit.lang]
    spans: list[SpanCandidate] = []
    kept: dict[int, int] = {}
    segments = []
    for index, segment in enumerate(labelled.segments):
        inside = [
            number
            for number, unit in enumerate(units)
            if unit.field == segment.field and unit.start < segment.end and segment.start < unit.end
        ]
        # A sentence holds one segment at most, so of two in a title only the first counts.
        if inside and not any(span.start <= inside[-1] and inside[0] < span.end for span in spans):
            start, end = segment.core
            core = max(inside, key=lambda n: min(units[n].end, end) - max(units[n].start, start))
            kept[index] = len(spans)
            spans.append(SpanCandidate(inside[0], inside[-1] + 1, core, 1.0))
            repeats = None if segment.repeats is None else kept.get(segment.repeats)
            segments.append(replace(segment, repeats=repeats))
    return GoldPost(lang, labelled.post.title + labelled.post.body, units, spans, segments)


def _cut_at(sentences: Sequence[Span], edges: set[int], text: str) -> list[Span]:
    """Divide sentences where a segment starts or ends between their words."""
    spans = []
    for start, end in sentences:
        for edge in sorted(edge for edge in edges if start < edge < end):
            before, after = text[start:edge], text[edge:end]
            if has_words(before) and has_words(after):
                spans.append((start, start + len(before.rstrip())))
                start = end - len(after.lstrip())
        spans.append((start, end))
    return spans
