"""Li et al.'s test-set procedure: which posts qualify, and the four conditions of each."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from toikake.core.post import Post
from toikake.core.segments import Span
from toikake.text.blocks import own_words
from toikake.text.language import detect_language
from toikake.text.normal import folded
from toikake.text.posts import whole_text
from toikake.text.verbatim import hide_verbatim
from toikake.text.words import CONTENT, TOPIC, split_words
from toikake.tipqa.evaluation.questions import GoldQuestion

CONDITIONS = ("original", "simple-question", "simple-context", "simple-both")

# In characters: titles of more than 5 and under 100, and so on.
_TITLE, _BODY, _REPLY = range(6, 100), range(1000), range(11, 2000)

_PATH_STEP = re.compile("[>/|›»]|, ")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


@dataclass(frozen=True)
class PostFilter:
    topics: tuple[str, ...] = ()  # any of these paths, or parts of paths
    keywords: tuple[str, ...] = ()  # any of these, in the title or the body

    def objection(self, post: Post) -> str | None:
        """Why the post is left out, if it is."""
        path, text = _steps(str(post.topic or "")), folded(whole_text(post))
        if self.topics and not any(_steps(topic) in path for topic in self.topics):
            return "of another topic"
        if self.keywords and not any(folded(keyword) in text for keyword in self.keywords):
            return "without a keyword"
        if (post.title and len(post.title) not in _TITLE) or len(post.body) not in _BODY:
            return "too short or long"
        if not any(reply_fits(reply.text) for reply in post.replies):
            return "without a fitting reply"
        return None


def reply_fits(text: str) -> bool:
    return len(text) in _REPLY


def in_conditions(first: GoldQuestion) -> dict[str, GoldQuestion]:
    """A post's first question in each condition. Its id names the condition too."""
    whole, core = replace(first, question=first.post), replace(first, question=first.core)
    start, end = _simple_context(core)
    context = first.context[start:end]
    answers = first.answers and tuple((low - start, high - start) for low, high in first.answers)
    simplified = [replace(gold, context=context, answers=answers) for gold in (whole, core)]
    return {
        name: replace(gold, id=f"{first.id}/{name}")
        for name, gold in zip(CONDITIONS, (whole, core, *simplified), strict=True)
    }


def paragraphs(text: str) -> list[Span]:
    """What lies between blank lines outside code. A text without any is one paragraph."""
    blanks = _BLANK_LINE.finditer(hide_verbatim(text))
    edges = [0, *(blank.end() for blank in blanks), len(text)]
    return [
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
        for start, end in pairwise(edges)
        if text[start:end].strip()
    ]


def _simple_context(gold: GoldQuestion) -> Span:
    spans = paragraphs(gold.context)
    if gold.answers:
        low, high = gold.answers[0]
        edges = [
            edge for start, end in spans if start < high and low < end for edge in (start, end)
        ]
        return min([low, *edges]), max([high, *edges])
    lang = detect_language("", gold.post)
    asked, posted = _words(gold.question, lang), _words(gold.post, lang)
    said = own_words(gold.context, keep_code=True, reply=True)

    def closeness(span: Span) -> tuple[bool, int, int]:
        """A paragraph that only quotes or restates the question adds no word of its own."""
        words = _words(said[slice(*span)], lang)
        return bool(words - posted), len(asked & words), len(words)

    return max(spans, key=closeness, default=(0, 0))


def _words(text: str, lang: str) -> set[str]:
    return set(split_words(text, lang).of_kind(CONTENT, TOPIC))


def _steps(path: str) -> str:
    return "".join(f"\n{step.strip()}\n" for step in _PATH_STEP.split(folded(path)) if step.strip())
