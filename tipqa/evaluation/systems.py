"""Whatever answers questions, for scoring: a reader, a baseline, or another system's file."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from toikake.core.errors import InputError, RecordError
from toikake.core.segments import Style
from toikake.corpora.formats.json_records import read_json
from toikake.corpora.formats.squad import CANNOT_ANSWER
from toikake.corpora.sources import Watch, open_source
from toikake.tipqa.evaluation.metrics import Prediction, best_overlap
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.model.reader import Reader

System = Callable[[GoldQuestion], Prediction]

BASELINE = "whole reply"


def whole_reply(gold: GoldQuestion) -> Prediction:
    return Prediction(gold.context, (0, len(gold.context)))


def reader_system(reader: Reader, style: Style | None = None) -> System:
    def predict(gold: GoldQuestion) -> Prediction:
        try:
            answer = reader.answer(gold.question, gold.context, style)
        except RecordError as error:
            raise InputError(f"question {gold.id}: {error}") from error
        if answer is None:
            return Prediction()
        return Prediction(answer.text, (answer.start, answer.end), answer.score)

    return predict


def file_system(path: Path) -> System:
    """From SQuAD's `{id: text}`, or from records with `id` and `answer`, or answered posts."""
    answers: dict[str, Any] = {}
    for key, given in _read_answers(path):
        if answers.setdefault(key, given) != given:
            raise InputError(f"{path}: two answers to question {key}; keep one")

    def predict(gold: GoldQuestion) -> Prediction:
        if gold.id not in answers:
            raise InputError(f'{path}: nothing for question {gold.id}; write "" for no answer')
        match answers[gold.id]:
            case None:
                return Prediction()
            case str(text):
                return _locate(gold, text)
            case {"text": str(text), "start": int(start)} if text and gold.context.startswith(
                text, start
            ):
                return Prediction(text, (start, start + len(text)))
            case {"text": str(text)}:
                return _locate(gold, text)
            case other:
                shown = json.dumps(other, ensure_ascii=False)[:40]
                raise InputError(f"{path}: {gold.id} has {shown}; give the answer's text, or null")

    return predict


def _read_answers(path: Path) -> Iterator[tuple[str, Any]]:
    with open_source(path, None, Watch()) as source:
        for raw in read_json(source):
            try:
                record = raw.parse(raw.content)
            except RecordError as error:
                raise InputError(f"{path}:{raw.line}: {error}") from error
            if "id" not in record:
                yield from record.items()
            elif isinstance(record.get("segments"), list):
                for index, segment in enumerate(record["segments"]):
                    if isinstance(segment, Mapping) and "answer" in segment:
                        yield f"{record['id']}-{index}", segment["answer"]
            else:
                for key in ("prediction_text", "answer"):  # the first is Hugging Face's
                    if key in record:
                        yield str(record["id"]), record[key]


def _locate(gold: GoldQuestion, text: str) -> Prediction:
    """Text without offsets is taken where it does best, since nobody can tell which was meant.

    Tokenizers change width, case and spacing, so those do not count.
    """
    if text.strip() in ("", CANNOT_ANSWER):
        return Prediction()
    wanted, (context, origins) = _letters(text)[0], _letters(gold.context)
    places, start = [], context.find(wanted)
    while start >= 0:
        places.append((origins[start], origins[start + len(wanted) - 1] + 1))
        start = context.find(wanted, start + 1)
    best = max(places, key=lambda place: best_overlap(place, gold.answers or ()), default=None)
    return Prediction(text, best)


def _letters(text: str) -> tuple[str, list[int]]:
    """The text without spaces, decomposed and in lower case, and the offset of each letter."""
    letters = [
        (letter, offset)
        for offset, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).lower()
        if not letter.isspace()
    ]
    return "".join(letter for letter, _ in letters), [offset for _, offset in letters]
