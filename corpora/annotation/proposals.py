"""Results as sheets, with what the models found already marked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from toikake.core.records import Fields
from toikake.core.results import (
    AnswerResult,
    JudgedPair,
    as_written,
    parse_answers,
    parse_pairs,
)
from toikake.core.segments import LabelledPost, as_labelled
from toikake.corpora.annotation.sheet import ANSWER, CORE, FORMAT, Mark, Sheet, Task, lay_out
from toikake.text.language import LANGUAGES


def propose(task: Task, record: Fields) -> list[Sheet]:
    """The sheets of one result; none where there is nothing to correct."""
    if task == "segments":
        with as_written():
            return list(_post_sheets(as_labelled(record)))
    if task == "answers":
        asked = parse_answers(record).questions
        return [_answer_sheet(q.text, q.answer) for q in asked if q.answer and q.answer.context]
    return list(map(_pair_sheet, parse_pairs(record).pairs))


def _blank(task: Task, texts: Sequence[str], **source: Any) -> tuple[Sheet, list[int]]:
    text, starts = lay_out(task, texts)
    return Sheet(text, {"format": FORMAT, "task": task, "texts": list(texts), **source}), starts


def _post_sheets(labelled: LabelledPost) -> Iterator[Sheet]:
    post, segments, sentences = labelled.post, labelled.segments, labelled.sentences or ()
    texts = (post.title, post.body)
    sheet, starts = _blank("segments", texts, id=post.id, lang=labelled.lang, sentences=sentences)
    if labelled.lang not in (*LANGUAGES, None) or not sheet.text.strip():
        return
    marks, cores = [], []
    for segment in segments:
        shift = starts[segment.field == "body"]
        marks.append(
            Mark(shift + segment.start, shift + segment.end, segment.type, segment.category)
        )
        if segment.core != (segment.start, segment.end):
            cores.append(Mark(shift + segment.core[0], shift + segment.core[1], CORE))
    links = [(index, s.repeats) for index, s in enumerate(segments) if s.repeats is not None]
    confidence = min((float(segment.score) for segment in segments), default=0.0)
    yield replace(sheet, marks=marks + cores, links=links, confidence=confidence)


def _answer_sheet(question: str, answer: AnswerResult) -> Sheet:
    sheet, (_, shift) = _blank("answers", (question, answer.context))
    if answer.span is None:
        return sheet
    mark = Mark(shift + answer.span[0], shift + answer.span[1], ANSWER)
    return replace(sheet, marks=[mark], confidence=answer.score)


def _pair_sheet(pair: JudgedPair) -> Sheet:
    sheet, _ = _blank("relations", (pair.reference.text, pair.input.text))
    return replace(sheet, choice=pair.relation, confidence=pair.score)
