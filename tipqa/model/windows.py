"""A question and a context as the encoder reads them: overlapping windows of marked tokens."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from toikake.core.segments import Span
from toikake.encoder.vocabulary import Vocabulary
from toikake.text.normal import offsets_before_widening, widen_kana

# Together they fit the 512 positions of a BERT. Parts overlap, so that an edge cuts few answers.
QUESTION_TOKENS, QUESTION_OVERLAP_TOKENS = 128, 32
CONTEXT_TOKENS, OVERLAP_TOKENS = 320, 96
WINDOW_TOKENS = QUESTION_TOKENS + CONTEXT_TOKENS + 6  # special tokens, and RoBERTa's offset

# Nothing shared; a kanji; the token, alone or in a phrase; the same two for a content word.
_MATCH_LEVELS = 6
MARKS = 1 + 4 * _MATCH_LEVELS  # special tokens; then side x line start x match level

_KANJI = re.compile("[\u3400-\u9fff]")
_CONTENT = re.compile("[\u3400-\u9fff]|[ァ-ヺー]{2}|[a-z]{4}|[0-9]")


@dataclass(frozen=True, slots=True)
class Tokens:
    text: str
    ids: list[int]
    spans: list[Span]  # where each token stands in `text`

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> "Tokens":
        return Tokens(self.text, self.ids[part], self.spans[part])

    @property
    def span(self) -> Span:
        return (self.spans[0][0], self.spans[-1][1]) if self.spans else (0, 0)


@dataclass(frozen=True, slots=True)
class Window:
    ids: list[int]
    marks: list[int]
    question: slice  # positions in `ids`
    context: slice


def tokenize(vocabulary: Vocabulary, text: str, unread: Iterable[Span] = ()) -> Tokens:
    """The tokens that stand for visible text. Line breaks reach the model as marks instead."""
    wide = widen_kana(text)
    origins = range(len(text) + 1) if wide == text else offsets_before_widening(text)
    encoding = vocabulary.encode(wide)
    skipped = {offset for span in unread for offset in range(*span)}
    ids, spans = [], []
    for token_id, token, (start, end) in zip(
        encoding.ids, encoding.tokens, encoding.offsets, strict=True
    ):
        visible = wide[start:end].lstrip()
        if visible and token != "▁" and (first := origins[end - len(visible)]) not in skipped:
            ids.append(token_id)
            spans.append((first, origins[end]))
    return Tokens(text, ids, spans)


def slide(tokens: Tokens, size: int, overlap: int) -> Iterator[Tokens]:
    """Parts of equal length that cover all of `tokens`, so that none is a mere scrap."""
    if not tokens:
        return
    parts = max(1, -(-(len(tokens) - overlap) // (size - overlap)))
    stride = -(-(len(tokens) - overlap) // parts)
    for part in range(parts):
        yield tokens[part * stride : (part + 1) * stride + overlap]


def make_window(vocabulary: Vocabulary, question: Tokens, context: Tokens) -> Window:
    # BERT puts one separator between two texts, and RoBERTa two.
    between = vocabulary.tokenizer.num_special_tokens_to_add(is_pair=True) - 2
    first = 1 + len(question) + between
    separator = vocabulary.separator
    return Window(
        ids=[vocabulary.start, *question.ids, *[separator] * between, *context.ids, separator],
        marks=[0, *_marks(question, context, 0), *[0] * between, *_marks(context, question, 1), 0],
        question=slice(1, 1 + len(question)),
        context=slice(first, first + len(context)),
    )


def _marks(tokens: Tokens, other: Tokens, side: int) -> Iterator[int]:
    """Tell each token what it shares with the other text: a small model is slow to see that."""
    other_text = widen_kana(other.text[slice(*other.span)]).casefold()
    other_kanji = set(_KANJI.findall(other_text))
    text, spans = tokens.text, tokens.spans
    read = text[slice(*tokens.span)]
    is_wide = widen_kana(read) == read  # as most texts are, which spares a search for each token

    def comparable(start: int, end: int) -> str:
        return (text[start:end] if is_wide else widen_kana(text[start:end])).casefold()

    befores, afters = spans[:1] + spans[:-1], spans[1:] + spans[-1:]
    for before, (start, end), after in zip(befores, spans, afters, strict=True):
        word = comparable(start, end)
        if word in other_text:
            in_phrase = (before[0] < start and comparable(before[0], end) in other_text) or (
                after[1] > end and comparable(start, after[1]) in other_text
            )
            level = (4 if _CONTENT.search(word) else 2) + in_phrase
        else:
            level = not other_kanji.isdisjoint(word)
        starts_line = "\n" in text[before[1] : start]
        yield 1 + (2 * side + starts_line) * _MATCH_LEVELS + level
