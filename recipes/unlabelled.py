"""Write the first posts of a pool that no file of segments labels, for teachers to read."""

import json
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

import toikake
from recipes.splits import write_bytes


def select(
    pool: Path, most: int, labels: list[Path], output: Annotated[Path, typer.Option("-o")]
) -> None:
    records = [json.loads(line) for path in labels for line in path.read_bytes().splitlines()]
    # By title too, as a post may be in two pools under different ids.
    labelled = {record.get("title") or record["id"] for record in records}
    free = (post for post in toikake.read(pool) if labelled.isdisjoint([post["id"], post["title"]]))
    posts = islice(free, most)
    write_bytes(output, "".join(json.dumps(p, ensure_ascii=False) + "\n" for p in posts).encode())


if __name__ == "__main__":
    typer.run(select)
