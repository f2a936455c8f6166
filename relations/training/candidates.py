"""What relevance is learnt from: each query's candidates in its archive, and their labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from toikake.core.post import Post
from toikake.encoder.int8 import Array
from toikake.relations.defaults import NEIGHBOURS, SEARCH_NEIGHBOURS
from toikake.relations.query_files import LabelledArchive
from toikake.relations.search.archive import FAR, NEAR, Archive, Background
from toikake.relations.search.matches import question_candidates
from toikake.relations.search.model import SEARCH
from toikake.relations.search.profiles import Profile
from toikake.relations.search.ranking import Candidate
from toikake.relations.search.store import scratch_store
from toikake.relations.search.terms import search_terms
from toikake.text.language import detect_language
from toikake.text.posts import whole_text

_COMMON = 0.001  # the share of posts from which a term is stored
_FEWEST_POSTS = 5  # behind a stored term, so that a model holds no one's rare words


@dataclass(frozen=True)
class Searched:
    """One query's candidates. A post may be there with several of its questions."""

    candidates: list[Candidate]
    labels: dict[int, float]  # by the post's key


def search_archive(
    labelled: LabelledArchive,
    profile: Callable[[Post | str], Profile],
    background: Background,
    use: str,
) -> Iterator[Searched]:
    """With as many candidates as that `use` of the networks fetches."""
    neighbours, reach = (SEARCH_NEIGHBOURS, FAR) if use == SEARCH else (NEIGHBOURS, NEAR)
    with scratch_store() as store, store.transaction(write=True):
        for post in labelled.posts:
            store.insert(str(post.id), "", "", profile(post))
        keys = {str(post.id): key for key, post in enumerate(labelled.posts, 1)}
        archive = Archive(store, background, reach)
        for query in labelled.queries:
            asker = profile(query.asked)
            found = question_candidates(archive, asker, neighbours, keys.get(query.own or "", 0))
            chosen = asker.asking(query.focus) if query.focus else range(len(found))
            if query.focus and not query.own and len(chosen) == len(found):
                continue  # the segmenter took its two questions for one
            candidates = [c for index in chosen for c in found[index] if not c.is_copy]
            yield Searched(
                candidates, {keys[id]: w for id, w in query.wanted.items() if id in keys}
            )


def describe_background(posts: Iterable[Post], vectors: Iterable[Array]) -> Background:
    """A term's share is of the posts in the language where it is commonest."""
    totals: Counter[str] = Counter()
    counts: Counter[tuple[str, str]] = Counter()
    for post in posts:
        lang = detect_language(post.title, post.body)
        totals[lang] += 1
        counts.update({(term.text, lang) for term in search_terms(whole_text(post))})
    shares: dict[str, float] = {}
    for (term, lang), count in sorted(counts.items()):
        if count >= max(_FEWEST_POSTS, _COMMON * totals[lang]):
            shares[term] = max(shares.get(term, 0), round(count / totals[lang], 4))
    return Background(shares, np.mean(list(vectors), axis=0))
