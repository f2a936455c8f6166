"""Training a `search` model: the embedder, then a candidate's promise, then its relevance."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from toikake.core.manifest import Manifest, read_manifest
from toikake.core.models import find_model
from toikake.core.post import Post, as_post
from toikake.core.records import AS_WRITTEN, Fields
from toikake.corpora.reading import read_fields
from toikake.encoder.hub import DEFAULT_BACKBONE
from toikake.encoder.int8 import Array
from toikake.encoder.job import TrainingJob, data_name
from toikake.relations import collection_files
from toikake.relations.defaults import MATCHES
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import Pair, share_of
from toikake.relations.query_files import LabelledArchive, read_archives
from toikake.relations.search import model
from toikake.relations.search.matches import shortlist
from toikake.relations.search.model import (
    COLLECTION,
    EQUIVALENCE,
    PROMISE,
    RELEVANCE,
    SEARCH,
    RelevanceModel,
)
from toikake.relations.search.profiles import POST, Profile
from toikake.relations.search.ranking import Candidate
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.signals import DIRECTIONS, SIGNALS
from toikake.relations.training.archives import (
    archive_of_collection,
    archives_of_pairs,
    joined,
    thinned,
)
from toikake.relations.training.candidates import Searched, describe_background, search_archive
from toikake.relations.training.embedder import rewording_batches, train_embedder
from toikake.relations.training.monotone import RankedList, fit_monotone
from toikake.text.language import detect_language

# What a query of each kind weighs, for each use and network. Those made of pairs meet far more
# lookalikes than users do, but they alone tell an equivalent question from a wider or a narrower.
_IN_A_COLLECTION = {"whole": 0.3, "pairs": 1.0, "strewn": 1.0, "collection": 2.0, "few": 0.5}
_WEIGHTS = {
    SEARCH: {
        PROMISE: {"whole": 1.0, "thinned": 0.7, "pairs": 0.2},
        RELEVANCE: {"whole": 1.0, "thinned": 0.3, "pairs": 0.25},
    },
    COLLECTION: dict.fromkeys([PROMISE, RELEVANCE, EQUIVALENCE], _IN_A_COLLECTION),
}
_THINNINGS = (0.1, 0.3, 0.6)  # the share of posts that is kept
_FEW = (2, 3, 5, 8, 15, 40) * 5  # posts; in so few, even a stranger is the nearest
_DRAWS = 2  # of archives from each file of pairs
_BACKGROUND_POSTS = 15_000
# Candidates under this promise teach the second step little, so they are not judged.
_UNPROMISING = {SEARCH: 0.025, COLLECTION: 0.04}


def train_search(
    job: TrainingJob, rewordings: Sequence[Path], models: tuple[Path, ...]
) -> Manifest:
    """`rewordings` are labelled pairs for the embedder, which should not be among `job.files`."""
    job.begin()
    backbone = job.choose_backbone(DEFAULT_BACKBONE)
    if rewordings:
        pairs = read_pairs(rewordings)
        train_embedder(job, backbone, partial(rewording_batches, pairs, backbone))
    data = map(data_name, [*rewordings, *job.files])
    manifest = job.describe({}, {"signals": SIGNALS}, backbone, data)
    searcher = Searcher((job.draft, *models), job.adapter.device, threads=1)
    learn_relevance(job, searcher, cache(searcher.profile))
    return job.finish(manifest, {})


def learn_relevance(
    job: TrainingJob, searcher: Searcher, profile: Callable[[Post | str], Profile]
) -> None:
    rng = random.Random(job.seed)
    known = {f["id"]: f for path in job.texts for f in read_fields(path, AS_WRITTEN) if "id" in f}
    posts = [as_post(fields) for fields in known.values() if "body" in fields]
    archives = list(_archives(job.files, known, searcher, rng))
    archived = [
        post
        for archive, kind in archives
        if kind in _WEIGHTS[SEARCH][PROMISE]
        for post in archive.posts
    ]
    at_large = rng.sample(posts, min(_BACKGROUND_POSTS, len(posts))) or archived
    background = describe_background(at_large, (profile(post).vectors[POST] for post in archived))
    scorer = RelevanceModel({"centre": background.centre}, background)
    for use in _WEIGHTS:
        scorer = _with_use(replace(scorer, use=use), archives, searcher, profile, job)

    save_file(dict(scorer.weights), job.draft / model.RELEVANCE_FILE)
    shares = json.dumps(background.shares, ensure_ascii=False, separators=(",", ":"))
    (job.draft / model.TERMS_FILE).write_text(shares, encoding="utf-8")


def _with_use(
    scorer: RelevanceModel,
    archives: Sequence[tuple[LabelledArchive, str]],
    searcher: Searcher,
    profile: Callable[[Post | str], Profile],
    job: TrainingJob,
) -> RelevanceModel:
    """With the networks of its `use`."""
    searches = [
        (searched, kind)
        for archive, kind in archives
        if kind in _WEIGHTS[scorer.use][PROMISE]
        for searched in search_archive(archive, profile, scorer.background, scorer.use)
        if searched.candidates
    ]
    lists = [_ranked(s, k, s.candidates, [c.signals for c in s.candidates]) for s, k in searches]
    scorer, lists = with_network(scorer, PROMISE, lists, job.seed), []
    for done, (searched, kind) in enumerate(searches):
        job.on_step(done + 1, len(searches), 0)
        best = shortlist(searched.candidates, scorer, MATCHES)
        promises = scorer.promise(best)
        count = sum(promise >= _UNPROMISING[scorer.use] for promise in promises)
        if best := best[: max(count, scorer.use == SEARCH)]:  # a search judges however weak a best
            verdicts = (searcher.verdicts(*one)[0] for one in zip(best, promises, strict=False))
            rows = list(map(scorer.judged_row, best, verdicts))
            lists.append(_ranked(searched, kind, best, rows))
    return with_judging(scorer, lists, job.seed)


def with_judging(scorer: RelevanceModel, lists: list[RankedList], seed: int) -> RelevanceModel:
    scorer = with_network(scorer, RELEVANCE, lists, seed)
    if scorer.use == SEARCH:
        return scorer
    strict = [
        replace(one, rows=scorer.extended(RELEVANCE, one.rows), labels=np.floor(one.labels))
        for one in lists
    ]
    return with_network(scorer, EQUIVALENCE, strict, seed)


def with_network(
    scorer: RelevanceModel, network: str, lists: list[RankedList], seed: int
) -> RelevanceModel:
    directions = [*DIRECTIONS, *[1] * (lists[0].rows.shape[1] - len(DIRECTIONS))]
    tensors = fit_monotone(lists, _WEIGHTS[scorer.use][network], directions, seed)
    named = {
        f"{scorer.use}{network}.{n}": np.array(tensor, np.float32, order="C")
        for n, tensor in enumerate(tensors)
    }
    return replace(scorer, weights={**scorer.weights, **named})


def _archives(
    paths: Sequence[Path], known: dict[str, Fields], searcher: Searcher, rng: random.Random
) -> Iterator[tuple[LabelledArchive, str]]:
    """Each with its kind."""
    all_pairs: list[Pair] = []
    collections: list[LabelledArchive] = []
    for path in paths:
        first = next(read_fields(path, AS_WRITTEN), {})
        if "archive" in first:
            for archive in read_archives(path, known):
                yield archive, "whole"
                yield thinned(archive, rng.choice(_THINNINGS), rng), "thinned"
        elif collection_files.KEY in first:
            labelled = collection_files.read_collections(path, known).values()
            collections += map(archive_of_collection, labelled)
        else:
            all_pairs += (pairs := _unseen_pairs(path, searcher))
            for _ in range(_DRAWS):
                yield from ((archive, "pairs") for archive in archives_of_pairs(pairs, rng))
    for number, archive in enumerate(collections):
        # Real duplicates are too rare to learn from, so every other collection is given more.
        lang = detect_language(archive.posts[0].title, archive.posts[0].body)
        pairs = [
            pair for pair in all_pairs if number % 2 and detect_language(pair.reference) == lang
        ]
        yield joined([archive, *archives_of_pairs(pairs, rng)]), "strewn" if pairs else "collection"
        for size in _FEW:
            yield thinned(archive, size / len(archive.posts), rng), "few"


def _unseen_pairs(path: Path, searcher: Searcher) -> list[Pair]:
    """The cross-encoder is too sure of those that it has seen."""
    relations = read_manifest(find_model("relations", searcher.models))
    share = relations.settings["held_share"] if data_name(path) in relations.data else 1
    return [pair for pair in read_pairs([path]) if share_of(pair.group) < share]


def _ranked(
    searched: Searched, kind: str, candidates: Sequence[Candidate], rows: Sequence[Array]
) -> RankedList:
    keys, posts = np.unique([candidate.post.key for candidate in candidates], return_inverse=True)
    labels = np.array([searched.labels.get(key, 0) for key in keys.tolist()], np.float32)
    return RankedList(np.array(rows), posts, labels, kind)
