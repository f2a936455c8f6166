"""Teaching an index's embedder the archive's own words, with no labels.

A post's title goes with its body, its question with its reply, and a duplicate with its original.
Each pair is set against those of the post's neighbours, as it is they that a search confuses.
"""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from toikake.core.atomic import atomic_path
from toikake.core.errors import InputError
from toikake.core.manifest import ADAPTER_FILE, file_digest
from toikake.core.models import model_backbone
from toikake.core.post import Post
from toikake.core.scores import ranking_scores
from toikake.encoder.embedding import embed
from toikake.encoder.job import AdapterOptions, OnStep, TrainingJob
from toikake.relations.pairs import share_of
from toikake.relations.search.index import Index
from toikake.relations.search.profiles import Embedder, best_first
from toikake.relations.search.rebuilding import embed_again
from toikake.relations.training.embedder import BATCH, Halves, train_embedder
from toikake.text.posts import whole_text

_TOKENS = (48, 112)  # of a pair's two sides; the start of a reply is mostly its gist
_FEWEST = 100  # pairs; of fewer, too few are held out to tell better from worse
_HELD_SHARE, _MOST_HELD = 0.15, 500
_MOST_EPOCHS = 3  # more only learn a small archive by heart
_ADAPTERS = "tuned-*.safetensors"


@dataclass(frozen=True)
class Tuning:
    before: dict[str, float | None]  # how well held-out texts find their other halves
    after: dict[str, float | None]

    @property
    def is_kept(self) -> bool:
        return (self.after["MRR@10"] or 0) > (self.before["MRR@10"] or 0)


def tune_index(index: Index, shown: int, seed: int, on_step: OnStep) -> Tuning:
    """Train on `shown` pairs, and embed the posts anew if held-out pairs do better than now."""
    searcher, rng = index.searcher(), random.Random(seed)
    embedder = searcher.embedder
    texts = list(_text_pairs(list(index)))
    if len(texts) < _FEWEST:
        raise InputError(
            f"{index.folder}: {len(texts)} replies, titled bodies and duplicate links to learn "
            f"from, of {_FEWEST} needed; add more posts"
        )
    # Which are held out does not depend on the seed, so an earlier tuning has not seen them.
    held = sorted((t for t in texts if share_of(t[2]) < _HELD_SHARE), key=lambda t: share_of(t[2]))
    rest = [t for t in texts if share_of(t[2]) >= _HELD_SHARE]
    rest = rng.sample(rest, min(shown, len(rest)))
    held_out, pairs = (
        [_tokenised(embedder, *t) for t in some] for some in (held[:_MOST_HELD], rest)
    )
    vectors = np.array([_vector(pair.asked, embedder) for pair in pairs])
    epochs = min(_MOST_EPOCHS, max(1, round(shown / len(pairs))))

    with tempfile.TemporaryDirectory(prefix="toikake-") as scratch:
        options = AdapterOptions(epochs=epochs, device=searcher.device)
        base = searcher.folder if (searcher.folder / ADAPTER_FILE).exists() else None
        job = TrainingJob(
            "search", Path(scratch), base=base, seed=seed, adapter=options, on_step=on_step
        )
        backbone = model_backbone(searcher.folder)
        train_embedder(job, backbone, lambda rng: _batches(pairs, vectors, rng))
        draft = job.draft / ADAPTER_FILE
        tuned = replace(searcher, tuned=draft).embedder
        tuning = Tuning(_scores(held_out, embedder), _scores(held_out, tuned))
        if tuning.is_kept:
            kept = index.folder / _ADAPTERS.replace("*", file_digest(draft)[:12])
            with atomic_path(kept) as path:
                path.write_bytes(draft.read_bytes())
            embed_again(index.store, replace(searcher, tuned=kept))
            for earlier in set(index.folder.glob(_ADAPTERS)) - {kept}:
                earlier.unlink()
    return tuning


def _text_pairs(posts: Sequence[Post]) -> Iterator[tuple[str, str, str]]:
    by_id = {(post.source.key, str(post.id)): post for post in posts}
    for post in posts:
        own = whole_text(post)
        others = [by_id.get((post.source.key, str(id))) for id in post.duplicate_of]
        halves = [(post.title, post.body), *((own, whole_text(o)) for o in others if o)]
        halves += [(own, reply.text) for reply in best_first(post.replies)[:1]]
        yield from ((a, b, own) for a, b in halves if a.strip() and b.strip() and a != b)


def _tokenised(embedder: Embedder, asked: str, answer: str, post: str) -> Halves:
    return Halves(embedder.ids(asked)[: _TOKENS[0]], embedder.ids(answer)[: _TOKENS[1]], post)


def _vector(ids: list[int], embedder: Embedder) -> np.ndarray:
    return embed(ids, embedder.encoder, embedder.pooling, max(_TOKENS))


def _batches(
    pairs: Sequence[Halves], vectors: np.ndarray, rng: random.Random
) -> list[list[Halves]]:
    """Each is a pair drawn at random, with its nearest among those that are left."""
    left, batches = np.arange(len(pairs)), []
    while len(left) > 1:
        order = left[np.argsort(-vectors[left] @ vectors[rng.choice(left.tolist())])]
        batches.append([pairs[index] for index in order[:BATCH]])
        left = order[BATCH:]
    rng.shuffle(batches)
    return batches


def _scores(pairs: Sequence[Halves], embedder: Embedder) -> dict[str, float | None]:
    asked, answers = (
        np.array([_vector(getattr(pair, half), embedder) for pair in pairs])
        for half in ("asked", "answer")
    )
    cosines = asked @ answers.T
    return ranking_scores(((cosines > cosines.diagonal()[:, None]).sum(axis=1) + 1).tolist())
