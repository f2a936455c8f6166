"""Answering questions from a context, from a post's replies or from an archive, from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from toikake.core.errors import CallError, RecordError
from toikake.core.merging import add_results
from toikake.core.models import Device, Models, find_model, loaded_once, model_folders
from toikake.core.post import Post, PostLike, as_post, text_field
from toikake.core.records import Fields
from toikake.core.segments import Style
from toikake.segmenter.model.pipeline import shared_segmenter
from toikake.segmenter.model.sentences import load_splitter
from toikake.text.posts import whole_text
from toikake.tipqa.model.reader import Answer, Reader, load_reader

if TYPE_CHECKING:
    from toikake.relations.search.index import Index
    from toikake.relations.search.matches import Matches

__all__ = ["Answer", "Answered", "ArchivedAnswer", "answer"]

_MATCHES = 10  # archived posts looked at; many have no replies
_POSTS_READ = 3  # each costs a pass of the reader over all its replies


@dataclass(frozen=True, slots=True)
class ArchiveSource:
    """The archived post that an answer was taken from."""

    id: Any
    question: str
    relation: str  # of that question to the new one
    score: float  # of that relation
    context: str  # the reply, which the answer's offsets index
    relevance: float  # of the post
    source: str | None  # the input that the post was added from


@dataclass(frozen=True, slots=True, kw_only=True)
class ArchivedAnswer(Answer):
    source: ArchiveSource


@dataclass(frozen=True)
class Answered:
    """The questions that were asked, and for each its answer or None."""

    questions: tuple[str, ...]
    ranked: tuple[tuple[Answer, ...], ...]  # for each question up to `top` answers, the best first
    record: Fields = field(repr=False)

    @property
    def answers(self) -> tuple[Answer | None, ...]:
        return tuple(own[0] if own else None for own in self.ranked)

    @property
    def answer(self) -> Answer | None:
        """The answer to the first question: all there is, where one question was given."""
        return self.answers[0] if self.answers else None

    def to_dict(self) -> Fields:
        """The record that `toikake answer` writes."""
        return self.record


@dataclass(frozen=True)
class Answerer:
    """Each model is loaded when a record first needs it."""

    models: tuple[Path, ...] = ()
    fast: bool = False
    device: Device = "cpu"
    index: "Index | None" = None
    threads: int = 0
    top: int = 1

    def answer(self, record: PostLike, span: Style | None, lang: str | None) -> Answered:
        if not isinstance(record, Mapping) or "question" not in record or _is_post(record):
            return self._post(as_post(record), span, lang)
        fields = {**record, "question": text_field(record, "question")}
        question = fields["question"]
        if not question.strip():
            raise RecordError("the question is empty; give its text")
        if "context" in record:
            fields["context"] = text_field(record, "context")
        elif self.index is None:
            raise RecordError("a `question` with no `context` or `replies`; add one, or --index")
        found = self.reader.answer(question, fields.get("context", ""), span)
        ranked: tuple[Answer, ...] = (found,) if found else ()
        if not ranked and self.index is not None:
            ranked = self._from_archive(question, self.index.search(question, _MATCHES), span)
        return Answered((question,), (ranked,), add_results(fields, self._results(ranked)))

    def _post(self, post: Post, span: Style | None, lang: str | None) -> Answered:
        segmenter = shared_segmenter(self.models, self.fast, self.device, self.threads)
        segmented = segmenter.segment(post, lang)
        asked = [question.text for question in segmented.questions]
        read = self.reader.rank_all(asked, whole_text(post), post.replies, span, self.top)
        found = list(map(tuple, read))
        if self.index is not None and not all(found):
            # Each question is looked up within its post, which tells what it is about.
            unanswered = [n for n, own in enumerate(found) if not own]
            each = [asked[n] for n in unanswered]
            matches = self.index.find(segmented, _MATCHES, each=each)
            for n, own in zip(unanswered, matches, strict=True):
                found[n] = self._from_archive(asked[n], own, span)
        record, in_turn = segmented.to_dict(), iter(found)
        ranked: list[tuple[Answer, ...]] = []
        for segment, fields in zip(segmented.segments, record["segments"], strict=True):
            ranked.append(next(in_turn) if segment.repeats is None else ranked[segment.repeats])
            fields.update(self._results(ranked[-1]))
        questions = tuple(segment.text for segment in segmented.segments)
        return Answered(questions, tuple(ranked), record)

    def _from_archive(
        self, question: str, matches: "Matches", span: Style | None
    ) -> tuple[Answer, ...]:
        """The answers in the replies of the posts that were found, the most relevant post first."""
        answers: list[Answer] = []
        for match in [match for match in matches if match.found and match.reply][:_POSTS_READ]:
            replies = match.post.replies
            for found in self.reader.rank_all([question], question, replies, span, self.top)[0]:
                verdict, context = (match.relation, match.score), replies[found.reply or 0].text
                source = ArchiveSource(
                    match.id, match.text, *verdict, context, match.relevance, match.source
                )
                answers.append(ArchivedAnswer(**asdict(found), source=source))
            if len(answers) >= self.top:
                break
        return tuple(answers[: self.top])

    def _results(self, ranked: Sequence[Answer]) -> Fields:
        best = {"answer": _fields(ranked[0]) if ranked else None}
        return best | {"answers": list(map(_fields, ranked))} if self.top > 1 else best

    @property
    def reader(self) -> Reader:
        return _shared_reader(self.models, self.device, self.threads)


def answer(
    post: PostLike,
    context: str | None = None,
    *,
    index: "Index | str | Path | None" = None,
    top: int = 1,
    span: Style | None = None,
    fast: bool = False,
    lang: Literal["ja", "en"] | None = None,
    models: Models = (),
    device: Device = "cpu",
) -> Answered:
    """Answer each question of a post from its replies, or one question from `context`.

    With `index`, a question that is left unanswered is looked up in that archive: an open
    `Index`, or its folder.
    With `top`, up to that many replies' answers to each question are kept, in `ranked`.
    `span` is "phrase" or "sentences"; by default the reader tells which from the context.
    `fast` finds a post's questions with the CRF alone. Models are loaded once and kept.
    """
    if span not in (None, "phrase", "sentences"):
        raise CallError(f"unknown span {span!r}; use 'phrase' or 'sentences'")
    if not isinstance(top, int) or top < 1:
        raise CallError(f"top is {top!r}; give a whole number from 1")
    if context is not None:
        post = {"question": post, "context": context}
    folders = model_folders(models)
    if isinstance(index, str | PathLike):
        index = _shared_index(Path(index).resolve(), folders, device)
    return Answerer(folders, fast, device, index, top=top).answer(post, span, lang)


def _is_post(record: Mapping[str, Any]) -> bool:
    """A post may keep its text under `question` too, but it has no `context`."""
    return "context" not in record and ("title" in record or "body" in record)


def _fields(found: Answer) -> Fields:
    fields = asdict(found)
    reply = fields.pop("reply")
    return fields if reply is None else {"reply": reply, **fields}


@loaded_once
def _shared_reader(models: tuple[Path, ...], device: Device, threads: int) -> Reader:
    splitter = load_splitter(find_model("sentences", models))
    return load_reader(find_model("answers", models), device, threads, splitter)


@loaded_once
def _shared_index(folder: Path, models: tuple[Path, ...], device: Device) -> "Index":
    from toikake.relations.search.index import Index

    return Index(folder, models, device)
