"""One post's distinct questions, and their answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from toikake.api.answering import Answer, Answerer
from toikake.api.digest.standalone import (
    leans_on_unseen,
    standalone_answer,
    standalone_wording,
    stands_alone,
)
from toikake.core.models import Device
from toikake.core.post import Post, post_source
from toikake.core.segments import Segment, SegmentedPost
from toikake.relations.search.profiles import Profile
from toikake.relations.search.searcher import Searcher
from toikake.segmenter.model.pipeline import shared_segmenter
from toikake.text.asking import asks
from toikake.text.posts import whole_text
from toikake.tipqa.model.outline import outline_of


@dataclass(frozen=True, slots=True)
class Asking:
    """One question of one post, however often the post repeats it."""

    id: Any
    source: str | None
    url: str | None
    votes: int | None
    views: int | None
    lang: str
    asks: int  # as in the post's profile
    segment: int | None  # None for a title or a text that is no segment
    text: str  # the clearest of its wordings
    question: str  # with the context that it needs
    type: str | None = None
    category: str | None = None
    score: float | None = None

    @property
    def is_obscure(self) -> bool:
        """Whether no reader could tell what it asks, as with "What is this flower?"."""
        return leans_on_unseen(self.question)

    @property
    def heading(self) -> str:
        """As short as it can be. The title or the opening sentence names the subject."""
        first = self.question.partition("\n")[0]
        if stands_alone(self.text) and self.lang != "ja":  # Japanese leaves its subject unsaid
            return self.text
        return self.text if first in self.text else f"{first}\n{self.text}"


@dataclass(frozen=True, slots=True)
class SourcedAnswer:
    """An answer, and whom to credit."""

    text: str
    score: float
    id: Any  # of the post
    source: str | None
    reply: int  # an index into the post's replies
    url: str | None  # the reply's, else the post's
    votes: int | None
    accepted: bool | None

    @property
    def merit(self) -> float:
        """To choose between threads: a vote counts for less, the more there are."""
        return self.score * (1 + math.log1p(max(0, self.votes or 0) + bool(self.accepted)))


class Gathered(NamedTuple):
    post: Post
    profile: Profile
    askings: tuple[Asking, ...]


@dataclass(frozen=True)
class Gatherer:
    models: tuple[Path, ...] = ()
    device: Device = "cpu"
    lang: str | None = None
    threads: int = 0

    @property
    def searcher(self) -> Searcher:
        return Searcher(self.models, self.device, self.threads)

    def loaded(self) -> "Gatherer":
        """With its models in memory, so that any fault shows at once."""
        self.searcher.loaded()
        self.answers(Post(), [])
        return self

    def gather(self, posts: Sequence[Post]) -> list[Gathered]:
        segmenter = shared_segmenter(self.models, False, self.device, self.threads)
        gathered = []
        for segmented in segmenter.segment_all(posts, self.lang):
            profile = self.searcher.profile(segmented)
            gathered.append(Gathered(segmented.post, profile, askings_of(segmented, profile)))
        return gathered

    def answers(self, post: Post, questions: Sequence[str]) -> list[SourcedAnswer | None]:
        reader = Answerer(self.models, False, self.device, None, self.threads).reader
        asked = whole_text(post)
        found = reader.answer_all(questions, asked, post.replies)

        def sourced(answer: Answer) -> SourcedAnswer:
            assert answer.reply is not None
            reply, source = post.replies[answer.reply], post_source(post).name or None
            spans = [(one.start, one.end) for one in found if one and one.reply == answer.reply]
            outline = outline_of(reply.text, reader.splitter, asked)
            text = standalone_answer(outline, (answer.start, answer.end), spans)
            credit = post.id, source, answer.reply, reply.url or post.url
            return SourcedAnswer(text, answer.score, *credit, reply.votes, reply.accepted)

        return [sourced(answer) if answer else None for answer in found]


def askings_of(segmented: SegmentedPost, profile: Profile) -> tuple[Asking, ...]:
    post, lang, segments = segmented.post, segmented.lang, segmented.segments
    origin = post.id, post_source(post).name or None, post.url, post.votes, post.views, lang
    askings: dict[int, Asking] = {}
    clarities: dict[int, tuple[bool, ...]] = {}
    for question in profile.questions:
        asking = Asking(*origin, question.asks, question.segment, question.text, question.text)
        clarity: tuple[bool, ...] = ()
        if question.segment is not None:
            own = segments[question.segment]
            labels: dict[str, Any] = {k: getattr(own, k) for k in ("type", "category", "score")}
            asking = replace(asking, question=standalone_wording(segmented, own), **labels)
            clarity = _clarity(own, lang)
        if question.asks not in askings or clarity > clarities[question.asks]:
            askings[question.asks], clarities[question.asks] = asking, clarity
    return tuple(askings.values())


def _clarity(segment: Segment, lang: str) -> tuple[bool, ...]:
    return asks(segment.core_text, lang), stands_alone(segment.text), segment.field == "title"
