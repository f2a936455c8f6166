"""Label Studio's JSON tasks, and the labelling config that goes with them.

It counts code points. Old releases counted UTF-16 units, which a region's text betrays.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from toikake.core.errors import RecordError
from toikake.core.records import Fields
from toikake.core.segments import CATEGORIES, NOT_A_QUESTION, TYPES
from toikake.corpora.annotation.sheet import (
    ANSWER,
    CORE,
    REPEATS,
    SOURCE_KEY,
    Mark,
    Sheet,
    Task,
    code_point_offset,
)
from toikake.corpora.writing import json_line

NAME = "Label Studio"

_BLANKS = re.compile(r"\\n|\s")  # in a region's text, it writes a line break as `\n`


def config(task: Task, relations: Sequence[str]) -> str:
    text = '<Text name="text" value="$text"/>'
    match task:
        case "segments":
            categories = [name for name in CATEGORIES if name != NOT_A_QUESTION]
            lines = [
                *_control("Labels", "label", [*TYPES, CORE]),
                text,
                *_control("Choices", "category", categories, ' perRegion="true" showInline="true"'),
                f'<Relations><Relation value="{REPEATS}"/></Relations>',
            ]
        case "answers":
            lines = [*_control("Labels", "label", [ANSWER]), text]
        case "relations":
            lines = [text, *_control("Choices", "relation", relations, ' required="true"')]
    return "\n".join(["<View>", *(f"  {line}" for line in lines), "</View>\n"])


def _control(tag: str, name: str, values: Sequence[str], settings: str = "") -> list[str]:
    items = (f'  <{tag[:-1]} value="{value}"/>' for value in values)
    return [f'<{tag} name="{name}" toName="text"{settings}>', *items, f"</{tag}>"]


def encode(sheets: Sequence[Sheet]) -> Iterator[bytes]:
    """One JSON array, with a task on each line."""
    yield b"[\n"
    for number, sheet in enumerate(sheets):
        prediction = {"model_version": "toikake", "score": sheet.confidence}
        task = {
            "data": {"text": sheet.text, SOURCE_KEY: sheet.source},
            "annotations": [],
            "predictions": [{**prediction, "result": list(_results(sheet))}],
        }
        yield (b"," if number else b"") + json_line(task)
    yield b"]\n"


def _results(sheet: Sheet) -> Iterator[Fields]:
    for number, mark in enumerate(sheet.marks):
        span = {"start": mark.start, "end": mark.end, "text": sheet.text[mark.start : mark.end]}
        yield {"id": f"r{number}", **_result("label", "labels", mark.label, span)}
        if mark.category:  # it belongs to the region that has its id
            yield {"id": f"r{number}", **_result("category", "choices", mark.category, span)}
    for later, earlier in sheet.links:
        ends = {"from_id": f"r{later}", "to_id": f"r{earlier}"}
        yield {"type": "relation", **ends, "direction": "right", "labels": [REPEATS]}
    if sheet.choice:
        yield {"id": "choice", **_result("relation", "choices", sheet.choice, {})}


def _result(control: str, kind: str, label: str, span: Fields) -> Fields:
    return {"from_name": control, "to_name": "text", "type": kind, "value": {**span, kind: [label]}}


def is_task(record: Fields) -> bool:
    is_flattened = "annotation_id" in record and "text" in record
    return is_flattened or (isinstance(record.get("data"), dict) and "annotations" in record)


def read_sheet(task: Fields) -> Sheet | None:
    """The annotation marked as ground truth, or else the latest. Predictions are never labels."""
    if "annotations" not in task:
        raise RecordError("Label Studio's JSON-MIN is not read; export as JSON")
    submitted = [one for one in task["annotations"] if not one.get("was_cancelled")]
    if not submitted:
        return None
    submitted.sort(key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
    results, text = submitted[-1]["result"], task["data"]["text"]
    regions = [result for result in results if result["type"] == "labels"]
    chosen = {
        result.get("id") if "start" in result["value"] else None: result["value"]["choices"][0]
        for result in results
        if result["type"] == "choices" and result["value"]["choices"]
    }
    marks = [_mark(text, region["value"], chosen.get(region.get("id", ""))) for region in regions]
    numbers = {region.get("id"): number for number, region in enumerate(regions)}
    links = [
        (numbers[link["from_id"]], numbers[link["to_id"]])
        for link in results
        if link["type"] == "relation" and link["from_id"] in numbers and link["to_id"] in numbers
    ]
    return Sheet(text, task["data"].get(SOURCE_KEY, {}), marks, links, chosen.get(None))


def _mark(text: str, region: Fields, category: str | None) -> Mark:
    start, end, quoted = region["start"], region["end"], _BLANKS.sub("", region.get("text") or "")
    if len(region["labels"]) != 1:
        raise RecordError(f"the region at {start}–{end} has no label, or several; give it one")
    if quoted != _BLANKS.sub("", text[start:end]):
        with suppress(RecordError):
            first, last = code_point_offset(text, start), code_point_offset(text, end)
            if quoted == _BLANKS.sub("", text[first:last]):
                start, end = first, last
    return Mark(start, end, region["labels"][0], category)
