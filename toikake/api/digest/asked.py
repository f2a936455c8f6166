"""All questions of a collection: their vectors in memory, and their words on disk."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import lru_cache
from typing import Any

import numpy as np

from toikake.api.digest.gathering import Asking, Gathered
from toikake.core.post import Post
from toikake.encoder.embedding import unit_rows
from toikake.encoder.int8 import Array
from toikake.relations.search.archive import Background, whitening
from toikake.relations.search.collection import Collection

_SAMPLE = 5_000  # questions, from which the spread of the vectors is taken
_DAMPING = 0.02  # milder than in search, as the widest directions are the frequent questions
_KEPT = 20_000  # questions whose words are in memory


def notes_of(gathered: Gathered) -> list[Any]:
    """Each question that a reader can follow, with its vector."""
    profile = gathered.profile
    vectors = {q.asks: row for q, row in zip(profile.questions, profile.situated(), strict=True)}
    return [
        (astuple(asking), vectors[asking.asks].astype(np.float16).tobytes().hex())
        for asking in gathered.askings
        if not asking.is_obscure
    ]


class Asked:
    """Of a collection whose notes are `notes_of` its posts. A question is known by its index."""

    def __init__(self, collection: Collection, background: Background) -> None:
        self._collection, self._asking = collection, lru_cache(_KEPT)(self._read)
        facts, vectors = array("q"), bytearray()
        for position, notes in enumerate(collection.notes()):
            for fields, vector in notes:
                asking = Asking(*fields)
                facts.extend([position, asking.asks, asking.views or 0, asking.votes or 0])
                vectors += bytes.fromhex(vector)
        self.posts, self._asks, self.views, self.votes = np.reshape(facts, (-1, 4)).T.copy()
        self.rows = np.frombuffer(vectors, np.float16).reshape(-1, len(background.centre))
        sample = list(self.rows[:: len(self) // _SAMPLE + 1].astype(np.float32))
        centre, matrix = whitening(sample, background, _DAMPING)
        for part in np.array_split(self.rows, len(self) // _SAMPLE + 1):
            part[:] = unit_rows((part - centre) @ matrix)

    def __len__(self) -> int:
        return len(self.posts)

    def __getitem__(self, index: int) -> Asking:
        return self._asking(index)

    def __iter__(self) -> Iterator[Asking]:
        return (Asking(*fields) for notes in self._collection.notes() for fields, _ in notes)

    def vectors(self, indexes: Sequence[int]) -> Array:
        """Whitened, and of length 1."""
        return self.rows[list(indexes)].astype(np.float32)

    def index(self, position: int, asks: int) -> int | None:
        own = range(*np.searchsorted(self.posts, [position, position + 1]).tolist())
        return next((index for index in own if self._asks[index] == asks), None)

    def post(self, index: int) -> Post:
        return self._collection.post(int(self.posts[index]))

    def _read(self, index: int) -> Asking:
        askings = (Asking(*own) for own, _ in next(self._collection.notes(int(self.posts[index]))))
        return next(asking for asking in askings if asking.asks == self._asks[index])
