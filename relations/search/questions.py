"""What a post asks, each question with as much of its context as goes into one comparison."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from toikake.core.segments import Segment, SegmentedPost
from toikake.text.verbatim import has_words

# In bytes of UTF-8, of which a token has about five in either language.
CONTEXT_BYTES = 220  # a longer wording drowns the question, and is slower to compare
_MOST_BYTES = 640  # what the cross-encoder reads of a question
_NEARBY = 3  # sentences on each side that may serve as context


@dataclass(frozen=True, slots=True)
class Question:
    segment: int | None  # None for a title or a text that is no segment
    asks: int  # the same for the questions of a post that repeat one another
    text: str
    wording: str  # with its context

    @property
    def opening(self) -> str:
        """As much of the text alone as goes into one comparison."""
        return with_context(self.text, [], [])


def lone_question(text: str) -> Question:
    """Text that stands for one question, whether or not it is worded as one."""
    return Question(None, 0, text, with_context(text, [], []))


def post_questions(segmented: SegmentedPost, own_body: str) -> Iterator[Question]:
    """The title comes first even if it asks nothing, as it names what a report is about."""
    title, segments = segmented.post.title.strip(), segmented.segments
    lines = [" ".join(line.split()) for line in own_body.splitlines() if has_words(line)]
    if has_words(title) and not any(segment.field == "title" for segment in segments):
        yield Question(None, 0, title, with_context(title, [], lines[:_NEARBY]))
    elif not segments and lines:
        yield lone_question("\n".join(lines))
    background = [
        (sentence.start, text)
        for sentence in segmented.sentences
        if sentence.field == "body" and sentence.tag == "O"
        if has_words(text := own_body[sentence.start : sentence.end])
    ]
    for index, segment in enumerate(segments):
        asks = index if segment.repeats is None else segment.repeats
        yield Question(index, asks, segment.text, _in_context(segment, title, background))


def _in_context(segment: Segment, title: str, background: list[tuple[int, str]]) -> str:
    place = bisect_left(background, (segment.start,)) if segment.field == "body" else 0
    before = [text for _, text in background[max(0, place - _NEARBY) : place]]
    if segment.field == "body" and title:
        before.append(title)  # as the nearest, it is taken first
    after = [] if before else [text for _, text in background[place : place + _NEARBY]]
    return with_context(segment.text, before, after)


def with_context(text: str, before: list[str], after: list[str], room: int = CONTEXT_BYTES) -> str:
    """`text` with its nearest neighbours, while they fit."""
    for sentence in reversed(before):
        if len(f"{sentence} {text}".encode()) <= room:
            text = f"{sentence.strip()} {text}"
    for sentence in after:
        if len(f"{text} {sentence}".encode()) > room:
            break
        text = f"{text} {sentence.strip()}"
    return text.encode()[:_MOST_BYTES].decode(errors="ignore").strip()
