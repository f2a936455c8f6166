"""The blind sheet on which people judge answers, and its key, which says whose each answer is."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from toikake.core.atomic import atomic_path
from toikake.core.errors import InputError
from toikake.core.records import Fields
from toikake.corpora.shapes import Shape
from toikake.corpora.writing import utf8
from toikake.tipqa.evaluation.scores import Answers
from toikake.tipqa.evaluation.squad import load_json

SHEET = Shape(dict.fromkeys(("item", "question", "context", "gold", "answer", "verdict"), str))

_KEY_SUFFIX = ".key.json"
_KEY_FORMAT = 1


class Origin(NamedTuple):
    condition: str
    system: str
    id: str  # of the question


Key = dict[str, list[Origin]]  # by item


def blind_sheet(conditions: Mapping[str, Answers], seed: int) -> tuple[list[Fields], Key]:
    """A row for each distinct answer. Those to one question stand together, to be read once."""
    asked: dict[tuple[str, str, str], dict[str, list[Origin]]] = defaultdict(dict)
    for condition, answers in conditions.items():
        for system, pairs in answers.items():
            for gold, predicted in pairs:
                given = asked[gold.question, gold.context, gold.answer_text]
                given.setdefault(predicted.text.strip(), []).append(
                    Origin(condition, system, gold.id)
                )
    # Seeded by the content too, so that no other sheet has the same items or the same order.
    rng = random.Random(hashlib.sha256(utf8(repr((seed, asked)))).digest())
    rows, key = [], {}
    for texts, given in rng.sample(list(asked.items()), len(asked)):
        for answer, origins in rng.sample(list(given.items()), len(given)):
            item = "".join(rng.choices("bcdfghkmnprstvwxz", k=10))  # no number or date to Excel
            rows.append(dict(zip(SHEET.columns, (item, *texts, answer, ""), strict=True)))
            key[item] = origins
    return rows, key


def key_path(sheet: Path) -> Path:
    return sheet.with_suffix(_KEY_SUFFIX)


def write_key(path: Path, key: Key) -> None:
    items = {item: [origin._asdict() for origin in origins] for item, origins in key.items()}
    with atomic_path(path) as scratch:
        text = json.dumps({"format": _KEY_FORMAT, "items": items}, ensure_ascii=False, indent=1)
        scratch.write_bytes(utf8(text + "\n"))


def read_key(path: Path) -> Key:
    document = load_json(path)
    try:
        if document["format"] > _KEY_FORMAT:
            raise InputError(f"{path}: a key of format {document['format']}; upgrade toikake")
        return {item: [Origin(**one) for one in own] for item, own in document["items"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not the key that --sheet wrote ({error!r})") from error


def find_key(sheet: Path, items: Collection[str]) -> Key:
    """Among the keys beside a sheet, which a judge may have renamed."""
    for path in sorted(sheet.parent.glob(f"*{_KEY_SUFFIX}")):
        if not (key := read_key(path)).keys().isdisjoint(items):
            return key
    raise InputError(f"{sheet}: its key (NAME{_KEY_SUFFIX}) is not beside it; name it with --key")
