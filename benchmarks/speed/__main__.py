"""python -m benchmarks.speed $DATA [--only PART...] [--share 0.1] [--released FOLDER]

Each row's runs are processes of their own, one after the other on the same cores.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import features, ratios, scale, serving
from benchmarks.speed.bench import Bench

PARTS = {
    "features": features.matrix,
    "duplicates": ratios.duplicates,
    "encode": ratios.encode,
    "fast": ratios.fast,
    "reader": ratios.reader,
    "released": ratios.released,
    "workers": scale.workers,
    "join": scale.join,
    "ray": scale.ray,
    "duplicates-growth": partial(scale.growth, "duplicates"),
    "faq-growth": partial(scale.growth, "faq"),
    "million": scale.million,
    "serve": serving.serve,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--share", type=float, default=1, help="of each input, for a quick look")
parser.add_argument("--released", type=Path, help="a checkout of an earlier release")
given = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    bench = Bench(given.data.resolve(), Path(scratch), given.share, given.released)
    bench.warm_up()
    for part in given.only:
        PARTS[part](bench)
