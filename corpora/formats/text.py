"""Plain text: a file as one record, or a record on each line."""

from collections.abc import Iterator

from corpora.post import MAX_POST_CHARACTERS
from corpora.records import TOO_LONG, Fields, Raw, refused
from corpora.sources import Source, bounded_lines, check_decoded


def read_text(source: Source, field: str) -> Iterator[Raw]:
    text = source.text(source.guess_encoding()).read(MAX_POST_CHARACTERS + 3)
    if len(text) > MAX_POST_CHARACTERS + 2:  # room for the last line's end
        yield refused(
            1,
            f"past the limit of {MAX_POST_CHARACTERS:,} characters for one post; "
            "if each line is a post, give --format lines",
        )
    elif text := text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a"):
        yield Raw(1, _parse, (field, text), len(text))


def read_lines(source: Source, field: str) -> Iterator[Raw]:
    for number, line in enumerate(bounded_lines(source.text(source.guess_encoding())), 1):
        if line is None:
            yield refused(number, TOO_LONG)
        elif line := line.strip("\ufeff\x1a").strip():
            yield Raw(number, _parse, (field, line), len(line))


def _parse(content: tuple[str, str]) -> Fields:
    field, text = content
    check_decoded(text)
    return {field: text}
