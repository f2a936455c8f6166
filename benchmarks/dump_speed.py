"""`toikake segment` beside its peers, as ratios in one run, start-up included. For Linux.

python benchmarks/dump_speed.py $DATA [--only ja en default workers scale site million]
"""

import argparse
import filecmp
import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

PEERS = Path(__file__).with_name("dump_peers.py")
JOIN_ALONE = "import sys, toikake; next(toikake.read(sys.argv[1]))"
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float  # tells whether other work held the run up
    megabytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s CPU), {self.megabytes:.0f} MB"


def measure(*arguments: object, cores: int = 1) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[-cores:]),
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(process.args)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu_seconds, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    rounds: int
    share: float

    def posts(self, lang: str, count: int) -> Path:
        """The first so many posts, from the top again if there are too few."""
        path = self.scratch / f"{lang}-{round(count * self.share)}.jsonl.gz"
        with (
            gzip.open(self.data / f"bench/posts-{lang}.jsonl.gz") as lines,
            gzip.open(path, "wb", 1) as file,
        ):
            file.writelines(islice(cycle(lines), round(count * self.share)))
        return path

    def segment(self, posts: Path, *options: str, workers: int = 1) -> Cost:
        output = self.scratch / f"{workers}.jsonl"
        command = ["-m", "toikake", "segment", posts, "-o", output, "--workers", workers]
        return measure(*command, *options, cores=workers)

    def compare(self, title: str, ours, theirs) -> tuple[Cost, Cost]:
        """Run both in turn, and keep each one's best."""
        a, b = map(min, zip(*((ours(), theirs()) for _ in range(self.rounds)), strict=True))
        ratios = f"{b.seconds / a.seconds:.2f}x ({b.cpu_seconds / a.cpu_seconds:.2f}x by CPU)"
        print(f"{title}: {ratios}\n    {a} against {b}", flush=True)
        return a, b

    def against(self, peer: str, posts: Path, *options: str) -> None:
        self.compare(
            f"segment {' '.join(options)} {posts.name}, speed over {peer}",
            lambda: self.segment(posts, *options),
            lambda: measure(PEERS, peer, posts, self.scratch / "peer.jsonl"),
        )


def japanese(bench: Bench) -> None:
    bench.against("pysbd", bench.posts("ja", 20_000), "--fast")


def english(bench: Bench) -> None:
    bench.against("spacy", bench.posts("en", 2_500), "--fast")


def default(bench: Bench) -> None:
    bench.segment(bench.posts("ja", 20))  # the download and the conversion happen once
    bench.against("transformers", bench.posts("ja", 1_000))


def workers(bench: Bench) -> None:
    posts = bench.posts("ja", 20_000)
    bench.compare(
        f"two workers on {posts.name}, speed over one",
        lambda: bench.segment(posts, "--fast", workers=2),
        lambda: bench.segment(posts, "--fast"),
    )
    same = filecmp.cmp(bench.scratch / "1.jsonl", bench.scratch / "2.jsonl", shallow=False)
    print(f"    same bytes: {same}")


def scale(bench: Bench) -> None:
    few, many = bench.posts("ja", 10_000), bench.posts("ja", 100_000)
    a, b = bench.compare(
        f"{many.name}, time over {few.name}",
        lambda: bench.segment(few, "--fast"),
        lambda: bench.segment(many, "--fast"),
    )
    print(f"    peak memory: {b.megabytes / a.megabytes:.2f}x")


def site(bench: Bench) -> None:
    """A Stack Exchange dump, made larger by repeating a small site under new ids."""
    dump = (bench.data / "dumps/stackexchange-quantum/Posts.xml").read_text("utf-8")
    rows = "\n".join(re.findall("<row .*", dump))
    path, copies = bench.scratch / "Posts.xml", 10
    with path.open("w", encoding="utf-8") as file:
        for copy in range(1, copies + 1):
            print(re.sub(r'(?<=Id=")(?<!TypeId=")', f"{copy}0000", rows), file=file)
    questions = copies * rows.count('PostTypeId="1"')
    print(f"Posts.xml of {questions:,} questions: {bench.segment(path, '--fast')}")
    print(f"    of which joining its replies: {measure('-c', JOIN_ALONE, path)}")


def million(bench: Bench) -> None:
    posts = bench.posts("ja", 1_000_000)
    print(f"{posts.name}, one worker: {bench.segment(posts, '--fast')}")


PARTS = {
    "ja": japanese,
    "en": english,
    "default": default,
    "workers": workers,
    "scale": scale,
    "site": site,
    "million": million,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds bench/ and dumps/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS)[:-1])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--share", type=float, default=1, help="of the posts, for a quick look")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in given.only:
            PARTS[part](Bench(given.data, Path(scratch), given.rounds, given.share))
