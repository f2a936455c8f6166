"""The share of model-written posts of each kind that the segmenter gets wholly right.

In the files, `=== KIND LANGUAGE` opens a post. Each «text» must lie in the core of a segment of
its own, no ‹text› may lie in any segment, and a post with no «text» must have no segment.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

import toikake


@dataclass(frozen=True)
class Case:
    kind: str
    lang: str
    post: dict[str, str]
    asks: list[str]
    ignores: list[str]


def read_cases(path: Path) -> Iterator[Case]:
    for case in re.split("^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        heading, marked = case.split("\n", 1)
        title, body = "", re.sub("[«»‹›]", "", marked)
        if body.startswith("Title: "):
            title, body = body.removeprefix("Title: ").split("\n", 1)
        kind, lang = heading.split()
        asks, ignores = re.findall("«([^»]+)»", marked), re.findall("‹([^›]+)›", marked)
        yield Case(kind, lang, {"title": title, "body": body}, asks, ignores)


def faults(case: Case, fast: bool) -> list[str]:
    result = toikake.segment(case.post, fast=fast)
    found = [] if result.lang == case.lang else [f"read as {result.lang}"]
    cores = [segment.core_text for segment in result.segments]
    for asked in case.asks:
        if core := next((core for core in cores if asked in core), None):
            cores.remove(core)
        else:
            found.append(f"missed {asked!r}")
    for segment in result.segments:
        if not case.asks or any(ignored in segment.text for ignored in case.ignores):
            found.append(f"took {segment.text!r}")
    return found


def main(path: Path, fast: bool = False, show_faults: bool = False) -> None:
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for case in read_cases(path):
        found = faults(case, fast)
        total.update([case.kind, "all"])
        right.update([] if found else [case.kind, "all"])
        if found and show_faults:
            print(f"{case.kind}, {case.post['body'][:20]!r}: {'; '.join(found)}")
    print(", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in sorted(total)))


if __name__ == "__main__":
    typer.run(main)
