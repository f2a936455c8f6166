"""The questions that people ask most, each with its best answer."""

import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import IO, Literal

from toikake.api.digest.gathering import Asking, Gathered, Gatherer, SourcedAnswer
from toikake.api.digest.grouping import Grouper
from toikake.api.digest.likeness import question_vector, whitened
from toikake.core.errors import CallError, RecordError
from toikake.core.models import Device, Models, find_model, model_folders
from toikake.core.post import Post, PostLike, as_post, post_fields
from toikake.core.records import Fields
from toikake.encoder.int8 import Array
from toikake.relations.defaults import FAQ_ENTRIES
from toikake.relations.labels import SPECIFIC, TASK
from toikake.relations.model.classifier import load_relation_model
from toikake.relations.search.index import numbered_posts

_THREADS_READ = 6  # that answer an entry; the reader's time goes to those nearest the heading
_NEAR = 0.4  # the cosine from which one heading may be narrower than another
_NARROWER = 0.5  # the probability from which it is

_MEMBER_KEYS = ("id", "source", "segment", "text", "url")


@dataclass(frozen=True, slots=True)
class FaqEntry:
    rank: int  # from 1
    members: tuple[Asking, ...]  # one for each post that asks it; the heading's is first
    answer: SourcedAnswer | None
    under: int | None = None  # the rank of a more general entry

    @property
    def question(self) -> str:
        return " ".join(self.members[0].heading.split())

    @property
    def count(self) -> int:
        return len(self.members)

    @property
    def lang(self) -> str:
        return self.members[0].lang

    def to_dict(self) -> Fields:
        """The record that `toikake faq` writes."""
        return {
            "rank": self.rank,
            "question": self.question,
            "count": self.count,
            "members": [{key: getattr(one, key) for key in _MEMBER_KEYS} for one in self.members],
            "answer": self.answer and asdict(self.answer),
            "under": self.under,
            "lang": self.lang,
        }


class FaqMaker:
    """Takes posts one by one, and then reads the replies of only those that make an entry."""

    def __init__(self, gatherer: Gatherer, spool: IO[bytes], warn: Callable[[str], object]) -> None:
        self._gatherer, self._warn = gatherer, warn
        self._spool = spool  # the posts, on disk, as their replies outweigh all else
        self._askings: list[Asking] = []
        self._offsets: list[int] = []  # of each question's post
        self._vectors: list[Array] = []

    def add(self, gathered: Gathered) -> None:
        offset = self._spool.seek(0, os.SEEK_END)
        self._spool.write(json.dumps(post_fields(gathered.post), default=str).encode() + b"\n")
        for asking in gathered.askings:
            self._askings.append(asking)
            self._offsets.append(offset)
            self._vectors.append(question_vector(gathered.profile, asking.asks))

    def entries(
        self, top: int, on_progress: Callable[[float, str], None] = lambda share, words: None
    ) -> list[FaqEntry]:
        if not self._askings:
            return []
        searcher = self._gatherer.searcher
        vectors = whitened(self._vectors, searcher.scorer.background)
        folder = find_model(TASK, searcher.models)
        classifier = load_relation_model(folder, searcher.device, searcher.threads)
        grouper = Grouper(self._askings, self._offsets, vectors, classifier)
        entries: dict[int, FaqEntry] = {}  # by the heading's index
        shown: set[int] = set()
        for group in grouper.groups():
            on_progress(len(entries) / top, f"{len(entries):,} of {top:,} entries")
            posts = {self._offsets[index] for index in group}
            # One that adds no post would say the same again, by the posts' side questions.
            if posts <= shown or (len(group) == 1 and self._askings[group[0]].segment is None):
                continue
            answer = self._best_answer(group, vectors)
            if answer or len(group) > 1:
                members = tuple(self._askings[index] for index in group)
                entries[group[0]] = FaqEntry(len(entries) + 1, members, answer)
                shown |= posts
            if len(entries) == top:
                break
        return _hung(entries, grouper)

    def _best_answer(self, group: Sequence[int], vectors: Array) -> SourcedAnswer | None:
        """To the heading, so that a member's answer to a slightly other question does not win."""
        question, found = self._askings[group[0]].text, list[tuple[float, SourcedAnswer]]()
        for index in group:
            try:
                [answer] = self._gatherer.answers(self._post(index), [question])
            except RecordError as error:
                self._warn(f"post {self._askings[index].id}: its replies are not read: {error}")
                continue
            if answer:
                likeness = float(vectors[index] @ vectors[group[0]])
                own = replace(
                    answer, id=self._askings[index].id, source=self._askings[index].source
                )
                found.append((answer.merit * likeness, own))
            if len(found) == _THREADS_READ:
                break
        return max(found, key=lambda one: one[0])[1] if found else None

    def _post(self, index: int) -> Post:
        self._spool.seek(self._offsets[index])
        return as_post(json.loads(self._spool.readline()))


def _hung(entries: dict[int, FaqEntry], grouper: Grouper) -> list[FaqEntry]:
    """Each answered entry under the nearest other, if that is more general. One level deep."""
    heads = [head for head, entry in entries.items() if entry.answer]
    vectors, parents = grouper.vectors[heads], dict[int, int]()
    for row, head in enumerate(heads):
        cosines = vectors @ vectors[row]
        cosines[row] = -1
        nearest = heads[cosines.argmax()]
        is_free = nearest not in parents and head not in parents.values()
        is_near = is_free and cosines.max() >= _NEAR
        if is_near and grouper.relate(nearest, head).scores[SPECIFIC] >= _NARROWER:
            parents[head] = nearest
    return [
        replace(entry, under=entries[parents[head]].rank) if head in parents else entry
        for head, entry in entries.items()
    ]


@contextmanager
def open_faq_maker(gatherer: Gatherer, warn: Callable[[str], object]) -> Iterator[FaqMaker]:
    with tempfile.TemporaryFile() as spool:
        yield FaqMaker(gatherer, spool, warn)


def faq(
    posts: Iterable[PostLike],
    *,
    top: int = FAQ_ENTRIES,
    lang: Literal["ja", "en"] | None = None,
    models: Models = (),
    device: Device = "cpu",
) -> list[FaqEntry]:
    """The `top` questions by how many posts ask them, then by views and votes.

    A question that only one post asks is an entry if it has an answer.
    """
    if top < 1:
        raise CallError(f"`top` is 1 or more, not {top}")
    gatherer = Gatherer(model_folders(models), device, lang)
    with open_faq_maker(gatherer, warnings.warn) as maker:
        for post in numbered_posts(posts):
            maker.add(gatherer.gather(post))
        return maker.entries(top)
