"""Telling a file's format from its first bytes and its name."""

import json
import re

from toikake.core.errors import InputError
from toikake.core.records import Format
from toikake.corpora.finding import SUFFIXES
from toikake.corpora.formats.json_records import LIST_KEY
from toikake.corpora.formats.mail import MBOX_LINE
from toikake.corpora.sources import InputFile

_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .xlsx or CSV",
    rb"%PDF-": "a PDF file; save its text as .txt",
    rb"(?s).{257}ustar[\0 ][0 ]": "a tar archive; unpack it, and give the folder",
}
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_JSON = re.compile(r'\{\s*["}]|\[\s*(\{\s*["}]|\]\s*$)')
_OBJECT_LINE = re.compile(r'^\{[ \t]*".*\}[ \t\r]*$', re.MULTILINE)
_SQUAD = re.compile(r'\{[^\[]*"data"\s*:\s*\[\s*\{[^\[]*"paragraphs"\s*:\s*\[\s*\{')
_OPENLIVEQ = re.compile(r"OLQ-\d+\t\d+\t")
_XML_ROOT = re.compile(r"<(?![?!])([\w:.-]+)")


def detect_format(source: InputFile, has_columns: bool = False) -> Format:
    """With a column map, what is no other format is a table."""
    if source.first_block().startswith(b"PAR1"):
        return "parquet"
    if source.first_block().startswith(b"PK\x03\x04"):
        return "xlsx"
    for magic, advice in _FOREIGN.items():
        if re.match(magic, source.first_block()):
            raise InputError(f"{source.name}: {advice}")
    head, named = _head(source), SUFFIXES.get(source.suffix)
    if named in ("json", "jsonl") or _JSON.match(head):
        return "squad" if _SQUAD.match(head) else json_layout(source)
    if MBOX_LINE.match(source.first_block()) and named != "text":
        return "mail"
    if head.startswith("<") and (dump := _xml_format(head, source)):
        return dump
    if _OPENLIVEQ.match(head) and not has_columns:
        return "openliveq"
    if named and not (named == "text" and has_columns):
        return named
    if 2 * len(_OBJECT_LINE.findall(head)) >= len(head.splitlines()) > 1:  # its first line is bad
        return "jsonl"
    if has_columns:
        return "tsv"
    has_other_suffix = source.suffix[1:].isalpha() and source.suffix not in (".md", ".text")
    start = source.first_block()
    is_binary = start.count(0) > 8 and not (source.encoding or start.startswith(_UTF16_MARKS))
    if has_other_suffix or is_binary:
        raise InputError(f"{source.name}: unknown format; give --format, as `--help` lists them")
    return "text"


def json_layout(source: InputFile) -> Format:
    """Whether each line is a record, or values may run over several lines."""
    first, _, rest = _head(source).partition("\n")
    first, named = first.strip(), SUFFIXES.get(source.suffix)
    if first in ("{", "[") or (first.startswith("[") and not _OBJECT_LINE.match(rest)):
        return "json"
    is_followed = first.endswith("}") and rest.strip()
    is_broken = _OBJECT_LINE.match(rest.lstrip()) and not first.endswith(("[", ","))
    if named == "jsonl" or is_followed or is_broken:
        return "jsonl"
    is_document = named == "json" or first.startswith("[") or re.search(LIST_KEY, first)
    return "json" if is_document else "jsonl"


def _head(source: InputFile) -> str:
    """Good enough to see marks in, whatever the encoding turns out to be."""
    head = source.first_block()
    if not re.match(rb'\{".*\}\r?\n', head):  # a whole record, maybe from a pipe that stays open
        head = source.head()
    text = head.decode(source.encoding or json.detect_encoding(head), "replace")
    return text.lstrip("\ufeff \t\r\n")


def _xml_format(head: str, source: InputFile) -> Format | None:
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
