"""The questions that people ask most, each with its best answer."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Literal

from toikake.api.digest.asked import Asked, notes_of
from toikake.api.digest.gathering import Asking, Gatherer, SourcedAnswer
from toikake.api.digest.grouping import Grouper
from toikake.core.errors import CallError, RecordError
from toikake.core.models import Device, Models, find_model, model_folders
from toikake.core.post import Post, PostLike, numbered_posts
from toikake.core.records import Fields
from toikake.core.threads import in_batches
from toikake.relations.defaults import FAQ_ENTRIES
from toikake.relations.labels import SPECIFIC, TASK
from toikake.relations.model.classifier import load_relation_model
from toikake.relations.search.collection import Collected, Collection, open_collection
from toikake.relations.search.duplicates import find_duplicates
from toikake.relations.search.linking import Thoroughness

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


def collect_questions(gatherer: Gatherer, posts: list[Post]) -> list[Collected]:
    return [Collected(one.post, one.profile, notes_of(one)) for one in gatherer.gather(posts)]


def make_faq(
    posts: Collection,
    gatherer: Gatherer,
    top: int,
    how: Thoroughness,
    warn: Callable[[str], object],
) -> list[FaqEntry]:
    """Of what `collect_questions` found. Only the replies of posts that make an entry are read."""
    posts.commit()
    searcher = gatherer.searcher
    asked = Asked(posts, searcher.scorer.background)
    if not asked:
        return []
    how.on_progress(0, f"grouping {len(asked):,} questions")
    folder = find_model(TASK, searcher.models)
    classifier = load_relation_model(folder, searcher.device, searcher.threads)
    grouper = Grouper(asked, classifier, partial(find_duplicates, posts, searcher, how))
    entries: dict[int, FaqEntry] = {}  # by the heading's index
    shown: set[int] = set()
    for group in grouper.groups(top):
        how.on_progress(len(entries) / top, f"{len(entries):,} of {top:,} entries")
        positions = set(asked.posts[group].tolist())
        # One that adds no post would say the same again, by the posts' side questions.
        if positions <= shown or (len(group) == 1 and asked[group[0]].segment is None):
            continue
        answer = _best_answer(group, asked, gatherer, warn)
        if answer or len(group) > 1:
            members = tuple(asked[index] for index in group)
            entries[group[0]] = FaqEntry(len(entries) + 1, members, answer)
            shown |= positions
        if len(entries) == top:
            break
    return _hung(entries, grouper)


def _best_answer(
    group: list[int], asked: Asked, gatherer: Gatherer, warn: Callable[[str], object]
) -> SourcedAnswer | None:
    """To the heading, so that a member's answer to a slightly other question does not win."""
    question, found = asked[group[0]].text, list[tuple[float, SourcedAnswer]]()
    vectors = asked.vectors(group)
    for index, likeness in zip(group, (vectors @ vectors[0]).tolist(), strict=True):
        try:
            [answer] = gatherer.answers(asked.post(index), [question])
        except RecordError as error:
            warn(f"post {asked[index].id}: its replies are not read: {error}")
            continue
        if answer:
            found.append((answer.merit * likeness, answer))
        if len(found) == _THREADS_READ:
            break
    return max(found, key=lambda one: one[0])[1] if found else None


def _hung(entries: dict[int, FaqEntry], grouper: Grouper) -> list[FaqEntry]:
    """Each answered entry under the nearest other, if that is more general. One level deep."""
    heads = [head for head, entry in entries.items() if entry.answer]
    vectors, parents = grouper.asked.vectors(heads), dict[int, int]()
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
    gatherer = Gatherer(model_folders(models), device, lang, threads=1)
    with open_collection() as collection:
        for one in in_batches(partial(collect_questions, gatherer), numbered_posts(posts)):
            collection.add(one)
        return make_faq(collection, gatherer, top, Thoroughness(), warnings.warn)
