"""A question with its context and gold answers: the record of training and evaluation."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from toikake.core.post import Post
from toikake.core.segments import Span, Style

Regime = Literal["factoid", "tip", "mixed"]  # trained on phrases, on sentences, or on both

# The gold span in a reply without an answer, where another reply has one. Nothing overlaps it.
ELSEWHERE = (0, 0)


@dataclass(frozen=True, slots=True)
class GoldQuestion:
    id: str
    question: str
    context: str
    answers: tuple[Span, ...] | None  # each is right; () if unanswered, None if nobody looked
    style: Style = "sentences"
    related: bool | None = True  # false where the context is a reply to some other post
    post: str = ""  # the text of the whole post, where the question came from one
    core: str = ""  # the sentence that asks
    topic: str | None = None
    category: str | None = None

    @property
    def answer_text(self) -> str:
        return self.context[slice(*self.answers[0])] if self.answers else ""


@dataclass(frozen=True, slots=True)
class GoldThread:
    """A post with its questions, and for each what is known of the replies."""

    post: Post
    questions: tuple[str, ...]
    # By reply: the spans that answer, or () for none. A reply that nobody looked at is absent.
    answers: tuple[Mapping[int, tuple[Span, ...]], ...]


class Neighbours:
    """Draws replies to other posts of a question's topic, which look right and answer nothing."""

    def __init__(self, questions: Sequence[GoldQuestion], rng: random.Random) -> None:
        self._rng = rng
        posts: dict[str | None, dict[str, str]] = defaultdict(dict)
        for question in questions:
            if question.post:
                posts[question.topic][question.post] = question.context
        self._replies = {topic: list(replies.items()) for topic, replies in posts.items()}

    def draw(self, question: GoldQuestion, count: int = 1) -> list[GoldQuestion]:
        """The question with each of `count` such replies, or fewer where the topic has few."""
        pool = self._replies.get(question.topic, []) if question.post else []
        drawn = self._rng.sample(pool, min(count + 1, len(pool)))
        return [
            replace(question, context=reply, answers=(), related=False)
            for post, reply in drawn
            if post != question.post and reply != question.context
        ][:count]
