"""Archives to learn relevance from, made of labelled pairs or of parts of larger archives."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from toikake.core.post import Post
from toikake.relations.collection_files import LabelledCollection
from toikake.relations.labels import EQUIVALENT, GENERAL, SPECIFIC, SWAPPED
from toikake.relations.pairs import Pair
from toikake.relations.query_files import LabelledArchive, Query

# How often people call a post with each relation relevant, going by pairs from Yahoo! Answers.
_SERVES = {EQUIVALENT: 1.0, GENERAL: 0.7, SPECIFIC: 0.8}
_GROUPS = (1, 1, 1, 2, 4, 10, 30, 100)  # in one archive: users bring two posts, or thousands
_UNMATCHED = 0.35  # the share of queries whose equivalents are left out
_SHOWN = 0.7  # the share of a group's other questions that are put in
_TWO_QUESTIONS = 0.25  # the share of queries that stand in a post with another question
_WITH_STORIES = 0.1  # the share of groups whose questions follow a sentence beside the point
_TITLED = 0.3  # how often a question after its own story becomes the title
_STORY = re.compile(r"([^.?。？]{6,70}(?:。|\.(?= )))\s*\S")  # a statement before a question


def archives_of_pairs(pairs: Iterable[Pair], rng: random.Random) -> Iterator[LabelledArchive]:
    """One of each group's equivalent questions is a query, and the others are posts."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for pair in pairs:
        groups[pair.reference] |= {pair.reference: EQUIVALENT, pair.input: pair.relation}
    stories = [found[1] for g in groups.values() for text in g if (found := _STORY.match(text))]
    waiting = list(groups.values())  # in their file's order, which keeps a subject together
    while waiting:
        size = rng.choice(_GROUPS)
        some, waiting = waiting[:size], waiting[size:]
        posts: dict[str, Post] = {}
        queries = [query for group in some for query in _draw(group, posts, stories, rng)]
        yield LabelledArchive(list(posts.values()), queries)


def archive_of_collection(collection: LabelledCollection) -> LabelledArchive:
    """Each post is a query, and one with labelled matches is a query for each of them."""
    wanted: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for a, b, relation in collection.pairs:
        if relation in _SERVES:
            wanted[a.id][a.text][b.id] = _SERVES[relation]
            wanted[b.id][b.text][a.id] = _SERVES[SWAPPED[relation][0]]
    queries = [
        Query(post, matches, own=id, focus=text)
        for id, post in collection.posts.items()
        for text, matches in (wanted[id].items() or [(None, dict[str, float]())])
    ]
    return LabelledArchive(list(collection.posts.values()), queries)


def joined(archives: Iterable[LabelledArchive]) -> LabelledArchive:
    archives = list(archives)
    posts = {post.id: post for archive in archives for post in archive.posts}
    return LabelledArchive(list(posts.values()), [q for one in archives for q in one.queries])


def thinned(archive: LabelledArchive, share: float, rng: random.Random) -> LabelledArchive:
    """With fewer posts, the same queries meet other rivals, and more of them have no match."""
    posts = [post for post in archive.posts if rng.random() < share]
    ids = {None, *(str(post.id) for post in posts)}
    return replace(archive, posts=posts, queries=[q for q in archive.queries if q.own in ids])


def _draw(
    group: dict[str, str], posts: dict[str, Post], stories: list[str], rng: random.Random
) -> Iterator[Query]:
    """Yield a group's queries, and add its posts to `posts`."""

    def posted(text: str, share: float) -> Post:
        if story := _STORY.match(text):
            question = text[story.end(1) :].strip()
            title, body = (question, story[1]) if rng.random() < _TITLED else ("", text)
            return Post(title, body, id=text)
        is_told = stories and rng.random() < share
        return Post(body=f"{rng.choice(stories)} {text}" if is_told else text, id=text)

    same = [text for text, relation in group.items() if relation == EQUIVALENT]
    others = [text for text, relation in group.items() if relation not in _SERVES]
    asked = rng.choice(same)
    aside = rng.choice(others) if others and rng.random() < _TWO_QUESTIONS else None
    left_out = [*(same if rng.random() < _UNMATCHED else [asked]), aside]
    shown = [text for text in group if text not in left_out and rng.random() < _SHOWN]
    told = 0.8 if rng.random() < _WITH_STORIES and not _STORY.match(asked) else 0
    if told and len(left_out) == 2 and rng.random() < 0.5:
        shown.append(asked)  # the very question, after another story
    posts |= {text: posted(text, told) for text in shown}
    wanted = {text: _SERVES.get(relation, 0.0) for text, relation in group.items()}
    if aside is None:
        yield Query(posted(asked, told), wanted)
        return
    post = Post(body="\n".join(rng.sample([asked, aside], 2)))
    yield Query(post, wanted, focus=asked)
    yield Query(post, {aside: 1.0}, focus=aside)
