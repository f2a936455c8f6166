"""Question and answer pairs, for training or retrieval."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import partial
from typing import Literal

from toikake.api.digest.gathering import Asking, Gatherer, SourcedAnswer
from toikake.core.clustering import connected_groups
from toikake.core.errors import CallError, RecordError
from toikake.core.models import Device, Models, model_folders
from toikake.core.post import Post, PostLike, as_post, numbered_posts, post_source
from toikake.core.records import Fields
from toikake.core.segments import CATEGORIES, NOT_A_QUESTION, TYPES
from toikake.core.threads import in_batches
from toikake.relations.defaults import NEARLY_CERTAIN
from toikake.relations.labels import ENTAILING
from toikake.relations.pairs import share_of
from toikake.relations.search import collection
from toikake.relations.search.collection import Collected, open_collection
from toikake.relations.search.duplicates import Duplicates, Place, find_duplicates
from toikake.relations.search.linking import Thoroughness
from toikake.relations.search.searcher import Searcher
from toikake.text.normal import plain

TRAIN, TEST = "train", "test"

_MAY_LEAK = 0.15  # the score from which two questions stay on one side of a split


@dataclass(frozen=True, slots=True)
class QuestionAnswer:
    asking: Asking
    answer: SourcedAnswer
    duplicates: tuple[Asking, ...] = ()  # the questions that were merged into this one
    group: int = 0  # rows of one group have posts or questions in common
    split: str | None = None

    @property
    def question(self) -> str:
        return self.asking.question

    def to_dict(self, chat: bool = False) -> Fields:
        """The record that `toikake export pairs` writes."""
        asking, answer = self.asking, self.answer
        texts: Fields = {"question": self.question, "answer": answer.text}
        if chat:
            turns = zip(("user", "assistant"), texts.values(), strict=True)
            texts = {"messages": [{"role": role, "content": text} for role, text in turns]}
        own = asdict(asking)
        return {
            **texts,
            **{k: own[k] for k in ("type", "category", "lang", "id", "source", "segment", "url")},
            "question_score": asking.score,
            "score": answer.score,
            "votes": asking.votes,
            **{f"answer_{key}": getattr(answer, key) for key in ("votes", "url")},
            "accepted": answer.accepted,
            "duplicates": list(dict.fromkeys(str(one.id) for one in self.duplicates)),
            "group": self.group,
            "split": self.split,
        }


@dataclass(frozen=True)
class PairChoice:
    """Which pairs are wanted, and the share of them that is held out."""

    min_score: float = 0
    types: Collection[str] = ()
    categories: Collection[str] = ()
    split: float | None = None

    def __post_init__(self) -> None:
        for given, known in ((self.types, TYPES), (self.categories, CATEGORIES)):
            if unknown := set(given) - set(known):
                raise CallError(f"unknown label {min(unknown)!r}; use {', '.join(known)}")
        if not 0 <= self.min_score <= 1:
            raise CallError(f"the lowest score is from 0 to 1, not {self.min_score}")
        if self.split is not None and not 0 < self.split < 1:
            raise CallError(f"the split is the test share, between 0 and 1, not {self.split}")

    def wants(self, asking: Asking) -> bool:
        categories = self.categories or set(CATEGORIES) - {NOT_A_QUESTION}
        fits = asking.type in (self.types or TYPES) and asking.category in categories
        return fits and not asking.is_obscure


def collect_pairs(gatherer: Gatherer, choice: PairChoice, posts: list[Post]) -> list[Collected]:
    """Each post's notes count its questions and the obscure ones, and hold its pairs."""
    collected = []
    for gathered in gatherer.gather(posts):
        askings = [asking for asking in gathered.askings if asking.segment is not None]
        try:
            pairs = _answered(askings, gathered.post, gatherer, choice)
        except RecordError as error:
            raise RecordError(f"post {gathered.post.id}: {error}") from error
        counts = len(askings), sum(asking.is_obscure for asking in askings)
        notes = counts, [(astuple(asking), astuple(answer)) for asking, answer in pairs]
        collected.append(Collected(gathered.post, gathered.profile if pairs else None, notes))
    return collected


def _answered(
    askings: list[Asking], post: Post, gatherer: Gatherer, choice: PairChoice
) -> list[tuple[Asking, SourcedAnswer]]:
    """All its questions are read, wanted or not, so that a filter changes no answer."""
    if not any(map(choice.wants, askings)):
        return []
    found = gatherer.answers(post, [asking.text for asking in askings])
    # A later question with the very same answer asks the same again, or is not answered.
    distinct: dict[str, tuple[Asking, SourcedAnswer]] = {}
    for asking, answer in zip(askings, found, strict=True):
        if answer and answer.score >= choice.min_score and choice.wants(asking):
            distinct.setdefault(answer.text, (asking, answer))
    return list(distinct.values())


def make_pairs(
    posts: collection.Collection, searcher: Searcher, how: Thoroughness, split: float | None
) -> list[QuestionAnswer]:
    """Merge and split the pairs that `collect_pairs` found."""
    rows: dict[Place, QuestionAnswer] = {}
    bearers: dict[tuple[str, str], list[int]] = defaultdict(list)  # of an id, or a link to it
    for position, (record, (_, pairs)) in enumerate(
        zip(posts.records(), posts.notes(), strict=True)
    ):
        post = as_post(record)
        for id in (post.id, *post.duplicate_of):
            bearers[post_source(post).key, str(id)].append(position)
        for asking, answer in pairs:
            row = QuestionAnswer(Asking(*asking), SourcedAnswer(*answer))
            rows[position, row.asking.asks] = row
    found = find_duplicates(posts, searcher, how)
    # A merge loses a row, so it must be sure. Keeping two rows on one side costs nothing.
    likely = replace(found, relations=ENTAILING, threshold=_MAY_LEAK).pairs()
    near = [(pair.a.post, pair.b.post) for pair in likely]
    same = _same(rows, found)
    groups = connected_groups([*near, *bearers.values(), *([p for p, _ in own] for own in same)])
    merged = [replace(_merged([rows[p] for p in own]), group=groups[own[0][0]]) for own in same]
    return merged if split is None else list(_split(merged, split))


def _same(rows: dict[Place, QuestionAnswer], found: Duplicates) -> list[list[Place]]:
    """Each distinct question's places. Each was matched to the first, so nothing is chained."""
    earlier: dict[Place, list[Place]] = defaultdict(list)
    for pair in found.cut(NEARLY_CERTAIN).pairs():
        earlier[pair.b.place].append(pair.a.place)
    same: dict[Place, list[Place]] = {}
    worded: dict[str, Place] = {}
    for place, row in rows.items():
        first = next((other for other in earlier[place] if other in same), place)
        same.setdefault(worded.setdefault(plain(row.question), first), []).append(place)
    return list(same.values())


def _merged(rows: Sequence[QuestionAnswer]) -> QuestionAnswer:
    """An answer stays with the wording that it was written for."""
    best = max(rows, key=lambda row: row.answer.merit)
    return replace(best, duplicates=tuple(row.asking for row in rows if row is not best))


def _split(rows: Sequence[QuestionAnswer], share: float) -> Iterator[QuestionAnswer]:
    """Whole groups go to the test side while they fit, in an order that their texts fix."""
    sizes, room, held = Counter(row.group for row in rows), max(1, round(share * len(rows))), set()
    for group in dict.fromkeys(r.group for r in sorted(rows, key=lambda r: share_of(r.question))):
        if sizes[group] <= room:
            room -= sizes[group]
            held.add(group)
    return (replace(row, split=TEST if row.group in held else TRAIN) for row in rows)


def export_pairs(
    posts: Iterable[PostLike],
    *,
    min_score: float = 0,
    types: Collection[str] = (),
    categories: Collection[str] = (),
    split: float | None = None,
    lang: Literal["ja", "en"] | None = None,
    models: Models = (),
    device: Device = "cpu",
) -> list[QuestionAnswer]:
    """Each distinct question that a reply answers, standing alone, with its whole answer.

    `split` is the share of the rows whose `split` is "test"; duplicates stay on one side.
    """
    labels = ([own] if isinstance(own, str) else own for own in (types, categories))
    choice = PairChoice(min_score, next(labels), next(labels), split)
    gatherer = Gatherer(model_folders(models), device, lang, threads=1)
    with open_collection() as collected:
        for one in in_batches(partial(collect_pairs, gatherer, choice), numbered_posts(posts)):
            collected.add(one)
        return make_pairs(collected, gatherer.searcher, Thoroughness(), split)
