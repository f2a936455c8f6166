"""The time of a search over HTTP, beside the same in this process, and the server's memory.

python benchmarks/serve.py INDEX QUESTIONS [--requests 10000]

Each request has another question, as long as the file lasts. Memory is read from Linux's /proc.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import httpx

from toikake import Index
from toikake.cli.printing import print_scores
from toikake.core.records import QUESTIONS
from toikake.corpora.reading import read_fields

PARTS, DIRECT = 4, 100


def median_milliseconds(search: Callable[[str], object], questions: list[str]) -> float:
    times = []
    for question in questions:
        start = time.perf_counter()
        search(question)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("questions")
    parser.add_argument("--requests", type=int, default=10_000)
    arguments = parser.parse_args()
    texts = [fields["question"] for fields in read_fields(arguments.questions, QUESTIONS)]
    questions, size, table = cycle(texts), arguments.requests // PARTS, {}
    command = [sys.executable, "-m", "toikake", "serve", arguments.index, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "serving" in line).split()[-1]
            client = httpx.Client(base_url=address, trust_env=False)

            def search(question: str) -> None:
                client.post("/search", json={"question": question}).raise_for_status()

            for part in range(1, PARTS + 1):
                median = median_milliseconds(search, list(islice(questions, size)))
                table[f"to request {part * size:,}"] = {"ms": median, "MB": megabytes(server.pid)}
        finally:
            server.terminate()
    with Index(arguments.index, threads=1) as index:
        table["in process"] = {"ms": median_milliseconds(index.search, texts[:DIRECT])}
    print_scores(table)


if __name__ == "__main__":
    main()
