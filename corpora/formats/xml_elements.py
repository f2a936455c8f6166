"""The records of a long XML file, each parsed alone.

One bad row then spoils no other, and since no record sees a DTD, no entity is ever expanded.
"""

import re
from collections.abc import Iterator

from lxml import etree

from toikake.core.errors import RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS, TOO_LONG
from toikake.corpora.sources import BLOCK, InputFile, check_decoded, damaged

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
_DECLARED = re.compile(rb"<\?xml[^>]*encoding=.(?i:(shift_jis|euc-jp|iso-8859-1|windows-1252))\b")
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_OVERLAP = 16  # longer than any mark that a block's end can cut
_START_TAG = re.compile(r"""<(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""")
_FILLER = re.compile(r"(?:[\s\x1a\ufeff]++|</?\w+>|<!--.*?-->|<\?.*?\?>)*+", re.DOTALL)

# XML forbids most control characters, but real dumps hold them. While a record is parsed they
# stand in the last private-use page.
_FORBIDDEN = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*(1?[0-9a-fA-F])|0*([12]?[0-9]|3[01]));"
)
_STAND_IN = 0x10FF00
_RESTORED = {_STAND_IN + code: code for code in range(32)}


def cut_elements(source: InputFile, tag: str, root: str) -> Iterator[tuple[int, str]]:
    """The line of each <tag>, and the text from it up to the next one."""
    pieces = _pieces(source, tag)
    line, last = next(pieces)
    is_open = re.search(rf"<{root}(\s[^<>]*)?(?<!/)>", last)
    for index, (next_line, piece) in enumerate(pieces):
        if index:
            yield line, last
        line, last = next_line, piece
    ended = not is_open or f"</{root}" in last
    if last.startswith(f"<{tag}") and (ended or last.rstrip().endswith(">")):
        yield line, last
    if not ended:
        raise damaged(f"{source.name}:{line}", f"it ends before </{root}>")


def with_stray_text(cut: tuple[int, str]) -> Iterator[tuple[int, str]]:
    """A <row ... />, and then any stray text after it, which may be what is left of another."""
    yield cut
    line, piece = cut
    tag = _START_TAG.match(piece)
    filler = tag and _FILLER.match(piece, tag.end())
    if filler and filler.end() < len(piece) <= MAX_RECORD_CHARACTERS:
        yield line + piece.count("\n", 0, filler.end()), piece[filler.end() :]


def _pieces(source: InputFile, tag: str) -> Iterator[tuple[int, str]]:
    """Cut before each <tag>. Of a piece that is too long, only enough to show that is kept."""
    declared = not source.encoding and _DECLARED.match(source.head())
    text = source.text(declared[1].decode() if declared else source.unicode_encoding())
    openers = re.compile(rf"<(?:{tag}(?=[\s/>])|!--|!\[CDATA\[)")
    wanted = openers
    line, lines, size = 1, 0, 0
    parts: list[str] = []
    buffer, at = "", 0
    while True:
        block = text.read(BLOCK)
        buffer += block
        start = 0
        while match := wanted.search(buffer, at):
            at = match.end()
            if wanted is not openers:
                wanted = openers
            elif match[0] in _CLOSERS:
                wanted = re.compile(re.escape(_CLOSERS[match[0]]))
            else:
                parts.append(buffer[start : match.start()])
                yield line, "".join(parts)
                line += lines + parts[-1].count("\n")
                parts, lines, size, start = [], 0, 0, match.start()
        if not block:
            if wanted is not openers:
                raise damaged(f"{source.name}:{line}", "a comment or CDATA section never closes")
            yield line, "".join(parts) + buffer[start:]
            return
        kept = max(at, len(buffer) - _OVERLAP)
        if size <= MAX_RECORD_CHARACTERS:
            parts.append(buffer[start:kept])
        lines += buffer.count("\n", start, kept)
        size += kept - start
        buffer, at = buffer[kept:], 0


def parse_attributes(piece: str) -> dict[str, str]:
    """The attributes of the element that `piece` starts with."""
    tag = _START_TAG.match(piece)
    xml = f"{tag[0][:-1].removesuffix('/')}/>" if tag else piece
    element, stood_in = _parse(xml)
    attributes = {str(name): str(value) for name, value in element.items()}
    return {k: restored(v) for k, v in attributes.items()} if stood_in else attributes


def parse_element(piece: str, tag: str) -> etree._Element:
    """The element that `piece` starts with. Pass its text through `restored`."""
    inside, end, _ = piece.rpartition(f"</{tag}>")
    return _parse(inside + end or piece)[0]


def restored(text: str) -> str:
    return text.translate(_RESTORED)


def _parse(xml: str) -> tuple[etree._Element, bool]:
    if len(xml) > MAX_RECORD_CHARACTERS:
        raise RecordError(TOO_LONG)
    check_decoded(xml)
    try:
        return etree.fromstring(xml, _PARSER), False
    except etree.XMLSyntaxError:
        xml = _FORBIDDEN.sub(_stand_in, xml)
    try:
        return etree.fromstring(xml, _PARSER), True
    except etree.XMLSyntaxError as error:
        cause = error.msg.partition(", line ")[0].strip()
        advice = "entities are not expanded" if cause.startswith("Entity") else "fix or remove it"
        raise RecordError(f"not valid XML ({cause}); {advice}") from None


def _stand_in(match: re.Match[str]) -> str:
    code = int(match[1], 16) if match[1] else int(match[2]) if match[2] else ord(match[0])
    return chr(_STAND_IN + code)
