"""Question and answer pairs, for training or retrieval."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from toikake.api.digest.gathering import Asking, Gathered, Gatherer, SourcedAnswer
from toikake.core.clustering import connected_groups
from toikake.core.errors import CallError, RecordError
from toikake.core.models import Device, Models, model_folders
from toikake.core.post import PostLike, post_source
from toikake.core.records import Fields
from toikake.core.segments import CATEGORIES, NOT_A_QUESTION, TYPES
from toikake.relations.defaults import NEARLY_CERTAIN
from toikake.relations.labels import ENTAILING
from toikake.relations.pairs import share_of
from toikake.relations.search.duplicates import Duplicates, Place, find_duplicates
from toikake.relations.search.index import numbered_posts
from toikake.relations.search.linking import Linker, Thoroughness, open_linker
from toikake.relations.search.searcher import Searcher
from toikake.text.normal import plain

TRAIN, TEST = "train", "test"

Answers = dict[int, SourcedAnswer]  # by what a question `asks`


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
        return asking.type in (self.types or TYPES) and asking.category in categories


def answer_post(gathered: Gathered, gatherer: Gatherer, choice: PairChoice) -> Answers:
    """All its questions are read, wanted or not, so that a filter changes no answer."""
    askings = [asking for asking in gathered.askings if asking.segment is not None]
    if not any(map(choice.wants, askings)):
        return {}
    found = gatherer.answers(gathered.post, [asking.text for asking in askings])
    # A later question with the very same answer asks the same again, or is not answered.
    distinct: dict[str, tuple[int, SourcedAnswer]] = {}
    for asking, answer in zip(askings, found, strict=True):
        if answer and answer.score >= choice.min_score and choice.wants(asking):
            distinct.setdefault(answer.text, (asking.asks, answer))
    return dict(distinct.values())


@dataclass
class PairMaker:
    """Takes answered posts one by one, and then merges and splits their pairs."""

    linker: Linker
    _rows: dict[Place, QuestionAnswer] = field(default_factory=dict)
    # Posts belong together if they share one of these: an id that one names, or a text.
    _bearers: dict[tuple[Any, ...], list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, gathered: Gathered, answers: Answers) -> None:
        post, position = gathered.post, len(self.linker.posts)
        self.linker.add(post, gathered.profile if answers else None)
        for id in (post.id, *post.duplicate_of):
            self._bearers[post_source(post).key, str(id)].append(position)
        for asking in gathered.askings:
            if answer := answers.get(asking.asks):
                self._rows[position, asking.asks] = QuestionAnswer(asking, answer)

    def pairs(
        self, searcher: Searcher, how: Thoroughness, split: float | None
    ) -> list[QuestionAnswer]:
        found = find_duplicates(self.linker, searcher, how)
        # A merge loses a row, so it must be sure. Keeping two rows on one side costs nothing.
        near = [(pair.a.post, pair.b.post) for pair in replace(found, relations=ENTAILING).pairs()]
        same = self._same(found)
        together = [*near, *self._bearers.values(), *([post for post, _ in own] for own in same)]
        groups = connected_groups(together)
        rows = [replace(self._merged(own), group=groups[own[0][0]]) for own in same]
        return rows if split is None else list(_split(rows, split))

    def _same(self, found: Duplicates) -> list[list[Place]]:
        """Each distinct question's places. Each was matched to the first, so nothing is chained."""
        earlier: dict[Place, list[Place]] = defaultdict(list)
        for pair in found.cut(NEARLY_CERTAIN).pairs():
            earlier[pair.b.place].append(pair.a.place)
        same: dict[Place, list[Place]] = {}
        worded: dict[str, Place] = {}
        for place, row in self._rows.items():
            first = next((other for other in earlier[place] if other in same), place)
            same.setdefault(worded.setdefault(plain(row.question), first), []).append(place)
        return list(same.values())

    def _merged(self, places: Sequence[Place]) -> QuestionAnswer:
        """An answer stays with the wording that it was written for."""
        rows = [self._rows[place] for place in places]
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
    gatherer = Gatherer(model_folders(models), device, lang)
    with open_linker() as linker:
        maker = PairMaker(linker)
        for post in numbered_posts(posts):
            gathered = gatherer.gather(post)
            try:
                maker.add(gathered, answer_post(gathered, gatherer, choice))
            except RecordError as error:
                raise RecordError(f"post {post.id}: {error}") from error
        return maker.pairs(gatherer.searcher, Thoroughness(), split)
