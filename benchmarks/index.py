"""The time of one search, beside sentence-transformers' semantic search of the same posts.

python benchmarks/index.py QUESTIONS.txt.gz

The file has a question on each line. The last hundred are the queries, and the others are indexed
as they are, without segmenting. The stock tool is given vectors that are already in memory.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from toikake import Index, Post
from toikake.core.records import QUESTIONS
from toikake.corpora.reading import read_fields
from toikake.encoder.hub import DEFAULT_BACKBONE
from toikake.relations.search.profiles import POST
from toikake.relations.search.vectors import VectorFinder

QUERIES, NEAREST = 100, 20


def stock_search(vectors: np.ndarray) -> Callable[[str], object]:
    import torch
    from sentence_transformers import SentenceTransformer, util

    torch.set_num_threads(1)
    model, corpus = SentenceTransformer(DEFAULT_BACKBONE, device="cpu"), torch.from_numpy(vectors)
    return lambda query: util.semantic_search(model.encode(query), corpus, top_k=5)


def graph_recall(index: Index, vectors: np.ndarray, queries: list[np.ndarray]) -> float:
    """The share of the graph's nearest that are as near as those of an exact search."""
    with index.store.transaction():
        finder = VectorFinder(index.store)
        return statistics.mean(
            float(vectors[key - 1] @ query >= np.sort(vectors @ query)[-NEAREST] - 1e-3)
            for query in queries[:20]
            for _, key in finder.nearest(query, NEAREST)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    texts = [f["question"] for f in read_fields(parser.parse_args().questions, QUESTIONS)]
    texts, queries = texts[:-QUERIES], texts[-QUERIES:]
    with tempfile.TemporaryDirectory() as scratch, Index(scratch, threads=1) as index:
        searcher = index.searcher(create=True)
        posts = [(Post(body=text, id=n), searcher.profile(text)) for n, text in enumerate(texts)]
        index.put(posts, searcher)
        index.refresh()
        vectors = np.array([profile.vectors[POST] for _, profile in posts])
        recall = graph_recall(index, vectors, list(map(searcher.embedder, queries)))
        print(f"{len(texts):,} posts; the graph's recall: {recall:.3f}")
        tools = {"toikake": index.search, "stock": stock_search(vectors)}
        seconds: dict[str, list[float]] = {name: [] for name in tools}
        for query in [texts[0], *queries]:
            for name, search in tools.items():  # in turns, so that other load weighs on both
                started = time.process_time()
                search(query)
                seconds[name].append(time.process_time() - started)
    ours, stock = (statistics.median(own[1:]) * 1000 for own in seconds.values())
    print(f"median CPU time: {ours:.0f} ms, stock {stock:.0f} ms, ratio {stock / ours:.2f}")


if __name__ == "__main__":
    main()
