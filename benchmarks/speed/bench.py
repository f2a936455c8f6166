"""The inputs, which nothing was tuned to, and timing a process on them."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

import toikake
from toikake.core.records import QUESTIONS
from toikake.corpora.reading import read_fields

CORES = sorted(os.sched_getaffinity(0))
ROOT = Path(__file__).parents[2]
POSTS = {
    "ja": "bench/posts-ja.jsonl.gz",  # short, with a reply each
    "en": "bench/posts-en.jsonl.gz",
    "long": "dumps/stackexchange-quantum",  # English, with code, formulas and several replies
}

_SENTENCE = re.compile(r"[^。？?\n]{18,80}[。？?]")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # tells whether other work held the run up
    megabytes: float  # the peak of the largest process
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} of CPU), {self.megabytes:,.0f} MB"


def start(*arguments: object, cores: int = 1, **options) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**options.pop("env", os.environ), "OMP_NUM_THREADS": str(cores)},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[-cores:]),
        text=True,
        **{"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **options},
    )


def measure(*arguments: object, **options) -> Cost:
    started = time.perf_counter()
    process = start(*arguments, **options)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(process.args)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu_seconds, usage.ru_maxrss / 1024, output)


def row(*cells: object) -> None:
    print("", *cells, "", sep=" | ", flush=True)


def ratio(title: str, ours: Cost, theirs: Cost) -> None:
    row(title, ours, theirs, f"{theirs.seconds / ours.seconds:.2f}×")


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    share: float
    released: Path | None

    def warm_up(self) -> None:
        """Models are fetched and converted once."""
        self.command("export", "pairs", self.posts("ja", 20))

    def command(self, *arguments: object, output: bool = True, **options) -> Cost:
        written = ["-o", self.scratch / "results.jsonl"] if output else []
        return measure("-m", "toikake", *arguments, *written, **options)

    def write(self, name: str, records: Iterable[dict], count: int) -> Path:
        path = self.scratch / f"{name}-{count}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for number, record in enumerate(islice(records, max(1, round(count * self.share)))):
                print(json.dumps(record | {"id": number}, ensure_ascii=False), file=file)
        return path

    def read(self, kind: str) -> Iterator[dict]:
        """From the top again if there are too few."""
        return cycle(toikake.read(self.data / POSTS[kind]))

    def posts(self, kind: str, count: int) -> Path:
        return self.write(kind, self.read(kind), count)

    def questions(self, count: int) -> Path:
        """Short Japanese questions."""
        texts = (
            f["question"] for f in read_fields(self.data / "bench/questions-ja.txt.gz", QUESTIONS)
        )
        return self.write("questions", ({"body": text} for text in texts), count)

    def sentences(self) -> list[str]:
        """Distinct ones, of about a question's length: there are not 200,000 questions."""
        files = self.data / POSTS["ja"], self.data / "unlabelled/posts-ja.jsonl.gz"
        posts = chain.from_iterable(map(toikake.read, files))
        texts = (t for p in posts for t in (p["body"], *(reply["text"] for reply in p["replies"])))
        return list(dict.fromkeys(chain.from_iterable(map(_SENTENCE.findall, texts))))
