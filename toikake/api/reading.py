"""Reading dumps from Python."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from toikake.core.errors import InputError
from toikake.core.records import POSTS, Fields, Format, ReadOptions, Record, Reject
from toikake.corpora.reading import Inputs, read_records


def read(
    inputs: Inputs,
    *,
    format: Format | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    replies: str | Path | None = None,
    reply_columns: Mapping[str, str | int] | None = None,
    source: str | None = None,
    on_reject: Callable[[Reject], object] | None = None,
) -> Iterator[Fields]:
    """Stream the posts of files, folders or globs, in any format that the commands read.

    Each remembers its file, or `source`, so that two files may use the same ids.
    A bad record is given to `on_reject`, or without it raises InputError.
    """
    joined = Path(replies) if replies else None
    options = ReadOptions(format, encoding, _texts(columns), joined, _texts(reply_columns), source)
    for item in read_records(inputs, POSTS, options):
        if isinstance(item, Record):
            yield item.fields
        elif on_reject:
            on_reject(item)
        else:
            raise InputError(str(item))


def _texts(columns: Mapping[str, str | int] | None) -> dict[str, str]:
    return {field: str(column) for field, column in (columns or {}).items()}
