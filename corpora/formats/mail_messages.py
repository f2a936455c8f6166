"""One mail, as its author's text and the headers that place it in a thread."""

import codecs
import email
import email.policy
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime

from toikake.core.errors import RecordError
from toikake.corpora.html_text import html_to_text

# Mail programs write the wider encoding under the narrower one's name.
_WIDER = {
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
    "iso8859-1": "cp1252",
    "ascii": "utf-8",
}
_ALIASES = {"windows-31j": "cp932", "x-sjis": "cp932", "unknown-8bit": "utf-8"}
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
_FOLD = re.compile(r"\r?\n(?=[ \t])")


@dataclass(frozen=True)
class Mail:
    id: str | None
    follows: list[str]  # the ids of earlier mails in its thread
    sender: str
    sent: datetime | None
    subject: str
    text: str


def parse_mail(content: bytes, encoding: str | None) -> Mail:
    """`encoding` is for text that names none."""
    try:
        message = email.message_from_bytes(
            content.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n"), policy=email.policy.default
        )
        headers = {name.lower(): _FOLD.sub("", value) for name, value in message.raw_items()}
        if headers.keys().isdisjoint({"from", "subject", "message-id"}):
            raise RecordError("no From or Subject header, so not a mail")
        own = _MESSAGE_ID.search(headers.get("message-id", ""))
        earlier = f"{headers.get('references', '')} {headers.get('in-reply-to', '')}"
        return Mail(
            own[1] if own else None,
            _MESSAGE_ID.findall(earlier),
            parseaddr(headers.get("from", ""))[1].lower(),
            _sent(headers.get("date", "")),
            _subject(headers.get("subject", ""), encoding),
            _text(message, encoding, links=bool(earlier.strip())),
        )
    except (HeaderParseError, RecursionError, IndexError, AttributeError) as error:
        raise RecordError(f"not a valid mail ({type(error).__name__}); fix or remove it") from None


def _sent(date: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(date)
        return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None


def _subject(header: str, encoding: str | None) -> str:
    # As Latin-1, each byte of a header that was sent unencoded passes through unchanged.
    parts = decode_header(header.encode("ascii", "surrogateescape").decode("latin-1"))
    return "".join(
        _decoded(part.encode("latin-1") if isinstance(part, str) else part, charset or encoding)
        for part, charset in parts
    ).strip()


def _text(message: EmailMessage, encoding: str | None, links: bool) -> str:
    for kind in ("plain", "html"):
        if (part := message.get_body((kind,))) is None:
            continue
        payload = part.get_payload(decode=True)
        content = payload if isinstance(payload, bytes) else b""
        text = _decoded(content, part.get_content_charset() or encoding)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if kind == "html":
            text = html_to_text(text, links)
        elif str(part.get_param("format")).lower() == "flowed":
            text = _unwrapped(text, str(part.get_param("delsp")).lower() == "yes")
        if text.strip():
            return text.lstrip("\n").rstrip()
    return ""


def _unwrapped(flowed: str, drops_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same quoting."""
    pieces, open_quote = [], None
    for line in flowed.split("\n"):
        words = line.lstrip(">")
        quote, words = line[: len(line) - len(words)], words.removeprefix(" ")
        if quote != open_quote:
            pieces.append(f"\n{quote} " if quote else "\n")
        goes_on = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if goes_on and drops_space else words)
        open_quote = quote if goes_on else None
    return "".join(pieces)


def _decoded(content: bytes, charset: str | None) -> str:
    charset = charset or ("iso-2022-jp" if b"\x1b$B" in content else "utf-8")
    try:
        name = codecs.lookup(_ALIASES.get(charset, charset)).name
        errors = "toikake.jis" if name in ("iso2022_jp", "euc_jp") else "strict"
        return content.decode(_WIDER.get(name, name), errors)
    except (LookupError, ValueError):
        raise RecordError(
            f"its text is not valid {charset[:30]}; if it names no charset, give --encoding"
        ) from None


def _vendor_character(error: UnicodeError) -> tuple[str, int]:
    """Windows adds ①, ㈱ and 髙 to JIS. Shift JIS has them at the same row and cell."""
    assert isinstance(error, UnicodeDecodeError)
    row, cell = (byte & 0x7F for byte in error.object[error.start : error.start + 2])
    lead = (row + 1) // 2 + (0x70 if row < 0x5F else 0xB0)
    trail = cell + (0x7E if row % 2 == 0 else 0x1F if cell < 0x60 else 0x20)
    return bytes([lead, trail]).decode("cp932"), error.start + 2


codecs.register_error("toikake.jis", _vendor_character)
