"""`toikake duplicates` beside stock paraphrase mining, and beside MinHash.

python benchmarks/duplicates.py --dev DEV.jsonl --test TEST.jsonl
python benchmarks/duplicates.py --collections labels/collections.dev.jsonl --texts POSTS.jsonl

The test pairs' questions are one collection, scored over the labelled pairs; each peer's threshold
is the one with the best F1 on the dev pairs. In a collection of real posts, every pair counts.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from toikake.core.records import AS_WRITTEN
from toikake.corpora.reading import read_fields
from toikake.relations.collection_files import LabelledCollection, read_collections
from toikake.relations.defaults import THRESHOLD
from toikake.relations.evaluation.duplicates import THRESHOLDS, found_scores
from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import Pair
from toikake.text.normal import plain

STOCK_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CLOSEST = 30

Scored = list[tuple[float, int, int]]


def cosine(texts: Sequence[str]) -> Scored:
    """Stock paraphrase mining, with its defaults."""
    from sentence_transformers import SentenceTransformer, util

    mined = util.paraphrase_mining(SentenceTransformer(STOCK_MODEL, device="cpu"), list(texts))
    return [(score, a, b) for score, a, b in mined]


def minhash(texts: Sequence[str]) -> Scored:
    """Locality-sensitive hashing of character trigrams."""
    from datasketch import MinHash, MinHashLSH

    keys = map(plain, texts)
    hashes = MinHash.bulk([key[i : i + 3].encode() for i in range(len(key))] for key in keys)
    index, scored = MinHashLSH(threshold=0.3), []
    for later, own in enumerate(hashes):
        scored += [(own.jaccard(hashes[earlier]), earlier, later) for earlier in index.query(own)]
        index.insert(later, own)
    return scored


def toikake(texts: Sequence[str]) -> Scored:
    """The command with its defaults, but for a lower threshold, which costs no time."""
    posts = "".join(json.dumps({"id": n, "body": text}) + "\n" for n, text in enumerate(texts))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        path.write_text(posts)
        command = [sys.executable, "-m", "toikake", "duplicates", str(path)]
        command += ["--threshold", str(min(THRESHOLDS))]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [(pair["score"], pair["a"]["id"], pair["b"]["id"]) for pair in map(json.loads, lines)]


TOOLS: dict[str, Callable[[Sequence[str]], Scored]] = {
    tool.__name__: tool for tool in (toikake, cosine, minhash)
}


def quality(name: str, dev: list[Pair], test: list[Pair]) -> dict[float, dict[str, float]]:
    def scorer(pairs: list[Pair]) -> Callable[[float], dict[str, float]]:
        texts = {plain(text): text for pair in pairs for text in (pair.reference, pair.input)}
        keys, scored = list(texts), TOOLS[name](list(texts.values()))
        return lambda cut: found_scores(
            pairs, [(keys[a], keys[b]) for s, a, b in scored if s >= cut]
        )

    if name == "toikake":
        return dict(zip(THRESHOLDS, map(scorer(test), THRESHOLDS), strict=True))
    on_dev = scorer(dev)

    def f1(threshold: float) -> float:
        scores = on_dev(threshold)
        return (
            scores["precision"] * scores["recall"] / (scores["precision"] + scores["recall"] or 1)
        )

    threshold = max(np.arange(0.2, 1, 0.02).tolist(), key=f1)
    return {threshold: scorer(test)(threshold)}


def in_the_wild(name: str, collection: LabelledCollection) -> dict[str, float]:
    """Of the pairs of posts that are reported, or for the cosine of its _CLOSEST."""
    ids = list(collection.posts)
    scored = sorted(TOOLS[name]([post.body for post in collection.posts.values()]), reverse=True)
    kept = (
        [one for one in scored if one[0] >= THRESHOLD] if name == "toikake" else scored[:_CLOSEST]
    )
    reported = {frozenset([ids[a], ids[b]]) for _, a, b in kept}

    def labelled(relations: Sequence[str]) -> set[frozenset[str]]:
        return {frozenset([a.id, b.id]) for a, b, own in collection.pairs if own in relations}

    return {
        "reported": len(reported),
        "equivalent": len(reported & labelled([EQUIVALENT])),
        "entailing": len(reported & labelled(ENTAILING)),
        "not labelled": len(reported - labelled(RELATIONS)),
        "known equivalents": len(labelled([EQUIVALENT])),
    }


def report(title: str, values: dict[str, float]) -> None:
    print(title, json.dumps({key: round(value, 3) for key, value in values.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", type=Path, nargs="*", default=[])
    parser.add_argument("--test", type=Path, nargs="*", default=[], help="one for each of --dev")
    parser.add_argument("--collections", type=Path)
    parser.add_argument("--texts", type=Path, nargs="*", default=[], help="the collections' posts")
    given = parser.parse_args()
    for dev, test in zip(given.dev, given.test, strict=True):
        for name in TOOLS:
            for threshold, scores in quality(name, read_pairs([dev]), read_pairs([test])).items():
                report(f"{test.name} {name} at {threshold:.2f}", scores)
    if given.collections:
        known = {post["id"]: post for path in given.texts for post in read_fields(path, AS_WRITTEN)}
        for title, collection in read_collections(given.collections, known).items():
            for name in ("toikake", "cosine"):
                report(f"{title} {name}", in_the_wild(name, collection))


if __name__ == "__main__":
    main()
