"""A post's structure: which parts are the author's prose, and what the others are."""

import re
from collections.abc import Iterable, Iterator

from toikake.text.structure.forms import form_parts
from toikake.text.structure.logs import bare_code
from toikake.text.structure.markup import fences, indented_code, tagged, without_layout_tags
from toikake.text.structure.page import INK, INKS, inked
from toikake.text.structure.page import Block as Block
from toikake.text.structure.page import Kind as Kind
from toikake.text.structure.quotes import mail_history, marked_quotes
from toikake.text.structure.signatures import acknowledgement, footers, signatures

_KINDS = {ink: kind for kind, ink in INK.items()}
_INKED_RUN = re.compile("|".join(rf"{ink}[{ink}\s]*" for ink in INKS))
_INK = re.compile(f"[{INKS}]")
_OTHER_LINE_BREAK = re.compile("\r(?!\n)|[\x0b\x0c\x85\u2028\u2029]")
_RARE = re.compile(f"[\r\x0b\x0c\x85\u2028\u2029{INKS}]")
_ANY_SIGN = re.compile(
    r"[:：;<=>`{}$@]|[a-z][ (][a-zA-Z\"']|-[-\d]|\[/|/[nNい]"
    r"|メール|送信|受け?付|自動[返応]|承り|問い?合わ?せ|〒|心当"
)
_LINE_SIGN = re.compile(
    r"\n[^\S\n]*+[^\w\n「（(・]|\n(?: {4}|\t|[_ー]|.*[?？].*\n.+\n.*[?？])|会社"
)
_NOT_A_LINE_BREAK = re.compile(r"[^\r\n]")


def find_blocks(text: str, *, reply: bool = False) -> list[Block]:
    """Stripped blocks, in order, that cover all non-blank text.

    An asker may set their own question as a quote. In a `reply`, every quote is another's.
    """
    blocks: list[Block] = []
    done = 0
    for block in other_blocks(text, reply=reply):
        blocks += *_stripped(text, done, block.start, "prose"), block
        done = block.end
    return [*blocks, *_stripped(text, done, len(text), "prose")]


def own_words(text: str, *, keep_code: bool = False, reply: bool = False) -> str:
    """The text with spaces for all but the author's prose, so that offsets and lines hold."""
    text = without_layout_tags(text)
    blocks = other_blocks(text, reply=reply)
    return blanked(text, [block for block in blocks if not (keep_code and block.kind == "code")])


def blanked(text: str, blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, _ in blocks:
        parts += text[done:start], _NOT_A_LINE_BREAK.sub(" ", text[start:end])
        done = end
    return "".join([*parts, text[done:]])


def other_blocks(text: str, *, reply: bool = False) -> list[Block]:
    """Those of `find_blocks` that are not prose. Most posts have none."""
    plain = _INK.sub("\ufffd", with_plain_line_breaks(text)) if _RARE.search(text) else text
    if _is_plain(plain):
        return []
    # The surer signs come first, and what one finder inks over the later ones cannot misread.
    page = inked(plain, fences(plain))
    for finder in (tagged, mail_history):
        page = inked(page, finder(page))
    page = inked(page, marked_quotes(page, reply))
    for finder in (indented_code, signatures, footers, form_parts):
        page = inked(page, finder(page))
    page = inked(page, acknowledgement(page, plain, reply))
    page = inked(page, bare_code(page))
    if page is plain:
        return []
    runs = _INKED_RUN.finditer(page)
    return [block for run in runs for block in _stripped(text, *run.span(), _KINDS[run[0][0]])]


def _is_plain(text: str) -> bool:
    """Each finder needs one of these signs, and most Japanese forum posts have none."""
    return not text.isascii() and not _ANY_SIGN.search(text) and not _LINE_SIGN.search(f"\n{text}")


def with_plain_line_breaks(text: str) -> str:
    """At the same length, with a line feed for each line break."""
    return _OTHER_LINE_BREAK.sub("\n", text).replace("\r", " ") if _RARE.search(text) else text


def _stripped(text: str, start: int, end: int, kind: Kind) -> Iterator[Block]:
    if words := text[start:end].lstrip():
        start = end - len(words)
        yield Block(start, start + len(words.rstrip()), kind)
