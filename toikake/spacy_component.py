"""`nlp.add_pipe("toikake")`.

spaCy imports this module whenever it starts, by its entry point, so the models wait for a text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, tee
from typing import Any, Literal

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

import toikake
from toikake.core.models import Device

for _name in ("question_type", "category", "score", "core", "repeats"):
    if not Span.has_extension(_name):
        Span.set_extension(_name, default=None)


@dataclass(frozen=True)
class QuestionFinder:
    """Puts a text's segments in `doc.spans[spans_key]`, each labelled with its type."""

    spans_key: str
    fast: bool
    lang: Literal["ja", "en"] | None
    models: Sequence[str]
    device: Device

    def __call__(self, doc: Doc) -> Doc:
        return self._marked(doc, toikake.segment(doc.text, **self._options))

    def pipe(self, docs: Iterable[Doc], **_: object) -> Iterator[Doc]:
        docs, again = tee(docs)
        found = toikake.segment_many((doc.text for doc in again), **self._options)
        return (self._marked(doc, post) for post, doc in zip(found, docs, strict=True))

    @property
    def _options(self) -> dict[str, Any]:
        return {"fast": self.fast, "lang": self.lang, "models": self.models, "device": self.device}

    def _marked(self, doc: Doc, post: "toikake.SegmentedPost") -> Doc:
        segments = post.segments
        _split_tokens(doc, {edge for s in segments for edge in (s.start, s.end)})
        spans = []
        for segment in segments:
            span = doc.char_span(segment.start, segment.end, segment.type, alignment_mode="expand")
            span._.question_type, span._.category = segment.type, segment.category
            span._.score, span._.repeats = segment.score, segment.repeats
            span._.core = segment.core_text
            spans.append(span)
        scores = [segment.score for segment in segments]
        doc.spans[self.spans_key] = SpanGroup(doc, spans=spans, attrs={"scores": scores})
        return doc


def make_toikake(
    nlp: Language,
    name: str,
    spans_key: str,
    fast: bool,
    lang: Literal["ja", "en"] | None,
    models: list[str],
    device: Device,
) -> QuestionFinder:
    return QuestionFinder(spans_key, fast, lang, models, device)


Language.factory(
    "toikake",
    func=make_toikake,
    assigns=["doc.spans"],
    retokenizes=True,
    default_config={
        "spans_key": "questions",
        "fast": False,
        "lang": None,
        "models": [],
        "device": "cpu",
    },
)


def _split_tokens(doc: Doc, edges: Iterable[int]) -> None:
    """A span holds whole tokens, and to most tokenizers a line of Japanese is one token."""
    cuts = defaultdict(list)
    for edge in sorted(edges):
        around = doc.char_span(edge, edge + 1, alignment_mode="expand") if edge else None
        for token in around or ():
            if token.idx < edge < token.idx + len(token):
                cuts[token].append(edge - token.idx)
    if not cuts:
        return
    with doc.retokenize() as retokenizer:
        for token, inside in cuts.items():
            parts = [token.text[a:b] for a, b in pairwise([0, *inside, len(token)])]
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, heads=[head] * len(parts))
