"""Fill a data folder: fetch the sources, convert the public sets, and restore the splits."""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from recipes.public_sets import CONVERTERS, content_digest
from recipes.splits import MISSING_FILE, SPLITS, restore_splits, split_names, write_bytes
from recipes.texts import TEXT_READERS, converted_records
from toikake.core.errors import InputError
from toikake.core.terminal import say

SOURCES = Path(__file__).with_name("sources.toml")

Repository = Mapping[str, Any]  # as in sources.toml


def check_out(name: str, repository: Repository, host: str, folder: Path) -> None:
    """Only the files that are needed, as they are at the pinned commit."""

    def git(*arguments: str) -> None:
        call = ["git", "-c", "core.autocrlf=false", "-C", str(folder), *arguments]
        no_prompt = os.environ | {"GIT_TERMINAL_PROMPT": "0"}  # a deleted repository asks to log in
        ended = subprocess.run(call, capture_output=True, text=True, env=no_prompt, check=False)
        if ended.returncode:
            raise InputError(ended.stderr.strip())

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git("clone", "--filter=blob:none", "--no-checkout", f"{host}/{name}", ".")
    patterns = [own["from"] for own in repository.get("files", {}).values()]
    git("sparse-checkout", "set", "--no-cone", *patterns, *repository.get("texts", {}))
    git("checkout", "--force", "--detach", repository["commit"])


def convert(name: str, entry: Mapping[str, str], checkout: Path, data: Path) -> None:
    paths = sorted(checkout.glob(entry["from"]))
    if not paths:
        raise InputError(f"its source has no {entry['from']}")
    try:
        content = CONVERTERS[entry.get("convert", "copy")](paths)
        found = content_digest(name, content)
    except (ValueError, LookupError) as error:
        raise InputError(f"its source is not in the expected form ({error!r})") from error
    if found != entry["sha256"]:
        write_bytes(data / "unverified" / name, content)
        raise InputError(f"its digest is {found}, not the recorded one; it is under unverified/")
    write_bytes(data / "public" / name, content)


def fill(data: Path, sources: Mapping[str, Repository], splits: Path, host: str) -> list[str]:
    """Return what failed. One source that is gone does not keep the others from being fetched."""
    if split_names(data) and not (data / MISSING_FILE).exists():
        raise InputError(f"{data}: holds splits from elsewhere, maybe fuller; give another folder")
    failures, fetched = [], {}
    for name, repository in sources.items():
        say(f"fetching {name}")
        checkout = data / "sources" / name
        try:
            check_out(name, repository, host, checkout)
        except InputError as error:
            failures.append(f"{name}: {error}")
            continue
        fetched[checkout] = repository
        for file, entry in repository.get("files", {}).items():
            try:
                convert(file, entry, checkout, data)
            except InputError as error:
                failures.append(f"{file}: {error}")
    (data / MISSING_FILE).touch()  # the splits are ours, even if this run is stopped
    for split, (restored, full) in restore_splits(splits, _texts(fetched, data), data).items():
        say(f"{split}: {restored:,} of {full:,} records")
    return failures


def _texts(fetched: Mapping[Path, Repository], data: Path) -> Iterator[str]:
    for checkout, repository in fetched.items():
        for pattern, reader in repository.get("texts", {}).items():
            for path in checkout.glob(pattern):
                yield from TEXT_READERS[reader](path)
    # Whatever file a text comes from, its own digest vouches for it.
    for folder in ("public", "unverified"):
        for path in (data / folder).glob("*/*.jsonl.gz"):
            yield from converted_records(path)


def fill_data(
    data: Path,
    host: Annotated[str, typer.Option(help="Or a mirror's git URL.")] = "https://github.com",
) -> None:
    failures = fill(data, tomllib.loads(SOURCES.read_text(encoding="utf-8")), SPLITS, host)
    if failures:
        raise InputError("\n".join(["Not fetched:", *failures]))


if __name__ == "__main__":
    try:
        typer.run(fill_data)
    except InputError as error:
        sys.exit(str(error))
