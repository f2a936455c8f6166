"""From a question to its candidates in an archive, and from a candidate to its relevance.

Relevance is learnt in two steps. The first, a candidate's promise, reads cheap signals of dozens
of posts. The second also reads the relation classifier's verdict, which only the best get.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from toikake.encoder.int8 import Array
from toikake.relations.search.archive import Archive, Weighed
from toikake.relations.search.profiles import POST
from toikake.relations.search.questions import Question
from toikake.relations.search.signals import LIKENESS, Rivals, find_rivals, likeness

_QUESTIONS_TRIED = 2  # of a candidate post, the nearest to the one asked


@dataclass(frozen=True, slots=True)
class Candidate:
    """A question of a post in the archive, beside one that is asked."""

    asker: Weighed
    asked: int
    post: Weighed
    question: int
    signals: Array

    @property
    def questions(self) -> tuple[Question, Question]:
        return self.asker.profile.questions[self.asked], self.post.profile.questions[self.question]

    @property
    def is_copy(self) -> bool:
        """Whether it is the same question of the same text."""
        same_post = self.asker.profile.digest == self.post.profile.digest
        return same_post and self.asked == self.question


def find_candidates(
    archive: Archive, asker: Weighed, neighbours: int
) -> Iterator[tuple[Rivals, list[Candidate]]]:
    """For each of the asker's questions, those of the posts near it or near the whole post."""
    profile = asker.profile
    if not profile.questions:
        return
    around_post = archive.near(profile.vectors[POST], profile.terms, neighbours, asker.key)
    for asked, own in enumerate(profile.question_terms):
        vector, around = profile.vectors[asked], around_post
        if not np.array_equal(vector, profile.vectors[POST]):
            around = archive.near(vector, own.terms, neighbours, asker.key)
        places = [
            (post, question)
            for post in map(archive.post, dict.fromkeys(around.posts + around_post.posts))
            for question in _nearest_questions(post, vector)
        ]
        rows = np.array([likeness(asker, asked, *place) for place in places], np.float32)
        rows = rows.reshape(len(places), len(LIKENESS))
        keys = [post.key for post, _ in places]
        rivals = find_rivals(rows, keys, [around.crowd, around_post.crowd])
        signals = rivals.signals(rows)
        yield (
            rivals,
            [
                Candidate(asker, asked, *place, row)
                for place, row in zip(places, signals, strict=True)
            ],
        )


def as_candidate(
    asker: Weighed, asked: int, post: Weighed, question: int, rivals: Rivals
) -> Candidate:
    """For two questions that are known; `rivals` are those of the one asked."""
    row = np.array([likeness(asker, asked, post, question)], np.float32)
    return Candidate(asker, asked, post, question, rivals.signals(row)[0])


def _nearest_questions(post: Weighed, vector: Array) -> list[int]:
    count = len(post.profile.questions)
    if count <= _QUESTIONS_TRIED:
        return list(range(count))
    nearest = np.argsort(-(post.profile.vectors[:count] @ vector), kind="stable")
    return sorted(nearest[:_QUESTIONS_TRIED].tolist())
