"""People's verdicts at the paper's three levels, read from their sheets and scored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError
from toikake.core.records import Kind, Position, Reject
from toikake.core.scores import mean
from toikake.corpora.reading import read_records
from toikake.text.normal import folded, standard_width
from toikake.tipqa.evaluation.metrics import CORRECT, LEVELS, PARTLY_CORRECT, WRONG
from toikake.tipqa.evaluation.sheets import Key, Origin, find_key, read_key
from toikake.tipqa.evaluation.statistics import Row, agreement, intervals

# A sheet without `item` is not blind: its rows name their own systems.
_JUDGED = Kind("verdict", ("verdict",), ("item", "condition", "system", "id"))

_SPELLINGS = {
    CORRECT: ("c", "ok", "o", "○", "◯", "〇", "◎", "⭕", "正解"),
    PARTLY_CORRECT: ("p", "partly", "partial", "partially correct", "△", "部分正解", "一部正解"),
    WRONG: ("w", "incorrect", "x", "×", "✕", "✗", "❌", "不正解"),
}
_LEVEL = {spelling: level for level, own in _SPELLINGS.items() for spelling in (level, *own)}


def verdict_scores(sheets: Mapping[str, Path], key_file: Path | None = None) -> dict[str, Any]:
    """`sheets` has one for each judge, by name. An answer counts once, however many judged it."""
    key = read_key(key_file) if key_file else {}
    judges = {name: _read_verdicts(path, key) for name, path in sheets.items()}
    verdicts: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for item, origins in key.items():
        given = [own[item] for own in judges.values() if item in own]
        for condition, system, question in origins:
            verdicts[condition][system][question] = given
    conditions = {name: dict(sorted(own.items())) for name, own in sorted(verdicts.items())}
    shares = {
        condition: {system: _shares(list(own.values())) for system, own in systems.items()}
        for condition, systems in conditions.items()
    }
    scores = {
        "judged by a person": shares,
        "as judged": {condition: _certainty(own) for condition, own in conditions.items()},
    }
    return scores | ({"agreement of the judges": agreement(judges)} if len(judges) > 1 else {})


def _read_verdicts(path: Path, key: Key) -> dict[str, str]:
    """The level of each item that is judged. What `key` lacks of the sheet is added to it."""
    verdicts: dict[str, str] = {}
    places: dict[str, Position] = {}
    for row in read_records(path, _JUDGED):
        if isinstance(row, Reject):
            raise InputError(str(row))
        cells = {name: str(row.fields.get(name) or "").strip() for name in _JUDGED.optional}
        item = cells["item"].lower()
        if not item:
            if not (cells["condition"] and cells["system"]):
                raise InputError(
                    f"{row.position}: no `item`; restore that column as it was written"
                )
            origin = Origin(cells["condition"], cells["system"], cells["id"] or str(len(places)))
            key[item := repr(origin)] = [origin]
        places[item] = row.position
        level = _level(str(row.fields["verdict"] or ""), str(row.position))
        if level and verdicts.setdefault(item, level) != level:
            raise InputError(f"{row.position}: judged twice; give each judge a sheet of their own")
    if not verdicts:
        raise InputError(f"{path}: no verdicts yet; fill in the `verdict` column and save it")
    if not key:
        key |= find_key(path, places)
    for item in places.keys() - key.keys():
        raise InputError(
            f"{places[item]}: item {item[:20]} is not in the key; give the sheet's own"
        )
    return verdicts


def _level(typed: str, place: str) -> str | None:
    typed = typed.replace("\ufe0f", "")  # as in an emoji ⭕
    verdict = folded(standard_width(typed).replace("-", " ").replace("_", " ")).rstrip(".。")
    if typed.strip() and verdict not in _LEVEL:
        raise InputError(
            f"{place}: `{typed[:20]}` is no verdict; "
            "write correct, partly correct or wrong (or ○, △, ×)"
        )
    return _LEVEL.get(verdict)


def _shares(answers: Sequence[Sequence[str]]) -> Row:
    judged = [verdicts for verdicts in answers if verdicts]
    return {
        "judged": len(judged),
        "not judged": len(answers) - len(judged),
        **{level: mean(own.count(level) / len(own) for own in judged) for level in LEVELS},
    }


def _certainty(systems: Mapping[str, Mapping[str, Sequence[str]]]) -> dict[str, dict[str, Row]]:
    questions = sorted({question for own in systems.values() for question in own})
    correct = {
        system: [mean(level == CORRECT for level in own.get(one, ())) for one in questions]
        for system, own in systems.items()
    }
    return intervals({CORRECT: correct}, questions)
