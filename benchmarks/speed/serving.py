"""Searches over HTTP on the loopback address, each with a new question, and the server's memory."""

import statistics
import subprocess
import time
from pathlib import Path

import httpx

from benchmarks.speed.bench import Bench, row, start

_POSTS, _REQUESTS, _PARTS = 20_000, 10_000, 5


def serve(bench: Bench) -> None:
    index = bench.scratch / "served"
    bench.command("index", "add", index, bench.questions(_POSTS), output=False)
    asked = (text for text in bench.sentences() if text.endswith(("?", "？")))
    size = round(_REQUESTS * bench.share / _PARTS)
    with start("-m", "toikake", "serve", index, "--port", 0, stderr=subprocess.PIPE) as server:
        try:
            address = next(line for line in server.stderr if "serving" in line).split()[-1]
            client = httpx.Client(base_url=address, trust_env=False)
            for part in range(1, _PARTS + 1):
                median = statistics.median(_seconds(client, next(asked)) for _ in range(size))
                status = Path(f"/proc/{server.pid}/status").read_text()
                megabytes = int(status.split("VmRSS:")[1].split()[0]) // 1024
                row(f"To request {part * size:,}", f"{1000 * median:.0f} ms", f"{megabytes:,} MB")
        finally:
            server.terminate()


def _seconds(client: httpx.Client, question: str) -> float:
    started = time.perf_counter()
    client.post("/search", json={"question": question}).raise_for_status()
    return time.perf_counter() - started
