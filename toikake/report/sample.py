"""A uniform random sample that fits a size, drawn in one pass."""

import heapq
import random
from collections.abc import Callable
from dataclasses import dataclass, field

PAGE_BYTES = 9_000_000  # of all cards together, which leaves a megabyte for the rest
MOST_CARDS = 5_000  # in one section; with more, a browser is slow to open and search it
_CARD_BYTES = 1_000_000


@dataclass
class Sample:
    """Each card draws a number, and the lowest numbers that fit are kept."""

    offered: int = 0
    too_long: int = 0  # drawn, but left out for its size
    _cutoff: float = 1.0
    _bytes: int = 0
    _kept: list[tuple[float, int, bytes]] = field(default_factory=list)  # a heap, highest on top
    _random: random.Random = field(default_factory=lambda: random.Random(0))

    def offer(self, render: Callable[[], bytes]) -> None:
        """`render` is called only if the card is drawn, which in a long input few are."""
        self.offered += 1
        if (number := self._random.random()) >= self._cutoff:
            return
        if len(card := render()) > _CARD_BYTES:
            self.too_long += 1
            return
        heapq.heappush(self._kept, (-number, self.offered, card))
        self._bytes += len(card)
        self.shrink(PAGE_BYTES)

    def shrink(self, size: int) -> int:
        """Drop cards until they take at most `size` bytes, and return what they take."""
        while self._bytes > size or len(self._kept) > MOST_CARDS:
            negated, _, card = heapq.heappop(self._kept)
            self._cutoff = -negated
            self._bytes -= len(card)
        return self._bytes

    def cards(self) -> list[str]:
        """In the order in which they were offered."""
        return [card.decode() for _, _, card in sorted(self._kept, key=lambda kept: kept[1])]


def share_page(samples: list[Sample], size: int) -> None:
    """Shrink samples to `size` bytes in all. What a small one does not need goes to the others."""
    for done, sample in enumerate(sorted(samples, key=lambda sample: sample.shrink(size))):
        size -= sample.shrink(size // (len(samples) - done))
