"""Scoring search on labelled queries, beside TF-IDF and the plain cosine."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from toikake.core.errors import InputError
from toikake.core.post import Post
from toikake.core.scores import DEPTH, Mistake, mean, ranking_scores, worst_errors
from toikake.encoder.embedding import embed
from toikake.relations.query_files import Query
from toikake.relations.search.index import Index
from toikake.relations.search.matches import Matches
from toikake.relations.search.profiles import Embedder
from toikake.text.posts import whole_text

_STOCK_TOKENS = 510  # what sentence-transformers reads of a text, beside its two marks

Ranking = list[str]  # ids


def check_queries(queries: Sequence[Query], posts: Sequence[Post]) -> None:
    ids = {str(post.id) for post in posts}
    if len(ids) < len(posts):
        raise InputError("several posts of the archive have one id; evaluate one source at a time")
    if unknown := {id for query in queries for id in query.wanted} - ids:
        raise InputError(f"`same_as` has {len(unknown)} ids of no post, such as {min(unknown)}")
    if not any(query.wanted for query in queries):
        raise InputError("no post is marked as another's duplicate; name labelled --queries")


def search_queries(index: Index, queries: Iterable[Query]) -> Iterator[Matches]:
    for query in queries:
        with index.store.transaction():
            own = index.store.holders(query.own)[0] if query.own else 0
        yield index.find(query.asked, DEPTH, own=own)[0]


def search_scores(
    queries: Sequence[Query], results: Sequence[Matches], posts: Sequence[Post], plain: Embedder
) -> dict[str, Any]:
    """`plain` is the backbone as it was pretrained."""
    rankings = {
        "toikake": [[str(match.id) for match in matches] for matches in results],
        **_baselines(queries, posts, plain),
    }
    outcomes = [
        (bool(query.wanted), bool(ranking) and ranking[0] in query.wanted, matches.found)
        for query, ranking, matches in zip(queries, rankings["toikake"], results, strict=True)
    ]
    titles = {str(post.id): _heading(post) for post in posts}
    mistakes = (
        Mistake(
            _heading(query.asked),
            next(map(titles.get, query.wanted), None),
            _heading(matches[0].post),
            matches[0].relevance,
        )
        for query, matches, (_, right, _) in zip(queries, results, outcomes, strict=True)
        if matches and not right and (query.wanted or matches.found)
    )
    return {
        "ranking": {name: _ranking_scores(queries, own) for name, own in rankings.items()},
        "found": {
            "top match right, when found": _share([right for _, right, found in outcomes if found]),
            "found, when top match right": _share([found for _, right, found in outcomes if right]),
            "not found, when none exists": _share(
                [not found for has, _, found in outcomes if not has]
            ),
        },
        "errors": worst_errors(mistakes),
    }


def _ranking_scores(queries: Sequence[Query], rankings: Sequence[Ranking]) -> dict[str, Any]:
    """Over the queries that have a duplicate."""
    ranks = [
        next((rank for rank, id in enumerate(ranking, 1) if id in query.wanted), np.inf)
        for query, ranking in zip(queries, rankings, strict=True)
        if query.wanted
    ]
    return ranking_scores(ranks)


def _baselines(
    queries: Sequence[Query], posts: Sequence[Post], plain: Embedder
) -> dict[str, list[Ranking]]:
    def vector(text: str) -> Any:
        ids = plain.encoder.vocabulary.ids(text[: 8 * _STOCK_TOKENS])[:_STOCK_TOKENS]
        return embed(ids, plain.encoder, plain.pooling, _STOCK_TOKENS)

    def ranking(query: Query, scores: Any) -> Ranking:
        best = (str(posts[n].id) for n in np.argsort(-scores, kind="stable")[: DEPTH + 1])
        return [id for id in best if id != query.own][:DEPTH]

    threads = ["\n".join([whole_text(p), *(reply.text for reply in p.replies)]) for p in posts]
    asked = [q.asked if isinstance(q.asked, str) else whole_text(q.asked) for q in queries]
    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    sparse, dense = counter.fit_transform(threads), np.array(list(map(vector, threads)))
    by_characters = ((sparse @ row.T).toarray()[:, 0] for row in counter.transform(asked))
    return {
        "character TF-IDF": list(map(ranking, queries, by_characters)),
        "plain cosine": list(map(ranking, queries, (dense @ vector(text) for text in asked))),
    }


def _share(outcomes: Sequence[bool]) -> dict[str, Any]:
    return {"share": mean(outcomes), "count": len(outcomes)}


def _heading(asked: Post | str) -> str:
    return asked if isinstance(asked, str) else asked.title or asked.body
