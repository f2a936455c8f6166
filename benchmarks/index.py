"""Candidate recall against exact search, and how the time of a search grows with the index.

python benchmarks/index.py FILE...

The files hold pairs, whose distinct questions are indexed as they are, without segmenting.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from toikake.core.models import model_backbone, shipped_model
from toikake.core.post import Post
from toikake.encoder.runtime import load_transformer
from toikake.relations.comparer import embed
from toikake.relations.defaults import NEIGHBOURS
from toikake.relations.graph import Finder, refresh_graph
from toikake.relations.index import Index
from toikake.relations.neighbours import nearest
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import plain
from toikake.relations.questions import PostQuestions, Question
from toikake.relations.store import Store, name_and_identity

QUERIES = 100


def build(folder: Path, texts: list[str], vectors: np.ndarray) -> None:
    posts = (
        (Post(body=text, id=n), PostQuestions(n, (Question(0, 0, text, text),), (vector,), 0))
        for n, (text, vector) in enumerate(zip(texts, vectors, strict=True))
    )
    with closing(Store(folder, create=True)) as store:
        store.add(posts, *name_and_identity(shipped_model("relations")))
        refresh_graph(store)


def recall(found: list[list[int]], cosines: np.ndarray) -> float:
    exact = np.argpartition(-cosines, NEIGHBOURS)[:, :NEIGHBOURS].tolist()
    hits = sum(len({*some} & {*best}) for some, best in zip(found, exact, strict=True))
    return hits / (NEIGHBOURS * len(found))


def index_recall(folder: Path, vectors: np.ndarray, queries: np.ndarray) -> float:
    with closing(Store(folder)) as store, store.transaction():
        finder = Finder(store)
        found = [[key - 1 for key, _, _ in finder.nearest(q, NEIGHBOURS)] for q in queries]
    return recall(found, queries @ vectors.T)


def duplicates_recall(vectors: np.ndarray) -> float:
    cosines = vectors[:1000] @ vectors.T
    np.fill_diagonal(cosines, -1)
    return recall(list(nearest(vectors, NEIGHBOURS))[:1000], cosines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    given = parser.parse_args()
    pairs = read_pairs(given.files)
    texts = list({plain(t): t for pair in pairs for t in (pair.reference, pair.input)}.values())
    texts = random.Random(0).sample(texts, QUERIES + given.sizes[1])
    encoder = load_transformer(None, model_backbone(shipped_model("relations")), threads=1)
    vectors = np.array([embed(text, encoder) for text in texts])
    held, vectors = vectors[:QUERIES], vectors[QUERIES:]
    print(f"recall among 20,000, as in `duplicates`: {duplicates_recall(vectors[:20_000]):.3f}")

    with tempfile.TemporaryDirectory() as scratch:
        indexes = {size: Index(Path(scratch, str(size)), threads=1) for size in given.sizes}
        for size, index in indexes.items():
            build(index.folder, texts[QUERIES:][:size], vectors[:size])
            print(f"recall among {size:,}: {index_recall(index.folder, vectors[:size], held):.3f}")
            index.search("How do I load the models?")
        seconds: dict[int, list[float]] = {size: [] for size in indexes}
        for query in texts[:QUERIES]:
            for size, index in indexes.items():  # in turns, so that other load weighs on both
                started = time.process_time()
                index.search(query)
                seconds[size].append(time.process_time() - started)
    small, large = (statistics.mean(seconds[size]) for size in given.sizes)
    print(f"a search: {small * 1000:.0f} ms and {large * 1000:.0f} ms, ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
