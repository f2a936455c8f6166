"""Telling a file's format from its first bytes and its name."""

import json
import re

from corpora.errors import InputError
from corpora.finding import SUFFIXES
from corpora.formats.tables import is_openliveq
from corpora.records import Format
from corpora.sources import Source

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .xlsx or CSV",
    b"%PDF-": "a PDF file; save its text as .txt",
}
_JSON = re.compile(r'\{\s*["}]|\[\s*(\{\s*["}]|\]\s*$)')
_OBJECT_LINE = re.compile(r'^\{[ \t]*".*\}[ \t\r]*$', re.MULTILINE)
_XML_ROOT = re.compile(r"<(?![?!])([\w:.-]+)")


def detect_format(source: Source) -> Format:
    start = source.first_block()
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if re.match(rb'\{".*\}\r?\n', start) and source.name == "<stdin>":
        return json_layout(source)
    for magic, advice in _FOREIGN.items():
        if start.startswith(magic):
            raise InputError(f"{source.name}: {advice}")
    if source.head()[257:262] == b"ustar":
        raise InputError(f"{source.name}: a tar archive; unpack it, and give the folder")
    head = _head_text(source, source.head())
    named = SUFFIXES.get(source.suffix)
    if (
        named in ("json", "jsonl")
        or _JSON.match(head)
        or (not named and _OBJECT_LINE.search(head) and head[0] == "{")
    ):
        return json_layout(source)
    if head.startswith("<") and (dump := _xml_format(head, source)):
        return dump
    if is_openliveq(head):
        return "openliveq"
    if named:
        return named
    if (source.suffix[1:].isalpha() and source.suffix not in (".md", ".text")) or head.count(
        "\0"
    ) > 8:
        raise InputError(f"{source.name}: unknown format; give --format, as `--help` lists them")
    return "text"


def json_layout(source: Source) -> Format:
    """Whether each line is a record, or values may run over several lines."""
    is_pipe = source.name == "<stdin>" and b"}\n" in source.first_block()
    head = _head_text(source, source.first_block() if is_pipe else source.head())
    first, _, rest = head.partition("\n")
    named_lines = SUFFIXES.get(source.suffix) == "jsonl"
    if first.strip() in ("{", "[") or (
        re.match(r"\[\s*\{.*(,|\])\s*$", first) and not _OBJECT_LINE.match(rest)
    ):
        return "json"
    if named_lines or (_OBJECT_LINE.search(rest) and not head.startswith("[")):
        return "jsonl"
    is_wrapper = re.search(
        r'"(posts|questions|items|data|records|results|rows|children)"\s*:\s*\[', first
    )
    return (
        "json"
        if source.suffix == ".json"
        or head.startswith("[")
        or is_wrapper
        or (rest.strip() and not _OBJECT_LINE.match(first))
        else "jsonl"
    )


def _head_text(source: Source, head: bytes) -> str:
    """Good enough to see marks in, whatever the encoding turns out to be."""
    return head.decode(source.encoding or json.detect_encoding(head), "replace").lstrip(
        "\ufeff \t\r\n"
    )


def _xml_format(head: str, source: Source) -> Format | None:
    root = _XML_ROOT.search(re.sub(r"<!--.*?(-->|$)", "", head, flags=re.DOTALL))
    name = root[1] if root else ""
    if name in ("posts", "row"):
        return "stackexchange"
    if name in ("ystfeed", "vespaadd", "document"):
        return "yahoo"
    if source.suffix == ".xml" or head.startswith("<?xml"):
        raise InputError(
            f"{source.name}: XML of <{name}>, where Stack Exchange's Posts.xml (<posts>) or "
            "Yahoo! Answers (<ystfeed>) is read; give one of those"
        )
    return None
