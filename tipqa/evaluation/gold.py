"""Gold questions from any file that has them: SQuAD sets, and posts with or without labels."""

import logging
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError, RecordError
from toikake.core.post import Post, as_post
from toikake.core.segments import Span
from toikake.corpora.finding import find_files
from toikake.corpora.labelled import joined_records
from toikake.encoder.job import data_name
from toikake.text.posts import whole_text
from toikake.tipqa.evaluation.questions import GoldQuestion, GoldThread
from toikake.tipqa.evaluation.squad import is_squad, read_squad
from toikake.tipqa.model.limits import MAX_QUESTION_CHARACTERS

PREDICTED = "its answers have scores, so they may be predictions that nobody has corrected"


@dataclass(frozen=True)
class GoldFile:
    path: Path
    questions: list[GoldQuestion]
    threads: list[GoldThread]  # where the questions came from posts
    sampled: bool = False

    @property
    def posts(self) -> list[Post]:
        return [thread.post for thread in self.threads]

    @property
    def name(self) -> str:
        name = data_name(self.path)
        return f"{name}:{len(self.questions)}" if self.sampled else name


def read_gold(
    given: Sequence[str | Path], texts: Sequence[Path] = (), seed: int = 0
) -> list[GoldFile]:
    """Read files and folders. `FILE:N` stands for a seeded sample of N of its questions."""
    files = []
    for name in map(str, given):
        sized = None if Path(name).exists() else re.fullmatch(r"(.+):([1-9]\d*)", name)
        for path in find_files([sized[1] if sized else name]).files:
            questions, threads = (
                (read_squad(path), []) if is_squad(path) else _read_posts(path, texts)
            )
            if not questions:
                raise InputError(f"{path}: no question with a context or a reply")
            if sized:
                questions = random.Random(seed).sample(
                    questions, min(int(sized[2]), len(questions))
                )
                drawn = {question.post for question in questions}
                threads = [thread for thread in threads if whole_text(thread.post) in drawn]
            files.append(GoldFile(path, questions, threads, bool(sized)))
    return files


def best_reply(post: Post) -> int:
    return next((index for index, reply in enumerate(post.replies) if reply.accepted), 0)


def post_questions(post: Post, segments: Sequence[Mapping[str, Any]] | None) -> list[GoldQuestion]:
    """One for each segment and labelled reply. A post that is not segmented is one question."""
    text = whole_text(post)
    topic = None if post.topic is None else str(post.topic)
    if not post.replies:
        return []
    if segments is None:
        reply = post.replies[best_reply(post)].text
        return [GoldQuestion(str(post.id), text, reply, None, post=text, topic=topic)]
    try:
        return list(_segment_questions(post, segments, text, topic))
    except (KeyError, TypeError, IndexError, ValueError, AttributeError) as error:
        if isinstance(error, RecordError):
            raise
        raise RecordError(f"`segments` is not as `answer` writes it ({error!r})") from error


def holds_predictions(post: Mapping[str, Any]) -> bool:
    """Of a post that `post_questions` has accepted."""
    answers = [segment.get("answer") for segment in post.get("segments") or ()]
    return any(isinstance(answer, Mapping) and "score" in answer for answer in answers)


def _read_posts(path: Path, texts: Sequence[Path]) -> tuple[list[GoldQuestion], list[GoldThread]]:
    questions, threads, predicted = [], [], False
    for position, (place, fields) in enumerate(joined_records([path], texts), 1):
        try:
            post = as_post(fields, position)
            questions += post_questions(post, fields.get("segments"))
        except RecordError as error:
            raise InputError(f"{place}: {error}") from error
        if post.replies:
            threads.append(_thread(post, fields.get("segments")))
            predicted = predicted or holds_predictions(fields)
    if predicted:
        logging.getLogger("toikake").warning(f"{path}: {PREDICTED}")
    return questions, threads


def _thread(post: Post, segments: Sequence[Mapping[str, Any]] | None) -> GoldThread:
    """Of segments that `post_questions` has accepted."""
    if segments is None:
        return GoldThread(post, (post.title or post.body[:MAX_QUESTION_CHARACTERS],), ({},))
    questions = tuple(_field(post, one)[one["start"] : one["end"]] for one in segments)
    return GoldThread(post, questions, tuple(_labels(post, segment) for segment in segments))


def _segment_questions(
    post: Post, segments: Sequence[Mapping[str, Any]], text: str, topic: str | None
) -> Iterator[GoldQuestion]:
    for index, segment in enumerate(segments):
        field = _field(post, segment)
        span = _checked(field, segment["start"], segment["end"])
        labels = _labels(post, segment)
        for reply in labels or [best_reply(post)]:
            yield GoldQuestion(
                id=f"{post.id}-{index}" + (f"-{reply}" if len(labels) > 1 else ""),
                question=field[slice(*span)],
                context=post.replies[reply].text,
                answers=labels.get(reply),
                post=text,
                core=field[slice(*_checked(field, *segment.get("core") or span))],
                topic=topic,
                category=segment.get("category"),
            )


def _field(post: Post, segment: Mapping[str, Any]) -> str:
    return {"title": post.title, "body": post.body}[segment["field"]]


def _labels(post: Post, segment: Mapping[str, Any]) -> dict[int, tuple[Span, ...]]:
    """`answer` tells of one reply. `answers` names every reply that answers, so it tells of all."""
    labels: dict[int, tuple[Span, ...]] = {}
    if "answer" in segment:
        given = [segment["answer"]]
    elif segment.get("answers") is not None:
        given, labels = segment["answers"], dict.fromkeys(range(len(post.replies)), ())
    else:
        given = []
    for answer in given:
        match answer:
            case None:
                return {0: ()}
            case {"start": start, "end": end}:
                reply = answer.get("reply") or 0
            case span:
                reply, (start, end) = 0, span
        labels[reply] = (*labels.get(reply, ()), _checked(post.replies[reply].text, start, end))
    return labels


def _checked(text: str, start: int, end: int) -> Span:
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)):
        raise RecordError(f"the span {start}–{end} lies outside its text of {len(text)} characters")
    return start, end
