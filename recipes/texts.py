"""Each source's texts, in the forms that were labelled. A form too many does no harm.

Offsets depend on every character, so this cleaning is fixed, and shares nothing with toikake's.
"""

import html
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from lxml import etree

from recipes.splits import read_bytes, read_lines, texts_of

_LINK, _STAND_IN = re.compile(r"https?://[!-~]+"), "https://example.com/item?id=1"
_MENTION = re.compile(r"(?<!\w)@\w+")
_LOST_LINE_BREAK = re.compile(r"(?<=[^\0-\x7f]) | (?=[^\0-\x7f])")
_BLOCK_END = re.compile(r"</(?:p|li|h\d|blockquote)>|<br\s*/?>")


def tidy(text: str) -> str:
    """Without blank lines, indents and runs of spaces."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if line)


def _english(text: str) -> set[str]:
    forms = {tidy(text), tidy(html.unescape(text))}
    return {text, *forms, *(_MENTION.sub("[user]", _LINK.sub(_STAND_IN, f)) for f in forms)}


def _untagged(body: str) -> str:
    prose = re.sub(r"<pre\b.*?</pre>", "\n", body.replace("\n", " "))
    return re.sub(r"<[^>]+>", "", _BLOCK_END.sub("\n", prose))


def japanese_lines(path: Path) -> Iterator[str]:
    """A post or a reply on each line, with spaces where its line breaks were."""
    for line in path.read_bytes().splitlines():
        text = re.sub(" +", " ", _LINK.sub(_STAND_IN, line.decode(errors="replace"))).strip()
        yield from (text, _LOST_LINE_BREAK.sub("\n", text))


def stack_exchange(path: Path) -> Iterator[str]:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    for row in etree.fromstring(path.read_bytes(), parser).iter("row"):
        body = row.get("Body", "")
        yield from (body, *_english(row.get("Title", "")), *_english(_untagged(body)))


def doqa_posts(path: Path) -> Iterator[str]:
    for article in json.loads(read_bytes(path))["data"]:
        yield from (*_english(article["title"]), *_english(article["background"]))


def tab_separated(path: Path) -> Iterator[str]:
    for cell in re.split(r"[\t\r\n]", path.read_text(encoding="utf-8")):
        yield from _english(cell)


def converted_records(path: Path) -> Iterator[str]:
    for record in read_lines(path):
        for text in texts_of(record):
            yield from _english(text)


TEXT_READERS: dict[str, Callable[[Path], Iterator[str]]] = {
    read.__name__: read for read in (japanese_lines, stack_exchange, doqa_posts, tab_separated)
}
