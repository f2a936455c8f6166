"""Reading back what the commands wrote, for reports and corrections."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.core.segments import Span

ResultKind = Literal[
    "segments", "questions", "answers", "duplicates", "clusters", "relations", "matches", "scores"
]


class Question(NamedTuple):
    text: str
    post: object = None  # the id of the post that asks it


class JudgedPair(NamedTuple):
    reference: Question
    input: Question
    relation: str
    score: float


class Answered(NamedTuple):
    question: str
    context: str  # the reply that holds the answer or, without one, the best reply
    span: Span | None
    score: float
    archived: Question | None = None  # the indexed question whose reply this is


def result_kind(record: Fields) -> ResultKind | None:
    """Which command wrote a record. Parquet gives absent keys as null, so values decide."""
    given = {key for key, value in record.items() if value is not None}
    if isinstance(segments := record.get("segments"), list):
        is_answered = any(isinstance(one, dict) and "answer" in one for one in segments)
        return "answers" if is_answered else "segments"
    if {"head", "members"} <= given:
        return "clusters"
    if {"reference", "input", "relation"} <= given:
        return "relations"
    if {"a", "b", "relation"} <= given:
        return "duplicates"
    if {"question", "matches"} <= given:
        return "matches"
    if "question" in given and isinstance(record.get("answer", ""), dict | None):
        return "answers"
    if {"question", "category"} <= given:
        return "questions"
    has_text = any(isinstance(value, str) for value in record.values())
    return "scores" if not has_text and any(type(v) is dict for v in record.values()) else None


@contextmanager
def as_written() -> Iterator[None]:
    """Make a reject of a result that lacks a key, or has one of another type."""
    try:
        yield
    except RecordError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise RecordError(f"not as toikake writes it ({error!r}); restore or remove it") from error


def judged_pairs(result: Fields) -> list[JudgedPair]:
    """Those of a result of `relate`, `duplicates` or `index search`."""
    match result_kind(result):
        case "relations":
            texts = [Question(text_field(result, key)) for key in ("reference", "input")]
            score = (result.get("scores") or {}).get(result["relation"], 1.0)
            return [JudgedPair(texts[0], texts[1], text_field(result, "relation"), float(score))]
        case "duplicates":
            reference, others = _question(result["a"]), [result | result["b"]]
        case "clusters":
            reference, others = _question(result["head"]), result["members"]
        case "matches":
            reference, others = Question(text_field(result, "question")), result["matches"]
        case _:
            raise RecordError("no result of `relate`, `duplicates` or `index search`; give those")
    return [
        JudgedPair(
            Question(text_field(one, "asked")) if "asked" in one else reference,
            _question(one),
            text_field(one, "relation"),
            float(one["score"]),
        )
        for one in others
    ]


def answered_questions(result: Fields) -> list[Answered]:
    """Those of a result of `answer`: one for each segment, or for its one question."""
    if result_kind(result) != "answers" and result.get("segments") != []:
        raise RecordError("no result of `answer`; run that first")
    if not isinstance(result.get("segments"), list):
        asked = text_field(result, "question")
        return [_answered(asked, result["answer"], [text_field(result, "context")], 0)]
    replies = result.get("replies") or [{}]
    best = next((index for index, reply in enumerate(replies) if reply.get("accepted")), 0)
    texts = [text_field(reply, "text") for reply in replies]
    return [
        _answered(result[one["field"]][one["start"] : one["end"]], one["answer"], texts, best)
        for one in result["segments"]
    ]


def _question(fields: Mapping[str, Any]) -> Question:
    return Question(text_field(fields, "text"), fields.get("id"))


def _answered(question: str, answer: Any, replies: list[str], best: int) -> Answered:
    if answer is None:
        return Answered(question, replies[best], None, 0.0)
    if isinstance(answer, list):  # as in a labelled post
        answer = {"start": answer[0], "end": answer[1]}
    source, start, end = answer.get("source"), answer["start"], answer["end"]
    context = text_field(source, "context") if source else replies[answer.get("reply") or 0]
    if not 0 <= start < end <= len(context) or not context[start:end]:
        raise RecordError(f"the answer {start}–{end} lies outside its text")
    archived = Question(text_field(source, "question"), source["id"]) if source else None
    return Answered(question, context, (start, end), float(answer.get("score", 1.0)), archived)
