"""Widening a run of sentences to an answer that is whole: all its steps, code, tables and links."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from toikake.core.segments import Span
from toikake.tipqa.model.lists import LATER_STEP, find_lists, marked_lists, starts_with_number
from toikake.tipqa.model.outline import QUOTE_MARGINS, Outline

_TABLE = re.compile(r"^[^\S\n]*\|.*\|[^\S\n]*(?:\n[^\S\n]*\|.*\|[^\S\n]*)+$", re.MULTILINE)
_LINK = re.compile(r"\[[^][\n]{1,300}\]\(\w+://\S+\)")
_LINK_LINE = re.compile(
    r"(?:(?:see|source|from|参考|参照|出典|URL)\W{0,3})?[<(（↓→ ]*"
    rf"(?:(?:https?://|www\.)\S+|{_LINK.pattern})[>)）.]?",
    re.IGNORECASE,
)
_OPENS = re.compile(r"[:：↓]\W{0,2}$")
_POINTS = re.compile(
    r"以下|下記|次の(?!日)|手順|やり方|方法[はで]|こちら|こんな感じ|こう[しすで]"
    r"|\b(?:following|as follows|below|steps|like (?:this|so)|here(?:'s|’s| is| are))\b",
    re.IGNORECASE,
)
_CITES = re.compile(
    r"サイト|ページ|リンク|URL|HP|参[考照]|公式|説明|記事|動画|ご覧|ここ|これ|載って|見て"
    r"|\b(?:see|read|check|look|try|here|this|link|page|(?:web)?site|docs?|\w*guide|article|video)\b",
    re.IGNORECASE,
)
_ENDS_A_SENTENCE = re.compile(r"[.。!！?？)）]\W*$")
_REACH = 2  # sentences of the same paragraph that may stand between an answer and its code


class _Part(NamedTuple):
    start: int
    end: int
    kind: str  # of a list; else "code", "table" or "link"


@dataclass(frozen=True)
class Widener:
    outline: Outline
    asked: str  # the post or question

    def widen(self, span: Span) -> Span:
        while (wider := self._whole_sentences(self._step(span))) != span:
            span = wider
        return span

    def _step(self, span: Span) -> Span:
        start, end = span
        for part in self._parts:
            if part.start < end and start < part.end:
                start, end = min(start, self._lead_in(part)), max(end, part.end)
        return start, self._announced(span) or end if end == span[1] else end

    def _whole_sentences(self, span: Span) -> Span:
        sentences = self.outline.sentences
        first = bisect_right(sentences, span[0], key=lambda sentence: sentence[1])
        return sentences[first][0], sentences[bisect_left(sentences, (span[1], 0)) - 1][1]

    @cached_property
    def _parts(self) -> list[_Part]:
        text = self.outline.text
        parts = [_Part(*block) for block in self.outline.blocks if block.kind == "code"]
        parts += [_Part(*table.span(), "table") for table in _TABLE.finditer(text)]
        parts += [_Part(*link.span(), "link") for link in _LINK.finditer(text)]
        for listing in find_lists(self.outline):
            part = _Part(*listing.span, listing.kind)
            # Where the asker numbers their questions, the same numbers part the answers.
            if part.kind == "numbered" and self._numbers_questions and not self._is_announced(part):
                continue
            parts.append(part)
        return [part for part in parts if not self._holds_barred(part)]

    @cached_property
    def _numbers_questions(self) -> bool:
        numbered = (one for one in marked_lists(self.asked) if one.kind == "numbered")
        return starts_with_number(self.asked) or any(
            sum(self.outline.asks(self.asked[slice(*item)]) for item in one.items) > 1
            for one in numbered
        )

    def _holds_barred(self, part: _Part) -> bool:
        touched = self.outline.within(self._whole_sentences((part.start, part.end)))
        return not self.outline.barred.isdisjoint(touched)

    def _before(self, part: _Part) -> Span | None:
        """The sentence that ends before a part, or in which it starts."""
        index = bisect_left(self.outline.sentences, (part.start, 0)) - 1
        sentence = self.outline.sentences[index] if index >= 0 else None
        return None if sentence in self.outline.barred else sentence

    def _is_announced(self, part: _Part) -> bool:
        words = self.outline.text[slice(*self._before(part) or (0, 0))]
        return bool(_OPENS.search(words) or _POINTS.search(words))

    def _lead_in(self, part: _Part) -> int:
        before = self._before(part)
        if before is None or part.kind == "link":
            return part.start
        is_heading = not _ENDS_A_SENTENCE.search(self.outline.text[slice(*before)])
        leads = part.kind == "code" or self._is_announced(part)
        return before[0] if leads or (is_heading and part.kind != "worded") else part.start

    def _announced(self, span: Span) -> int | None:
        """The end of what comes next, if the span's words lead to it."""
        text, sentences = self.outline.text, self.outline.sentences
        index = bisect_left(sentences, (span[1], 0))
        last, following = sentences[index - 1], sentences[index : index + _REACH + 1]
        following = list(takewhile(lambda one: one not in self.outline.barred, following))
        if not following:
            return None
        words, coming = text[slice(*last)], text[slice(*following[0])]
        kind, closes = self._kind_at(following[0]), self._kind_at(last) in ("code", "table")
        if _OPENS.search(words) and not closes:
            return following[0][1]
        if kind in ("code", "table", "numbered"):
            return following[0][1]
        if _LINK_LINE.fullmatch(coming) and (_POINTS.search(words) or _CITES.search(words)):
            return following[0][1]
        if (kind or coming.startswith(QUOTE_MARGINS)) and not closes and _POINTS.search(words):
            return following[0][1]
        if closes and (coming[0].islower() or LATER_STEP.match(coming)):
            return following[0][1]
        for before, sentence in pairwise(following):
            if closes or "\n" in text[last[1] : before[0]]:
                break
            if self._kind_at(sentence) in ("code", "table"):
                return sentence[1]
        return None

    def _kind_at(self, sentence: Span) -> str | None:
        """The kind of the part that starts in this sentence, at its first word."""
        text = self.outline.text
        kinds = (
            part.kind
            for part in self._parts
            if part.kind != "link"
            and part.start < sentence[1]
            and sentence[0] < part.end
            and (part.kind == "table" or not text[sentence[0] : part.start].strip("> "))
        )
        return next(kinds, None)
