"""Corrected sheets as the labelled records that training and evaluation read."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.errors import RecordError
from toikake.core.records import AS_WRITTEN, Fields, Kind, Record, Reject
from toikake.core.segments import CATEGORIES, TYPES, Span, check_label
from toikake.corpora.annotation import doccano, label_studio
from toikake.corpora.annotation.sheet import ANSWER, CORE, FORMAT, Mark, Sheet, lay_out
from toikake.corpora.finding import plain_suffix
from toikake.corpora.reading import read_records
from toikake.text.asking import has_question_mark


class UncheckedError(RecordError):
    """A doccano example that may be right as it was proposed, or may never have been opened."""


class _Placed(NamedTuple):
    """A mark, within the one of a sheet's two texts that holds it."""

    part: int
    start: int
    end: int
    mark: Mark
    number: int  # among the sheet's marks


def with_corrections(path: Path, kind: Kind) -> Iterator[Record | Reject]:
    """As `read_records`, with what an annotation tool exported turned into labelled records."""
    if not _is_export(path):
        yield from read_records(path, kind)
        return
    passed_over = 0
    for record in read_records(path, AS_WRITTEN):
        if isinstance(record, Reject):
            yield record
            continue
        try:
            if fields := corrected_record(record.fields):
                yield Record(record.position, fields)
            else:
                passed_over += 1
        except RecordError as error:
            yield Reject(record.position, str(error))
    if passed_over:
        logging.getLogger("toikake").warning(f"{path}: left out, not annotated: {passed_over:,}")


def _is_export(path: Path) -> bool:
    if not path.is_file() or plain_suffix(path.name) not in (".json", ".jsonl"):
        return False
    first = next(read_records(path, AS_WRITTEN), None)
    return isinstance(first, Record) and _is_annotated(first.fields)


def _is_annotated(record: Fields) -> bool:
    return label_studio.is_task(record) or doccano.is_example(record)


def corrected_record(record: Fields, approved: bool = False) -> Fields | None:
    """The labelled record of an exported task or example; None if nobody has annotated it.

    `approved` is the user's word that doccano exported only what a person approved.
    """
    if not _is_annotated(record):
        raise RecordError("not from Label Studio's JSON or doccano's JSONL export; give that file")
    tool = label_studio if label_studio.is_task(record) else doccano
    try:
        sheet = tool.read_sheet(record)
        if sheet is None:
            return None
        _check_source(sheet)
        if tool is doccano and not approved and doccano.shows_no_work(sheet):
            raise UncheckedError(
                "nothing shows that anybody checked this example; export only the approved ones "
                "from doccano, and pass the file through `toikake import --approved`"
            )
        return _labelled(sheet)
    except RecordError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise RecordError(f"not as {tool.NAME} exports it ({error!r}); export again") from error


def _check_source(sheet: Sheet) -> None:
    if not (source := sheet.source):
        return
    if source["format"] != FORMAT:
        raise RecordError(f"of format {source['format']}, not {FORMAT}; upgrade toikake")
    if lay_out(source["task"], source["texts"])[0] != sheet.text:
        raise RecordError("its text was edited, so its offsets do not hold; restore or delete it")


def _labelled(sheet: Sheet) -> Fields:
    # A project that was not made from our file has no source: its texts are bodies.
    source = sheet.source or {"format": FORMAT, "task": "segments", "texts": ["", sheet.text]}
    texts = source["texts"]
    _, starts = lay_out(source["task"], texts)
    if source["task"] == "relations":
        if sheet.choice is None:
            raise RecordError("the pair has no relation; choose one")
        return {"reference": texts[0], "input": texts[1], "relation": sheet.choice}
    placed = sorted(
        (
            _place(sheet.text, mark, number, texts, starts)
            for number, mark in enumerate(sheet.marks)
        ),
        key=lambda one: one[:3],
    )
    if source["task"] == "answers":
        return _answered(*texts, placed=placed)
    known = {key: source[key] for key in ("id", "lang") if source.get(key) is not None}
    segments = _segments(placed, sheet.links, texts, source.get("sentences") or ())
    return {**known, "title": texts[0], "body": texts[1], "segments": segments}


def _place(
    shown: str, mark: Mark, number: int, texts: Sequence[str], starts: Sequence[int]
) -> _Placed:
    marked = shown[mark.start : mark.end]
    if not (0 <= mark.start < mark.end <= len(shown) and marked.strip()):
        raise RecordError(f"`{mark.label}` at {mark.start}–{mark.end} marks no text; remove it")
    start = mark.end - len(marked.lstrip())
    end = mark.start + len(marked.rstrip())
    for part, (text, shift) in enumerate(zip(texts, starts, strict=True)):
        if shift <= start and end <= shift + len(text):
            return _Placed(part, start - shift, end - shift, mark, number)
    raise RecordError(
        f"{marked[:30]!r} runs over a heading, or from the title into the body; mark it again"
    )


def _answered(question: str, reply: str, *, placed: Sequence[_Placed]) -> Fields:
    if len(placed) > 1 or any(one.part == 0 or one.mark.label != ANSWER for one in placed):
        raise RecordError(f"a reply has one `{ANSWER}` or none; remove the other labels")
    answer = [placed[0].start, placed[0].end] if placed else None
    segment = {"field": "body", "start": 0, "end": len(question), "answer": answer}
    return {"body": question, "replies": [{"text": reply}], "segments": [segment]}


def _segments(
    placed: Sequence[_Placed],
    links: Sequence[tuple[int, int]],
    texts: Sequence[str],
    sentences: Sequence[Span],
) -> list[Fields]:
    cores = [one for one in placed if one.mark.label == CORE]
    spans = [one for one in placed if one.mark.label != CORE]
    for first, second in pairwise(spans):
        if first.part == second.part and second.start < first.end:
            shared = texts[first.part][second.start : first.end]
            raise RecordError(f"two segments overlap at {shared[:30]!r}; remove or shorten one")
    indexes = {one.number: index for index, one in enumerate(spans)}
    ends = [sorted({indexes[n] for n in link if n in indexes}) for link in links]
    repeated = {pair[1]: pair[0] for pair in ends if len(pair) == 2}  # an arrow may go either way
    segments: list[dict[str, Any]] = []
    for index, span in enumerate(spans):
        marked = [(core.start, core.end) for core in cores if core.part == span.part]
        own = _inside(span, marked) or _inside(span, sentences if span.part else ())
        category = span.mark.category
        segments.append(
            {
                "field": ("title", "body")[span.part],
                "start": span.start,
                "end": span.end,
                "core": list(_likeliest_core(texts[span.part], own or [(span.start, span.end)])),
                "type": check_label("type", span.mark.label, TYPES),
                "category": category and check_label("category", category, CATEGORIES),
                "repeats": repeated.get(index),
            }
        )
    return segments


def _inside(span: _Placed, others: Sequence[Span]) -> list[Span]:
    clipped = [(max(start, span.start), min(end, span.end)) for start, end in others]
    return [(start, end) for start, end in clipped if start < end]


def _likeliest_core(text: str, sentences: Sequence[Span]) -> Span:
    """The first with a question mark, or else the last: context mostly comes before."""
    asking = (span for span in sentences if has_question_mark(text[slice(*span)]))
    return next(asking, sentences[-1])
