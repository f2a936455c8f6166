"""The models that search and duplicates use together, each loaded when it is first needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from toikake.core.models import Device, find_model
from toikake.core.post import Post
from toikake.core.segments import SegmentedPost
from toikake.core.threads import in_batches
from toikake.relations import labels
from toikake.relations.model.classifier import RelationModel, load_relation_model
from toikake.relations.model.comparer import Comparer
from toikake.relations.model.verdict import Relation
from toikake.relations.search import model
from toikake.relations.search.profiles import Embedder, Profile, profile_post, profile_segmented
from toikake.relations.search.questions import lone_question
from toikake.relations.search.ranking import Candidate
from toikake.segmenter.model.pipeline import shared_segmenter

_WORTH_CONTEXT = 0.1  # the chance of a match from which a pair is read again, with its context

_analysed = lru_cache(maxsize=2_000)(Comparer.analyse)  # a question meets several others
_found = lru_cache(find_model)


@dataclass(frozen=True)
class Searcher:
    models: tuple[Path, ...] = ()
    device: Device = "cpu"
    threads: int = 0
    tuned: Path | None = None  # an index's own adapter

    @property
    def folder(self) -> Path:
        """Of the `search` model."""
        return _found(model.TASK, self.models)

    @property
    def embedder(self) -> Embedder:
        return model.load_embedder(self.folder, self.tuned, self.device, self.threads)

    @property
    def scorer(self) -> model.RelevanceModel:
        return model.load_relevance(self.folder)

    def loaded(self) -> "Searcher":
        """With the models that profile a post in memory, so that any fault shows at once."""
        self.profile(Post())
        return self

    def profile(self, asked: Post | SegmentedPost | str, lang: str | None = None) -> Profile:
        """Text is one question, as it stands. A segmented post is a query, without its replies."""
        if isinstance(asked, str):
            return profile_post(Post(body=asked), [lone_question(asked)], self.embedder)
        if isinstance(asked, SegmentedPost):
            return profile_segmented(asked, self.embedder, replies=False)
        return self.profile_all([asked], lang)[0]

    def profile_all(
        self, posts: Sequence[Post], lang: str | None = None, replies: bool = True
    ) -> list[Profile]:
        """Faster than one by one, as each model stays in the processor's cache."""
        segmenter = shared_segmenter(self.models, False, self.device, self.threads)
        segmented = replace(segmenter, spans_only=True).segment_all(posts, lang)
        return [profile_segmented(one, self.embedder, replies) for one in segmented]

    def profiled(
        self, posts: Iterable[Post], replies: bool = True
    ) -> Iterator[tuple[Post, Profile]]:
        """Each with its profile, made on all cores."""
        single = replace(self, threads=1)
        return in_batches(
            lambda some: zip(some, single.profile_all(some, None, replies), strict=True), posts
        )

    def relate(self, candidate: Candidate) -> tuple[model.Verdicts, model.Verdicts]:
        """The relation of the candidate to the question asked, and the reverse."""
        [promise] = self.scorer.promise([candidate])
        return self.verdicts(candidate, promise)

    def verdicts(
        self, candidate: Candidate, promise: float
    ) -> tuple[model.Verdicts, model.Verdicts]:
        relations = load_relation_model(_found(labels.TASK, self.models), self.device, self.threads)
        bare, worded = zip(*((q.opening, q.wording) for q in candidate.questions), strict=True)
        alone = in_context = _judged(relations, *bare)
        if max(promise, alone[0].scores[labels.EQUIVALENT]) >= _WORTH_CONTEXT:
            in_context = _judged(relations, *worded)
        return model.Verdicts(alone[0], in_context[0]), model.Verdicts(alone[1], in_context[1])


@lru_cache(maxsize=2_000)
def _judged(relations: RelationModel, reference: str, input: str) -> tuple[Relation, Relation]:
    return relations.judge(*(_analysed(relations.comparer, text) for text in (reference, input)))
