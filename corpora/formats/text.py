"""Plain text: a file as one record, or a record on each line."""

from collections.abc import Callable, Iterator
from functools import partial

from toikake.core.errors import RecordError
from toikake.core.post import MAX_POST_CHARACTERS
from toikake.core.records import TOO_LONG, Fields, Raw, refused
from toikake.corpora.sources import InputFile, bounded_lines, check_decoded


def read_text(source: InputFile, field: str) -> Iterator[Raw]:
    text = source.text(source.guess_encoding()).read(MAX_POST_CHARACTERS + 3)
    if len(text) > MAX_POST_CHARACTERS + 2:  # room for the last line's end
        yield refused(
            1,
            f"past the limit of {MAX_POST_CHARACTERS:,} characters for one post; "
            "if each line is a post, give --format lines",
        )
    elif text := text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a"):
        yield Raw(1, partial(_parse, field), text, len(text))


def read_lines(source: InputFile, field: str) -> Iterator[Raw]:
    return _read_lines(source, partial(_parse, field))


def read_trec(source: InputFile) -> Iterator[Raw]:
    """Li and Roth's typed questions: `DESC:manner How do kettles work ?`."""
    return _read_lines(source, _parse_trec)


def _read_lines(source: InputFile, parse: Callable[[str], Fields]) -> Iterator[Raw]:
    for number, line in enumerate(bounded_lines(source.text(source.guess_encoding())), 1):
        if line is None:
            yield refused(number, TOO_LONG)
        elif line := line.strip("\ufeff\x1a").strip():
            yield Raw(number, parse, line, len(line))


def _parse(field: str, text: str) -> Fields:
    check_decoded(text)
    return {field: text}


def _parse_trec(line: str) -> Fields:
    label, _, question = line.partition(" ")
    if ":" not in label:
        raise RecordError("no label before the question; write it like `DESC:manner How …?`")
    return {**_parse("question", question), "label": label}
