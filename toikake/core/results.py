"""What the commands wrote, read back. Only `parse_result` tells a record's kind from its keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.core.segments import CATEGORIES, TYPES, LabelledPost, Span, as_labelled


class NoResultError(RecordError):
    """The record may be sound, but no command has worked on it."""


@dataclass(frozen=True, slots=True)
class QuotedQuestion:
    """A question as a pair or an answer names it, with what the result tells of its post."""

    text: str
    post: object = None  # the id
    source: str = ""
    title: str = ""
    reply: str = ""  # the best one


@dataclass(frozen=True, slots=True)
class JudgedPair:
    reference: QuotedQuestion
    input: QuotedQuestion
    relation: str
    score: float
    relevance: float | None = None


@dataclass(frozen=True, slots=True)
class AnswerResult:
    context: str  # the reply that holds the answer or, without one, the best reply
    span: Span | None = None
    score: float = 0.0
    reply: int | None = None  # an index into the replies of the post, or of the archived one
    archived: QuotedQuestion | None = None  # the indexed question whose reply this is
    relation: str = ""  # of that question

    @property
    def text(self) -> str:
        return self.context[slice(*self.span)] if self.span else ""


@dataclass(frozen=True, slots=True)
class QuestionResult:
    text: str
    type: str | None = None
    category: str | None = None
    score: float = 1.0
    repeats: int | None = None
    answer: AnswerResult | None = None  # None where none was looked for
    others: tuple[AnswerResult, ...] = ()  # with --top, the answers after the best

    @property
    def found(self) -> list[AnswerResult]:
        return [answer for answer in (self.answer, *self.others) if answer and answer.span]


@dataclass(frozen=True, slots=True)
class PostResult:
    """Of `segment`, of `answer` on a post, or a labelled post."""

    labelled: LabelledPost
    questions: tuple[QuestionResult, ...]  # one for each segment

    @property
    def id(self) -> object:
        return self.labelled.post.id


@dataclass(frozen=True, slots=True)
class LoneResult:
    """Of `classify`, of `answer` on a question, or labelled answers to questions without types."""

    id: object
    questions: tuple[QuestionResult, ...]


@dataclass(frozen=True, slots=True)
class PairsResult:
    """Of `relate`, `duplicates`, `duplicates --clusters` or `index search`, in that order."""

    kind: Literal["relations", "duplicates", "clusters", "matches"]
    pairs: tuple[JudgedPair, ...]
    found: bool | None = None  # whether a search took any of its matches for a good one


@dataclass(frozen=True, slots=True)
class ScoresResult:
    """Of `evaluate --json`: tables, nested to any depth."""

    tables: Mapping[str, Any]


Result = PostResult | LoneResult | PairsResult | ScoresResult


def parse_result(record: Fields) -> Result:
    """Raises NoResultError for a record that is none, and RecordError for a damaged one."""
    # Parquet gives absent keys as null, so values decide.
    given = {key for key, value in record.items() if value is not None}
    has_answer = "answer" in record and isinstance(record["answer"], dict | None)
    with as_written():
        if {"question", "context"} <= given and has_answer:
            return _lone(record, answered=True)
        if isinstance(record.get("segments"), list):
            return _post(record)
        if pairs := _pairs(record, given):
            return pairs
        if "question" in given and (has_answer or _is_classified(record)):
            return _lone(record, answered=has_answer)
    values = record.values()
    if any(type(one) is dict for one in values) and not any(type(one) is str for one in values):
        return ScoresResult(record)
    raise NoResultError("not a result; give what `segment` or another command writes")


def parse_answers(record: Fields) -> PostResult | LoneResult:
    """A result of `answer`: each of its questions has an `answer`, found or not."""
    with suppress(NoResultError):
        result = parse_result(record)
        if isinstance(result, PostResult | LoneResult) and all(q.answer for q in result.questions):
            return result
    raise NoResultError("no result of `answer`; run that first")


def parse_pairs(record: Fields) -> PairsResult:
    with suppress(NoResultError):
        if isinstance(result := parse_result(record), PairsResult):
            return result
    raise NoResultError("no result of `relate`, `duplicates` or `index search`; give those")


@contextmanager
def as_written() -> Iterator[None]:
    """Make a reject of a result that lacks a key, or has one of another type."""
    try:
        yield
    except RecordError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise RecordError(f"not as toikake writes it ({error!r}); restore or remove it") from error


def _post(record: Fields) -> PostResult | LoneResult:
    segments = record["segments"]
    is_answered = any(isinstance(one, dict) and "answer" in one for one in segments)
    answers = _answers(record) if is_answered else [{}] * len(segments)
    if is_answered and not any("type" in one for one in segments):
        texts = [record[one["field"]][one["start"] : one["end"]] for one in segments]
        untyped = [QuestionResult(text, **a) for text, a in zip(texts, answers, strict=True)]
        return LoneResult(record.get("id"), tuple(untyped))
    labelled = as_labelled(record)
    questions = [
        QuestionResult(s.text, s.type, s.category, float(s.score), s.repeats, **answer)
        for s, answer in zip(labelled.segments, answers, strict=True)
    ]
    return PostResult(labelled, tuple(questions))


def _is_classified(record: Fields) -> bool:
    """A user's table may have a `type` and a `category` of its own."""
    return record.get("category") in CATEGORIES and record.get("type") in (None, *TYPES)


def _lone(record: Fields, answered: bool) -> LoneResult:
    question = QuestionResult(text_field(record, "question"))
    if not question.text:
        raise RecordError("the question is empty; remove it")
    if answered:
        answers = _ranked(record, [text_field(record, "context")], 0)
        question = replace(question, score=answers["answer"].score, **answers)
    if _is_classified(record):
        score = float(record.get("category_score") or 1)
        question = replace(
            question, type=record.get("type"), category=record["category"], score=score
        )
    return LoneResult(record.get("id"), (question,))


def _answers(post: Fields) -> list[Fields]:
    replies = [
        {"text": one} if isinstance(one, str) else one for one in post.get("replies") or [""]
    ]
    best = next((index for index, reply in enumerate(replies) if reply.get("accepted")), 0)
    texts = [text_field(reply, "text") for reply in replies]
    return [_ranked(segment, texts, best) for segment in post["segments"]]


def _ranked(asked: Fields, replies: list[str], best: int) -> Fields:
    """A QuestionResult's `answer` and `others`."""
    listed = asked.get("answers")  # a SQuAD record has its gold answers under that key
    ranked = listed[1:] if isinstance(listed, list) and listed[:1] == [asked["answer"]] else ()
    others = tuple(_answer(one, replies, best) for one in ranked)
    return {"answer": _answer(asked["answer"], replies, best), "others": others}


def _answer(answer: Any, replies: list[str], best: int) -> AnswerResult:
    if answer is None:
        return AnswerResult(replies[best])
    if isinstance(answer, list):  # as in a labelled post
        answer = {"start": answer[0], "end": answer[1]}
    source, reply = answer.get("source"), answer.get("reply")
    start, end = answer["start"], answer["end"]
    context = text_field(source, "context") if source else replies[reply or 0]
    if not 0 <= start < end <= len(context) or not context[start:end]:
        raise RecordError(f"the answer {start}–{end} lies outside its text")
    found = AnswerResult(context, (start, end), float(answer.get("score", 1.0)), reply)
    if not source:
        return found
    archived = _quoted({**source, "text": source["question"]})
    return replace(found, archived=archived, relation=text_field(source, "relation"))


def _pairs(record: Fields, given: set[str]) -> PairsResult | None:
    if {"head", "members"} <= given:
        head = _quoted(record["head"])
        return PairsResult("clusters", tuple(_pair(head, one, one) for one in record["members"]))
    if {"reference", "input", "relation"} <= given:
        score = (record.get("scores") or {}).get(record["relation"], 1.0)
        reference, input = (QuotedQuestion(text_field(record, k)) for k in ("reference", "input"))
        pair = JudgedPair(reference, input, text_field(record, "relation"), float(score))
        return PairsResult("relations", (pair,))
    if {"a", "b", "relation"} <= given:
        return PairsResult("duplicates", (_pair(_quoted(record["a"]), record["b"], record),))
    if "matches" in given and not given.isdisjoint(["question", "title", "body"]):
        matches = [
            _pair(
                QuotedQuestion(text_field(one, "asked") or text_field(record, "question")), one, one
            )
            for one in record["matches"]
        ]
        return PairsResult("matches", tuple(matches), record.get("found"))
    return None


def _pair(reference: QuotedQuestion, other: Fields, verdict: Fields) -> JudgedPair:
    relevance = verdict.get("relevance")
    return JudgedPair(
        reference,
        _quoted(other),
        text_field(verdict, "relation"),
        float(verdict["score"]),
        None if relevance is None else float(relevance),
    )


def _quoted(fields: Fields) -> QuotedQuestion:
    text, source, title, reply = (
        text_field(fields, k) for k in ("text", "source", "title", "reply")
    )
    return QuotedQuestion(text, fields.get("id"), source, title, reply)
