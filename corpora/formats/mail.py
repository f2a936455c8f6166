"""Mail as threads: .eml files, mbox files and Maildir folders. The first mail is the post."""

import json
import math
import re
from collections.abc import Iterator
from io import BufferedReader
from typing import IO, TYPE_CHECKING, NamedTuple

from toikake.core.errors import RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS, TOO_LONG, Fields, Position, Raw, refused
from toikake.corpora.details import known, same_person
from toikake.corpora.sources import InputFile, Watch

if TYPE_CHECKING:
    from toikake.corpora.formats.mail_messages import Mail

MAX_MAIL_BYTES = 64_000_000  # with its attachments
# With its time, since some programs leave a body's "From " lines as they are.
MBOX_LINE = re.compile(rb"From [^\n]{0,300}\d:\d\d[^\n]{0,20}\d{4}[^\n]{0,20}\n")
_ESCAPED_FROM = re.compile(rb">+From ")


class _Stored(NamedTuple):
    time: float
    position: Position
    depth: int  # how many mails it names as earlier
    id: str
    offset: int  # in the spool


class MailThreads:
    """Takes every file first, since a reply may lie in any. Texts wait in a temporary file."""

    def __init__(self, spool: IO[bytes], watch: Watch) -> None:
        self._spool, self._watch = spool, watch
        self._mails: dict[str, _Stored] = {}
        self._joined: dict[str, str] = {}  # an id, to another of the same thread

    def add(self, source: InputFile) -> Iterator[tuple[str, Raw]]:
        """Yields the mails that cannot be read."""
        from toikake.corpora.formats.mail_messages import parse_mail

        for line, content in _cut_mails(source):
            try:
                if len(content) > MAX_MAIL_BYTES:
                    raise RecordError(f"past the limit of {MAX_MAIL_BYTES:,} bytes for one mail")
                self._store(parse_mail(content, source.encoding), Position(source.name, line))
            except RecordError as error:
                yield source.name, refused(line, str(error))

    def __iter__(self) -> Iterator[tuple[str, Raw]]:
        threads: dict[str, list[_Stored]] = {}
        for mail in self._mails.values():
            threads.setdefault(self._root(mail.id), []).append(mail)
        for mails in threads.values():
            mails.sort(key=lambda mail: (mail.depth > 0, mail.time, mail.depth))
            (file, line), size = mails[0].position, 0
            texts = []
            for mail in mails:
                self._spool.seek(mail.offset)
                texts.append(self._spool.readline().decode())
                if (size := size + len(texts[-1])) > MAX_RECORD_CHARACTERS:
                    yield file, refused(line, f"with its replies, {TOO_LONG}")
                    break
            else:
                yield file, Raw(line, _parse, texts, size)

    def _store(self, mail: "Mail", position: Position) -> None:
        key = mail.id or f" {len(self._mails)}"
        if key in self._mails and self._text_at(self._mails[key].offset) == mail.text:
            self._watch.left_out["copies of a mail"] += 1
            return
        is_reused = key in self._mails  # as by a web form that gives all its mails one id
        key = f" {len(self._mails)}" if is_reused else key
        for earlier in mail.follows:
            self._joined[self._root(earlier)] = self._root(key)
        time = mail.sent.timestamp() if mail.sent else math.inf
        offset = self._spool.seek(0, 2)
        self._mails[key] = _Stored(time, position, len(mail.follows), key, offset)
        fields = vars(mail) | {"id": None if is_reused else mail.id, "follows": None}
        fields["sent"] = mail.sent and mail.sent.isoformat()
        line = json.dumps(fields, ensure_ascii=False) + "\n"
        self._spool.write(line.encode(errors="replace"))

    def _text_at(self, offset: int) -> object:
        self._spool.seek(offset)
        return json.loads(self._spool.readline())["text"]

    def _root(self, key: str) -> str:
        while (other := self._joined.get(key, key)) != key:
            self._joined[key] = self._joined.get(other, other)  # halves the path for next time
            key = self._joined[key]
        return key


def _cut_mails(source: InputFile) -> Iterator[tuple[int, bytes]]:
    """Each mail's line and bytes; of one that is too long, only enough to show that."""
    is_mbox = MBOX_LINE.match(source.head().removeprefix(b"\xef\xbb\xbf").lstrip())
    lines = BufferedReader(source)
    start, number, mail = 1, 0, bytearray()
    while line := lines.readline(MAX_MAIL_BYTES + 1):
        number += 1
        if is_mbox and MBOX_LINE.match(line.removeprefix(b"\xef\xbb\xbf")):
            if mail.strip():
                yield start, bytes(mail)
            start, mail = number, bytearray()
        elif len(mail) <= MAX_MAIL_BYTES:
            mail += line[1:] if is_mbox and _ESCAPED_FROM.match(line) else line
    if mail.strip():
        yield start, bytes(mail)


def _parse(texts: list[str]) -> Fields:
    first, *others = map(json.loads, texts)
    return {
        "id": first["id"],
        "title": first["subject"],
        "body": first["text"],
        **known(created=first["sent"]),
        "replies": [
            {
                "id": mail["id"],
                "text": mail["text"],
                **known(
                    created=mail["sent"], by_asker=same_person(mail["sender"], first["sender"])
                ),
            }
            for mail in others
        ],
    }
