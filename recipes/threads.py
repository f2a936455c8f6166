"""Write a part of the English threads in Markdown, the form in which toikake reads a dump."""

import json
import zlib
from pathlib import Path
from typing import Annotated, Literal

import typer

import toikake
from recipes.splits import write_bytes
from toikake.corpora.html_text import html_to_text


def convert(
    pool: Path, part: Literal["train", "dev"], output: Annotated[Path, typer.Option("-o")]
) -> None:
    lines = []
    for thread in toikake.read(pool):
        is_dev = zlib.crc32(thread["id"].encode()) % 3 == 0  # as their labels are split
        if is_dev != (part == "dev"):
            continue
        replies = [
            one | {"text": html_to_text(one["text"], links=True)} for one in thread["replies"]
        ]
        converted = thread | {"body": html_to_text(thread["body"]), "replies": replies}
        converted["topic"] = thread["site"]  # within which a reply is mistaken for another's
        lines.append(json.dumps(converted, ensure_ascii=False) + "\n")
    write_bytes(output, "".join(lines).encode())


if __name__ == "__main__":
    typer.run(convert)
