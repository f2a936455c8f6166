"""The questions of a post, each worded so that it can be compared with another post's."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toikake.core.segments import Segment, SegmentedPost
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer
from toikake.relations.comparer import embed
from toikake.relations.pairs import check_question, plain
from toikake.relations.syntax import japanese_predicates
from toikake.text.verbatim import has_words
from toikake.text.words import TOPIC, split_words

_BACKGROUND_SENTENCES = 2
# Words that a plea for help holds whatever it is about.
_VAGUE_WORDS = """
    guys folks everyone everybody hi hello same similar experience experienced issue issues solve
    resolve option options next best handle deal situation case opinion opinions input clue hints
    comments recommendations wonder seen else missing
    同じ 同様 似る 皆さん みなさん 状況 コメント 考える 対する 感想
"""
_VAGUE = frozenset(_VAGUE_WORDS.split())
# What only joins a question to the one before it: "Also, ...", "2) ...".
_LEAD_IN = re.compile(
    r"^(?:[-*•] |(?:also|and|but|so|plus|additionally|finally|lastly|secondly|by the way|btw)[,: ]+"
    r"|(?:また|あと|後|それと|それから|そして|ちなみに|ついでに|最後に|もう一つ)[、,， ]"
    r"|それと(?!も)|[①-⑳・]|[(（]?\d{1,2}[.)）．](?!\d)|\s)+(?=\w)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:this|these|those|its|they|them|he|she|him|her|his)\b|\b(?:that|there|one)$"
    r"|\b(?:is|was|do|does) that\b|\bit\b(?!(?: \w+){1,2} (?:to|that|if|when|for)\b)"
    r"|[こそ]れ(?!から|とも|ぞれ|まで)|[こそあ]の(?!前|間|頃|世)|[こそ](?:ういう|んな|ちら)"
)
# Often, but not always, of something said before.
_MAY_POINT_BACK = re.compile(
    r"\b(?:this|these|those|such(?! as)|similar(?! to)|the (?:two|same|above|former|latter)"
    r"|if (?:so|not|yes)|instead(?! of)|differ$)\b|上記|両方|両者|場合は?、?どう|^(?:他|ほか)に"
)
_NAMES_ITS_SUBJECT = re.compile(
    r"\s(?:of\b|[A-Z]\w)|^[Ww]hat (?:is|are) (?:an? )?\w+\W*$"
    r"|とは|って(?:何|なん)|[A-Za-z]{2}[ぁ-ん]"
)


@dataclass(frozen=True, slots=True)
class Question:
    segment: int | None  # None for a post that has no segment
    asks: int  # the same for the segments of a post that repeat one another
    text: str
    wording: str  # what is compared: the text, with its background where it leans on that
    # Its background was left out, so it only matches a question that has none.
    partial: bool = False


@dataclass(frozen=True, slots=True)
class PostQuestions:
    id: Any
    questions: tuple[Question, ...]
    vectors: tuple[Array, ...]  # of their wordings
    bare: int  # how many more it asks that say too little to match anything


def embed_questions(segmented: SegmentedPost, encoder: Transformer) -> PostQuestions:
    questions = tuple(post_questions(segmented))
    vectors = tuple(embed(check_question(q.wording), encoder) for q in questions)
    asked = len(segmented.questions) or has_words(segmented.post.title + segmented.post.body)
    return PostQuestions(
        segmented.post.id, questions, vectors, asked - len({q.asks for q in questions})
    )


def post_questions(segmented: SegmentedPost) -> Iterator[Question]:
    post, lang = segmented.post, segmented.lang
    if not segmented.segments:
        for text in (post.title.strip(), f"{post.title}\n{post.body}".strip()):
            if not is_bare(text, lang):
                yield Question(None, 0, text, text)
                return
    telling = _Sentences(segmented)
    for index, segment in enumerate(segmented.segments):
        asks = index if segment.repeats is None else segment.repeats
        own = _LEAD_IN.sub("", segment.text)
        bare = is_bare(own, lang)
        leans = bare or _points_back(own, lang)
        if (leans or _may_lean(own, lang)) and (whole := telling.around(segment)):
            yield Question(index, asks, segment.text, whole)
            if not leans:
                yield Question(index, asks, segment.text, own, partial=True)
        elif not bare:
            yield Question(index, asks, segment.text, own)


def is_bare(text: str, lang: str) -> bool:
    """Whether it names nothing, as in "What should I do?"."""
    if _topics(text, lang):
        return False
    return lang != "ja" or _VAGUE.issuperset(japanese_predicates(plain(text)))


def _topics(text: str, lang: str) -> list[str]:
    words = split_words(text, lang).of_kind(TOPIC)
    return [word for word in words if has_words(word) and word not in _VAGUE]


def _points_back(text: str, lang: str) -> bool:
    """Whether a pronoun comes before anything that it could stand for."""
    text = plain(text)
    pronoun = _POINTS_BACK.search(text)
    # An English verb counts among the topics, and a Japanese one does not.
    return bool(pronoun and len(_topics(text[: pronoun.start()], lang)) <= (lang == "en"))


def _may_lean(text: str, lang: str) -> bool:
    """Whether it may mean one thing here and another there: "How long does the battery last?"."""
    if _MAY_POINT_BACK.search(plain(text)):
        return True
    if _NAMES_ITS_SUBJECT.search(text):
        return False
    return len(_topics(text, lang)) <= (3 if " the " in text else 1)


class _Sentences:
    """Finds a segment's background among the sentences of its post."""

    def __init__(self, segmented: SegmentedPost) -> None:
        self._segmented = segmented

    @cached_property
    def _telling(self) -> list[tuple[int, str]]:
        """The start and text of the body's sentences, but for greetings and the like."""
        body, lang = self._segmented.post.body, self._segmented.lang
        spans = (s for s in self._segmented.sentences if s.field == "body")
        sentences = ((s.start, body[s.start : s.end]) for s in spans)
        return [(start, text) for start, text in sentences if not is_bare(text, lang)]

    def around(self, segment: Segment) -> str | None:
        """The segment with the title and the sentences before it, else with those after it."""
        before: list[str] = []
        first, last = 0, 0
        if segment.field == "body":
            first, last = (bisect_left(self._telling, (at,)) for at in (segment.start, segment.end))
            title = self._segmented.post.title.strip()
            before = [title] * (not is_bare(title, self._segmented.lang))
            before += [t for _, t in self._telling[max(0, first - _BACKGROUND_SENTENCES) : first]]
        after = [] if before else [t for _, t in self._telling[last : last + _BACKGROUND_SENTENCES]]
        return " ".join([*before, segment.text, *after]) if before or after else None
