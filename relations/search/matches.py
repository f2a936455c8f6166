"""A search: the best posts of an archive for one asker, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toikake.core.post import Post
from toikake.relations.defaults import FOUND, MATCHES
from toikake.relations.search.archive import Archive
from toikake.relations.search.model import RelevanceModel
from toikake.relations.search.profiles import Profile, best_first
from toikake.relations.search.ranking import Candidate, find_candidates
from toikake.relations.search.searcher import Searcher


@dataclass(frozen=True, slots=True)
class Match:
    post: Post
    segment: int | None
    text: str  # the post's question that matches
    relevance: float  # the probability that this post is what the asker is looking for
    relation: str  # of `text` to `asked`
    score: float  # the probability of that relation
    asked: str  # the query, or of a post the question that this one matches

    @property
    def id(self) -> Any:
        return self.post.id

    @property
    def source(self) -> str | None:
        return self.post.source.name or None

    @property
    def title(self) -> str:
        return self.post.title

    @property
    def reply(self) -> str | None:
        """The post's best reply."""
        return best_first(self.post.replies)[0].text if self.post.replies else None

    @property
    def found(self) -> bool:
        return self.relevance >= FOUND

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _KEYS}


_KEYS = (
    "id",
    "source",
    "title",
    "segment",
    "text",
    "relevance",
    "relation",
    "score",
    "asked",
    "reply",
)


class Matches(list[Match]):
    """The best posts by relevance, however weak they are."""

    @property
    def found(self) -> bool:
        """Whether the best is more likely than not what the asker is looking for."""
        return bool(self) and self[0].found

    def to_dict(self) -> dict[str, Any]:
        """The keys that `toikake index search` adds to a record."""
        return {"found": self.found, "matches": [match.to_dict() for match in self]}


def shortlist(
    candidates: Sequence[Candidate], scorer: RelevanceModel, limit: int
) -> list[Candidate]:
    """The most promising posts, each by its most promising question."""
    ranked = sorted(zip(scorer.promise(candidates), candidates, strict=True), key=lambda c: -c[0])
    best: dict[int, Candidate] = {}
    for _, candidate in ranked:
        best.setdefault(candidate.post.key, candidate)
    return list(best.values())[: max(limit, MATCHES)]


def question_candidates(
    archive: Archive, profile: Profile, neighbours: int, own: int = 0
) -> list[list[Candidate]]:
    """For each question. `own` is the asker's key, if its post is in the archive."""
    found = find_candidates(archive, archive.weigh(profile, own), neighbours)
    return [candidates for _, candidates in found]


def rank_matches(
    shortlisted: Sequence[tuple[Candidate, Post]], searcher: Searcher, limit: int
) -> Matches:
    judged = [(candidate, searcher.relate(candidate)[0]) for candidate, _ in shortlisted]
    relevances, matches = searcher.scorer.relevances(judged), []
    for (_, post), (candidate, verdicts), relevance in zip(
        shortlisted, judged, relevances, strict=True
    ):
        asked, question = candidate.questions
        verdict = verdicts.fitting(relevance >= FOUND)
        name, score = verdict.relation, verdict.scores[verdict.relation]
        matches.append(
            Match(post, question.segment, question.text, relevance, name, score, asked.text)
        )
    return Matches(sorted(matches, key=lambda match: -match.relevance)[:limit])
