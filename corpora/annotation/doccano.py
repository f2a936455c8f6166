"""doccano's JSON Lines: sequence labelling with relations, or for pairs, text classification.

It counts UTF-16 units. A span has one label, so a category is a second span over its segment.
Its export does not say which examples a person approved, so each example carries what was proposed
for it, and a difference from that shows that somebody worked on it.
"""

import json
from collections.abc import Iterator, Sequence

from toikake.core.errors import RecordError
from toikake.core.records import Fields
from toikake.corpora.annotation.sheet import (
    CORE,
    REPEATS,
    SOURCE_KEY,
    Mark,
    Sheet,
    code_point_offset,
    utf16_offset,
)

NAME = "doccano"

_CATEGORY = "category: "  # `reason` is both a type and a category


def encode(sheets: Sequence[Sheet]) -> Iterator[bytes]:
    for sheet in sheets:
        labels = {"label": [sheet.choice]} if sheet.choice else _spans_and_links(sheet)
        source = {**sheet.source, "proposed": sorted(_claims(sheet))}
        kept = {"confidence": sheet.confidence, SOURCE_KEY: source}
        # Escaped to ASCII: doccano guesses a file's encoding, and takes emoji for Turkish.
        yield json.dumps({"text": sheet.text, **labels, **kept}).encode() + b"\n"


def _spans_and_links(sheet: Sheet) -> Fields:
    # Types come first: a project that allows no overlap keeps the first of spans that start alike.
    categories = [m._replace(label=_CATEGORY + m.category) for m in sheet.marks if m.category]
    entities = [
        {
            "id": number,
            "label": mark.label,
            "start_offset": utf16_offset(sheet.text, mark.start),
            "end_offset": utf16_offset(sheet.text, mark.end),
        }
        for number, mark in enumerate([*sheet.marks, *categories])
    ]
    links = [{"from_id": a, "to_id": b, "type": REPEATS} for a, b in sheet.links]
    return {"entities": entities, "relations": links}


def is_example(record: Fields) -> bool:
    labels = record.get("label", record.get("entities"))
    has_labels = isinstance(labels, list) and isinstance(record.get("text"), str)
    # A labelled record of our own may bring such keys with it.
    return has_labels and not record.keys() & {"segments", "type", "category", "reference"}


def read_sheet(example: Fields) -> Sheet:
    text, source = example["text"], example.get(SOURCE_KEY) or {}
    if source and type(example.get("id")) is not int:  # doccano numbers what it exports
        raise RecordError("holds predictions, not corrections; give the file that doccano exports")
    if source.get("task") == "relations":
        if len(example["label"]) > 1:
            raise RecordError("the pair has several relations; keep one")
        return Sheet(text, source, choice=next(iter(example["label"]), None))
    if "label" in example:  # a project without relations, where `entities` would be stale
        spans = dict(enumerate(example["label"]))
    else:
        keys = ("start_offset", "end_offset", "label")
        spans = {entity["id"]: [entity[key] for key in keys] for entity in example["entities"]}
    found = {
        key: Mark(code_point_offset(text, start), code_point_offset(text, end), label)
        for key, (start, end, label) in spans.items()
    }
    categories = [mark for mark in found.values() if mark.label.startswith(_CATEGORY)]
    marks = [_categorised(mark, categories) for mark in found.values() if mark not in categories]
    # An arrow may have been drawn from a segment's category or core.
    owners = {
        key: number
        for number, segment in enumerate(marks)
        for key, mark in found.items()
        if segment.label != CORE and _overlap(segment, mark)
    }
    links = () if "label" in example else example.get("relations") or ()
    ends = [(link["from_id"], link["to_id"]) for link in links]
    return Sheet(
        text, source, marks, [(owners[a], owners[b]) for a, b in ends if {a, b} <= {*owners}]
    )


def shows_no_work(sheet: Sheet) -> bool:
    """Whether an example would look like this if nobody had opened it."""
    if sheet.source and "proposed" not in sheet.source:
        return False  # nothing to compare it with
    claims, proposed = _claims(sheet), set(sheet.source.get("proposed", ()))
    # A project's settings can drop these on import, and a second member sees no labels at all.
    removed = [
        lost for lost in proposed - claims if not lost.startswith((CORE, _CATEGORY, REPEATS))
    ]
    return not claims or (claims <= proposed and not removed)


def _claims(sheet: Sheet) -> set[str]:
    """All that a sheet's labels say, whatever their order and ids."""
    places = [f"{mark.start}-{mark.end}" for mark in sheet.marks]
    claims = {sheet.choice} if sheet.choice else set()
    for mark, place in zip(sheet.marks, places, strict=True):
        claims.add(f"{mark.label} {place}")
        if mark.category and mark.label != CORE:
            claims.add(f"{_CATEGORY}{mark.category} {place}")
    return claims | {f"{REPEATS} {places[a]} {places[b]}" for a, b in sheet.links}


def _categorised(mark: Mark, categories: Sequence[Mark]) -> Mark:
    best = max(categories, key=lambda category: _overlap(mark, category), default=None)
    if best and _overlap(mark, best):
        return mark._replace(category=best.label.removeprefix(_CATEGORY))
    return mark


def _overlap(first: Mark, second: Mark) -> int:
    return max(0, min(first.end, second.end) - max(first.start, second.start))
