"""The sheet on which a person judges answers at the paper's three levels, and its verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from toikake.core.errors import InputError
from toikake.core.records import Fields, Kind, Reject
from toikake.corpora.reading import read_records
from toikake.corpora.shapes import Shape
from toikake.text.normal import folded, standard_width
from toikake.tipqa.evaluation.metrics import CORRECT, PARTLY_CORRECT, WRONG, Row, level_shares
from toikake.tipqa.evaluation.scores import Answers

SHEET = Shape(
    dict.fromkeys(
        ("condition", "system", "id", "question", "context", "gold", "answer", "verdict"), str
    )
)
_JUDGED = Kind("verdict", ("condition", "system", "verdict"))

_SPELLINGS = {
    CORRECT: ("c", "ok", "o", "○", "◯", "〇", "◎", "⭕", "正解"),
    PARTLY_CORRECT: ("p", "partly", "partial", "partially correct", "△", "部分正解", "一部正解"),
    WRONG: ("w", "incorrect", "x", "×", "✕", "✗", "❌", "不正解"),
}
_LEVEL = {spelling: level for level, own in _SPELLINGS.items() for spelling in (level, *own)}


def sheet_rows(conditions: Mapping[str, Answers]) -> Iterator[Fields]:
    """The systems' answers to one question stand together, so that it is read once."""
    for condition, answers in conditions.items():
        for pairs in zip(*answers.values(), strict=True):
            for system, (gold, predicted) in zip(answers, pairs, strict=True):
                cells = (gold.id, gold.question, gold.context, gold.answer_text, predicted.text)
                yield dict(zip(SHEET.columns, (condition, system, *cells, ""), strict=True))


def verdict_scores(path: Path) -> dict[str, dict[str, Row]]:
    """The share of each level, by condition and system. Rows without a verdict are counted."""
    verdicts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in read_records(path, _JUDGED):
        if isinstance(row, Reject):
            raise InputError(str(row))
        typed = str(row.fields["verdict"] or "").replace("\ufe0f", "")  # as in an emoji ⭕
        verdict = folded(standard_width(typed).replace("-", " ").replace("_", " "))
        if typed.strip() and verdict not in _LEVEL:
            raise InputError(
                f"{row.position}: `{typed[:20]}` is no verdict; "
                "write correct, partly correct or wrong (or ○, △, ×)"
            )
        verdicts[str(row.fields["condition"])][str(row.fields["system"])].append(verdict)
    if not any(any(own) for systems in verdicts.values() for own in systems.values()):
        raise InputError(f"{path}: no verdicts yet; fill in the `verdict` column and save it")
    return {
        condition: {system: _shares(own) for system, own in systems.items()}
        for condition, systems in verdicts.items()
    }


def _shares(verdicts: list[str]) -> Row:
    judged = [_LEVEL[verdict] for verdict in verdicts if verdict]
    return {
        "judged": len(judged),
        "not judged": len(verdicts) - len(judged),
        **level_shares(judged),
    }
