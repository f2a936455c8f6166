"""`toikake duplicates` beside stock paraphrase mining, and beside MinHash.

python benchmarks/duplicates.py --dev DEV.jsonl --test TEST.jsonl --questions QUESTIONS.txt.gz

Quality: the test pairs' questions are one collection, scored over the labelled pairs; each peer's
threshold is the one with the best F1 on the dev pairs. Speed: each tool, as a process of its own
from start to end, on the questions (one a line).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from toikake.core.records import QUESTIONS
from toikake.corpora.reading import read_fields
from toikake.relations.evaluation.duplicates import THRESHOLDS, found_scores
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import Pair
from toikake.text.normal import plain

STOCK_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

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


def speed(name: str, questions: Path) -> dict[str, float]:
    before, started = os.times(), time.perf_counter()
    command = [sys.executable, __file__, "--questions", str(questions), "--only", name]
    subprocess.run(command, check=True)
    seconds, after = time.perf_counter() - started, os.times()
    used = after.children_user + after.children_system
    return {"seconds": seconds, "cpu_seconds": used - before.children_user - before.children_system}


def report(title: str, values: dict[str, float]) -> None:
    print(title, json.dumps({key: round(value, 3) for key, value in values.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", type=Path, nargs="*", default=[])
    parser.add_argument("--test", type=Path, nargs="*", default=[], help="one for each of --dev")
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--only", choices=TOOLS, help="just run this tool on the questions")
    given = parser.parse_args()
    if given.only:
        TOOLS[given.only](
            [fields["question"] for fields in read_fields(given.questions, QUESTIONS)]
        )
        return
    for dev, test in zip(given.dev, given.test, strict=True):
        for name in TOOLS:
            for threshold, scores in quality(name, read_pairs([dev]), read_pairs([test])).items():
                report(f"{test.name} {name} at {threshold:.2f}", scores)
    if given.questions:
        times = {name: speed(name, given.questions) for name in TOOLS}
        for name, own in times.items():
            ratios = {f"{key}_to_cosine": own[key] / times["cosine"][key] for key in own}
            report(f"{given.questions.name} {name}", own | ratios)


if __name__ == "__main__":
    main()
