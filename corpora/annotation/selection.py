"""Which sheets are worth a person's time, and in what order."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from toikake.core.records import AS_WRITTEN, Fields
from toikake.corpora.annotation.sheet import Sheet
from toikake.corpora.reading import read_fields

# Where nothing was found the model is often wrong, but a large dump has enough of those to
# fill any limit, and a model learns little from them alone.
_EMPTY_SHARE = 0.2

_Ranked = tuple[float, bytes, Sheet]


def fingerprints(paths: Iterable[Path]) -> frozenset[bytes]:
    """Of all that files hold: our exports, a tool's, or labelled records."""
    records = (record for path in paths for record in read_fields(path, AS_WRITTEN))
    return frozenset(_fingerprint(texts) for record in records for texts in _texts(record))


def _texts(record: Fields) -> Iterator[list[str]]:
    match record:
        case {"data": {"toikake": {"texts": list(texts)}}} | {"toikake": {"texts": list(texts)}}:
            yield texts
        case {"reference": reference, "input": input}:
            yield [reference, input]
        case {"body": question, "replies": [{"text": reply}]}:
            yield [question, reply]
    yield [record.get("title") or "", record.get("body") or ""]


def _fingerprint(texts: Iterable[str]) -> bytes:
    """Ids differ between files, so texts tell what has been labelled."""
    return hashlib.blake2b(ascii(list(texts)).encode(), digest_size=12).digest()


@dataclass
class SheetSelection:
    """The least confident sheets or a random draw, each text once, in bounded memory."""

    limit: int | None = None
    at_random: bool = False
    excluded: frozenset[bytes] = frozenset()
    offered: int = 0
    _found: dict[bytes, _Ranked] = field(default_factory=dict)
    _empty: dict[bytes, _Ranked] = field(default_factory=dict)

    def offer(self, sheets: Iterable[Sheet]) -> None:
        for sheet in sheets:
            self.offered += 1
            if (key := _fingerprint(sheet.source["texts"])) not in self.excluded:
                self._keep(key, sheet)

    def _keep(self, key: bytes, sheet: Sheet) -> None:
        kept = self._found if sheet.confidence or self.at_random else self._empty
        kept.setdefault(key, (0 if self.at_random else sheet.confidence, key, sheet))
        if self.limit and len(kept) >= 2 * self.limit:
            for _, surplus, _ in heapq.nlargest(len(kept) - self.limit, kept.values()):
                del kept[surplus]

    def sheets(self) -> list[Sheet]:
        found, empty = sorted(self._found.values()), sorted(self._empty.values())
        if self.limit:
            empty = empty[: max(round(_EMPTY_SHARE * self.limit), self.limit - len(found))]
        return [sheet for _, _, sheet in (empty + found)[: self.limit]]
