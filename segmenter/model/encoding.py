"""Posts and single questions as the transformer's input."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toikake.core.segments import Span
from toikake.encoder.vocabulary import Vocabulary
from toikake.segmenter.model.units import Unit
from toikake.text.normal import normalise, widen_kana
from toikake.text.verbatim import hide_verbatim, readable

# The mark of each token.
BODY, TITLE, SENTENCE_END, LINE_END, ALONE = range(5)
MARKS = 5

# Attention's cost grows with the square of a window, and few sentences or questions are longer.
_SENTENCE_TOKENS, _QUESTION_TOKENS, _WINDOW_TOKENS = 80, 160, 320
_OVERLAP = 2  # sentences that a window reads, but leaves to its neighbour to judge
_CLOSING_MARKS = " .。!…"


class SentenceWindow(NamedTuple):
    ids: list[int]
    marks: list[int]
    sentences: list[Span]  # the tokens of each, its separator last
    first: int  # the index in the post of its first sentence
    judged: range  # the indexes in the post of the sentences that this window answers for


def post_windows(units: Sequence[Unit], vocabulary: Vocabulary) -> Iterator[SentenceWindow]:
    """Windows that between them judge each sentence once. Most posts need one."""
    tokens = [_both_ends(vocabulary.ids(widen_kana(unit.text)), _SENTENCE_TOKENS) for unit in units]
    done = 0
    while done < len(units):
        first = max(0, done - _OVERLAP)
        ids, marks, sentences = [vocabulary.start], [BODY], []
        for index in range(first, len(units)):
            unit, own = units[index], tokens[index]
            if index > done and len(ids) + len(own) >= _WINDOW_TOKENS:
                break
            sentences.append((len(ids), len(ids) + len(own) + 1))
            ids += [*own, vocabulary.separator]
            marks += [TITLE if unit.field == "title" else BODY] * len(own)
            marks.append(LINE_END if unit.ends_line else SENTENCE_END)
        stop = first + len(sentences)
        judged = range(done, stop if stop == len(units) else max(done + 1, stop - _OVERLAP))
        yield SentenceWindow(ids, marks, sentences, first, judged)
        done = judged.stop


def levelled(question: str) -> str:
    """Without its case, width and question marks.

    In the training data they give away where a row came from, and a question must keep its
    category without them.
    """
    text = normalise(readable(hide_verbatim(question)))
    return " ".join(text.replace("?", " ").split()).rstrip(_CLOSING_MARKS)


def question_window(text: str, vocabulary: Vocabulary) -> SentenceWindow:
    """A question on its own, already `levelled`."""
    own = _both_ends(vocabulary.ids(text), _QUESTION_TOKENS)
    ids = [vocabulary.start, *own, vocabulary.separator]
    return SentenceWindow(ids, [ALONE] * len(ids), [(1, len(ids))], 0, range(1))


def _both_ends(ids: list[int], most: int) -> list[int]:
    """English asks at the start of a sentence and Japanese at its end; the middle can go."""
    return ids if len(ids) <= most else ids[: most // 2] + ids[-most // 2 :]
