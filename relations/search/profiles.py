"""All that search knows of a post: its questions, its terms and its vectors."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from toikake.core.post import Post, Reply
from toikake.core.segments import SegmentedPost
from toikake.encoder.embedding import Pooling, embed, unit_rows
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer
from toikake.relations.pairs import digest
from toikake.relations.search.questions import Question, post_questions
from toikake.relations.search.terms import names_a_subject, search_terms
from toikake.text.blocks import own_words
from toikake.text.normal import plain, standard_width
from toikake.text.posts import whole_text

POST, THREAD = -2, -1  # rows of a profile's vectors, after those of its questions
WINDOW = 256  # tokens that a vector covers; the terms cover all

_TOKEN_CHARACTERS = 8  # more than tokens have on average, so the rest is not tokenised
_REPLY_TOKENS = 96  # the best reply's opening says what the thread is about


class QuestionTerms(NamedTuple):
    terms: list[str]  # distinct, in order
    names: list[str]


@dataclass(frozen=True, slots=True)
class Profile:
    questions: tuple[Question, ...]  # none, for a post that names nothing
    question_terms: tuple[QuestionTerms, ...]
    terms: Mapping[str, int]  # of the title and the body
    reply_terms: Mapping[str, int]
    digest: str  # the same for copies of a post
    vectors: Array

    def asking(self, text: str) -> list[int]:
        """The indexes of the questions that overlap `text`, and of those that repeat them."""
        asks = {q.asks for q in self.questions if text in q.text or q.text in text}
        return [index for index, question in enumerate(self.questions) if question.asks in asks]

    def situated(self) -> Array:
        """For each question, a vector of all its wordings and as much of its post."""
        asks = np.array([question.asks for question in self.questions], int)
        sums = np.zeros_like(self.vectors)
        np.add.at(sums, asks, self.vectors[:POST])
        return unit_rows(sums[asks] / np.bincount(asks)[asks, None] + self.vectors[POST])

    def packed(self) -> tuple[str, bytes]:
        words = [list(map(astuple, self.questions)), self.question_terms]
        text = json.dumps([*words, self.terms, self.reply_terms, self.digest], ensure_ascii=False)
        return text, self.vectors.astype(np.float16).tobytes()


def unpack_profile(text: str, vectors: bytes) -> Profile:
    questions, question_terms, terms, reply_terms, digest = json.loads(text)
    return Profile(
        tuple(Question(*fields) for fields in questions),
        tuple(QuestionTerms(*fields) for fields in question_terms),
        terms,
        reply_terms,
        digest,
        np.frombuffer(vectors, np.float16).astype(np.float32).reshape(len(questions) + 2, -1),
    )


@dataclass(frozen=True)
class Embedder:
    encoder: Transformer
    pooling: Pooling

    def ids(self, text: str, tokens: int = WINDOW) -> list[int]:
        spaced = _squeezed(standard_width(text))
        return self.encoder.vocabulary.ids(spaced[: _TOKEN_CHARACTERS * tokens])[:tokens]

    def __call__(self, text: str, tokens: int = WINDOW) -> Array:
        return embed(self.ids(text, tokens), self.encoder, self.pooling, WINDOW)


def profile_segmented(segmented: SegmentedPost, embedder: Embedder, replies: bool) -> Profile:
    """By its authors' own words: no quote, form or signature makes two posts alike.

    `replies` help a loose query to find the post, and say little of what it asks.
    """
    post = segmented.post
    body = own_words(post.body, keep_code=True)
    read = post.replies if replies else ()
    said = (replace(one, text=own_words(one.text, keep_code=True, reply=True)) for one in read)
    own = replace(post, body=_squeezed(body), replies=tuple(said))
    profile = profile_post(own, list(post_questions(segmented, body)), embedder)
    # Two posts that say the same of different quotes are no copies.
    return replace(profile, digest=_digest(whole_text(post)))


def profile_post(post: Post, questions: Sequence[Question], embedder: Embedder) -> Profile:
    whole = whole_text(post)
    replies = "\n".join(reply.text for reply in best_first(post.replies))
    if not names_a_subject(f"{whole}\n{replies}"):
        questions = ()
    terms_of, vector_of = cache(lambda text: list(search_terms(text))), cache(embedder)
    texts = [question.text for question in questions]
    thread = vector_of(whole)
    if replies.strip():
        thread = unit_rows(thread + embedder(replies, _REPLY_TOKENS))
    return Profile(
        tuple(questions),
        tuple(
            QuestionTerms(
                list(dict.fromkeys(term.text for term in terms)),
                sorted({term.text for term in terms if term.is_name}),
            )
            for terms in map(terms_of, texts)
        ),
        Counter(term.text for term in terms_of(whole)),
        Counter(term.text for term in terms_of(replies)),
        _digest(whole),
        np.array([*map(vector_of, [*texts, whole]), thread]),
    )


def _digest(text: str) -> str:
    return digest(plain(text), length=24)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def best_first(replies: Sequence[Reply]) -> list[Reply]:
    """The accepted reply, then by votes, then in order, with the asker's own after others'."""
    return sorted(replies, key=lambda r: (not r.accepted, bool(r.by_asker), -(r.votes or 0)))
