"""The two steps of `duplicates` and `faq` whose memory grows with the questions, each on its own.

There are not a million real questions, and embedding them would take hours. So each is two real
ones run together, with a vector that lies between theirs. All models are loaded, as in a run.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import toikake
from toikake.api.digest.likeness import alike_groups
from toikake.encoder.embedding import unit_rows
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.store import scratch_store
from toikake.relations.search.vectors import refresh_graph

_EMBEDDED = 3_000  # real questions
_OWN_SHARE = 0.8  # of a vector, from its first question

step, count, path = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
texts = [json.loads(line)["body"] for line in path.read_bytes().splitlines()[:_EMBEDDED]]
toikake.faq([{"body": text, "replies": [text]} for text in texts[:200]])
searcher = Searcher(threads=1)
real = np.array([searcher.embedder(text) for text in texts])
pairs = np.random.default_rng(0).integers(len(texts), size=(2 * count, 2))


def between(some):
    return unit_rows(_OWN_SHARE * real[some[..., 0]] + (1 - _OWN_SHARE) * real[some[..., 1]])


rows = np.empty((count, real.shape[1]), np.float16)  # `faq` holds these throughout
for start in range(0, count, 1_000):
    rows[start : start + 1_000] = between(pairs[:count][start : start + 1_000])
if step == "crowds":
    alike_groups(rows, (texts[first] + texts[second] for first, second in pairs[:count]))
else:
    # Each post asks two questions, and has a third vector of its whole text.
    profile = searcher.profile(texts[0])
    with scratch_store() as store:
        with store.transaction(write=True):
            for post, own in enumerate(pairs.reshape(-1, 4, 2)):
                store.insert(str(post), "", "", replace(profile, vectors=between(own[:3])))
        refresh_graph(store)
