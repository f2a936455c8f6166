"""Each feature on one core: one record from a cold start, one when warm, and many."""

import json
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

from benchmarks.speed.bench import Bench, Cost, measure, row

# The command, what it reads, and how many short posts make a large input.
FEATURES = {
    "segment": ("segment", "posts", 600),
    "fast": ("segment --fast", "posts", 10_000),
    "classify": ("classify", "questions", 1_500),
    "relate": ("relate", "pairs", 400),
    "duplicates": ("duplicates", "posts", 300),
    "add": ("index add INDEX", "posts", 300),
    "search": ("index search INDEX", "questions", 150),
    "answer": ("answer", "posts", 150),
    "faq": ("faq --top 10", "posts", 200),
    "pairs": ("export pairs", "posts", 100),
}
_LONGER = {"ja": 1, "long": 5}  # so many times fewer posts


def matrix(bench: Bench) -> None:
    row("Feature", "Posts", "Cold, s", "Warm, ms", "Command, /s", "Python, /s", "spaCy, /s")
    for kind, longer in _LONGER.items():
        for name, (command, reads, size) in FEATURES.items():
            sizes = 1, size // (longer if reads == "posts" else 1)
            one, many = (bench.write(reads, _records(bench, kind, reads), n) for n in sizes)
            cold, large = (_run(bench, command, path, kind) for path in (one, many))
            index = bench.scratch / f"{kind}-api"
            warm, rate = _call(name, many, index)
            in_spacy = (
                f"{_call(f'spacy-{name}', many, index)[1]:,.0f}" if "segment" in command else ""
            )
            cells = f"{cold.seconds:.1f}", f"{warm:.1f}" if warm else "", _rate(many, cold, large)
            row(f"`{command.removesuffix(' INDEX')}`", kind, *cells, f"{rate:,.0f}", in_spacy)
        _report(bench, kind, 10_000 // longer)


def _records(bench: Bench, kind: str, reads: str) -> Iterator[dict]:
    posts = bench.read(kind)
    if reads == "posts":
        return posts
    # Numbered, so that no cache knows one from an earlier round.
    asked = (f"{n} {post['title'] or post['body'][:40]}" for n, post in zip(count(), posts))
    if reads == "questions":
        return ({"question": text} for text in asked)
    return ({"reference": a, "input": b} for a, b in pairwise(asked))


def _run(bench: Bench, command: str, path: Path, kind: str) -> Cost:
    words = [bench.scratch / kind if word == "INDEX" else word for word in command.split()]
    return bench.command(*words, path, output="add" not in words)


def _call(name: str, path: Path, index: Path) -> list[float]:
    return json.loads(measure("-m", "benchmarks.speed.calls", name, path, index).output)


def _rate(path: Path, cold: Cost, large: Cost) -> str:
    """Once started."""
    records = len(path.read_bytes().splitlines())
    return f"{records / max(large.seconds - cold.seconds, 0.01):,.0f}"


def _report(bench: Bench, kind: str, size: int) -> None:
    results, costs = bench.scratch / "results.jsonl", []
    for posts in (1, size):
        bench.command("segment", "--fast", bench.posts(kind, posts))
        costs.append(bench.command("report", results, "-o", bench.scratch / "a.html", output=False))
    row("`report`", kind, f"{costs[0].seconds:.1f}", "", _rate(results, *costs), "", "")
