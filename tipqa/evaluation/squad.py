"""SQuAD 2.0 files, read and written."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from toikake.core.atomic import atomic_path
from toikake.core.errors import InputError, RecordError
from toikake.core.post import text_field
from toikake.core.segments import Span, Style
from toikake.corpora.formats.squad import CANNOT_ANSWER, own_context
from toikake.corpora.sources import Watch, open_source
from toikake.corpora.writing import utf8
from toikake.tipqa.evaluation.questions import GoldQuestion

_PHRASE_CHARACTERS = 30  # a set whose median answer is no longer is one of phrases
_TURN = re.compile(r"_q#(\d+)$")  # ends the id of a question in a dialogue of DoQA or QuAC


def is_squad(path: Path) -> bool:
    with open_source(path, None, Watch()) as source:
        return '"paragraphs"' in source.head().decode(source.unicode_encoding(), "ignore")


def load_json(path: Path) -> Any:
    with open_source(path, None, Watch()) as source:
        try:
            return json.load(source.text(source.unicode_encoding()))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not valid JSON ({error}); fix it") from error


def read_squad(path: Path) -> list[GoldQuestion]:
    document = load_json(path)
    left_out: Counter[str] = Counter()
    try:
        questions = [one for article in document["data"] for one in _questions(article, left_out)]
    except RecordError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not in SQuAD's format ({cause})") from error
    for what, count in left_out.items():
        logging.getLogger("toikake").warning(f"{path}: left out {count:,} {what}")
    lengths = [end - start for question in questions for start, end in question.answers or ()]
    is_dialogue = any(_TURN.search(question.id) for question in questions)
    if (
        document.get("style") == "sentences"
        or is_dialogue
        or (lengths and median(lengths) > _PHRASE_CHARACTERS)
    ):
        # Each stands for a post, so that the others' contexts serve as its neighbours.
        return [replace(question, post=question.question) for question in questions]
    return [replace(question, style="phrase") for question in questions]


def write_squad(path: Path, questions: Sequence[GoldQuestion], style: Style = "sentences") -> None:
    """A question that nobody has labelled has no answers, yet is not marked impossible."""
    document = {"version": "v2.0", "style": style, "data": list(map(_article, questions))}
    with atomic_path(path) as scratch:
        scratch.write_bytes(utf8(json.dumps(document, ensure_ascii=False, indent=1) + "\n"))


def _questions(article: Mapping[str, Any], left_out: Counter[str]) -> Iterator[GoldQuestion]:
    for paragraph in article["paragraphs"]:
        context = own_context(text_field({"context": paragraph["context"]}, "context"))
        for qa in paragraph["qas"]:
            turn = _TURN.search(str(qa["id"]))
            if not qa.get("first_turn", turn is None or int(turn[1]) == 0):
                left_out["later turns of dialogues, which lean on the turns before"] += 1
                continue
            try:
                spans = _spans(context, qa)
            except RecordError:
                if turn is None:
                    raise
                left_out["turns whose answer is not where it says"] += 1  # DoQA has a few
                continue
            yield GoldQuestion(
                id=str(qa["id"]),
                question=text_field({"question": qa["question"]}, "question"),
                context=context,
                answers=spans or (() if qa["answers"] or qa.get("is_impossible", True) else None),
                topic=article.get("topic") or article.get("domain"),
                category=qa.get("category"),
            )


def _spans(context: str, qa: Mapping[str, Any]) -> tuple[Span, ...]:
    """As in QuAC's scorer, which DoQA uses, there is no answer if half the references say so."""
    given = [answer for answer in qa["answers"] if answer["text"] != CANNOT_ANSWER]
    if 2 * len(given) <= len(qa["answers"]):
        return ()
    return tuple(_span(context, answer, qa["id"]) for answer in given)


def _span(context: str, answer: Mapping[str, Any], question_id: object) -> Span:
    start, text = answer["answer_start"], text_field(answer, "text")
    if str(start).removesuffix(".0").isdecimal():  # as a table's export writes it
        start = int(float(start))
    if not (text and isinstance(start, int) and start >= 0 and context.startswith(text, start)):
        raise RecordError(
            f"question {question_id}: its answer is not at character {start} of the context; "
            "fix `answer_start`"
        )
    return start, start + len(text)


def _article(gold: GoldQuestion) -> dict[str, Any]:
    qa = {
        "id": gold.id,
        "question": gold.question,
        "category": gold.category,
        "is_impossible": gold.answers == (),
        "answers": [
            {"text": gold.context[start:end], "answer_start": start}
            for start, end in gold.answers or ()
        ],
    }
    paragraphs = [{"context": gold.context, "qas": [qa]}]
    return {"title": gold.id, "topic": gold.topic, "paragraphs": paragraphs}
