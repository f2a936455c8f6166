"""Results as sheets, with what the models found already marked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from toikake.core.records import Fields
from toikake.core.results import Answered, JudgedPair, answered_questions, as_written, judged_pairs
from toikake.corpora.annotation.sheet import ANSWER, CORE, FORMAT, Mark, Sheet, Task, lay_out
from toikake.corpora.labelled import as_labelled


def propose(task: Task, result: Fields) -> list[Sheet]:
    """The sheets of one result; none where there is nothing to correct."""
    with as_written():
        if task == "segments":
            return list(_post_sheets(result))
        if task == "relations":
            return list(map(_pair_sheet, judged_pairs(result)))
        return [_answer_sheet(asked) for asked in answered_questions(result) if asked.context]


def _blank(task: Task, texts: Sequence[str], **source: Any) -> tuple[Sheet, list[int]]:
    text, starts = lay_out(task, texts)
    return Sheet(text, {"format": FORMAT, "task": task, "texts": list(texts), **source}), starts


def _post_sheets(result: Fields) -> Iterator[Sheet]:
    labelled = as_labelled(result)
    post, segments, sentences = labelled.post, labelled.segments, labelled.sentences or ()
    texts = (post.title, post.body)
    sheet, starts = _blank("segments", texts, id=post.id, lang=labelled.lang, sentences=sentences)
    if labelled.lang not in ("ja", "en", None) or not sheet.text.strip():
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


def _answer_sheet(asked: Answered) -> Sheet:
    sheet, (_, shift) = _blank("answers", (asked.question, asked.context))
    if asked.span is None:
        return sheet
    mark = Mark(shift + asked.span[0], shift + asked.span[1], ANSWER)
    return replace(sheet, marks=[mark], confidence=asked.score)


def _pair_sheet(pair: JudgedPair) -> Sheet:
    sheet, _ = _blank("relations", (pair.reference.text, pair.input.text))
    return replace(sheet, choice=pair.relation, confidence=pair.score)
