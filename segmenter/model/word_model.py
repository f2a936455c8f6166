"""A linear model over a lone question's words: a second opinion beside the transformer's."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from toikake.encoder.int8 import Array
from toikake.segmenter.model.crf import load_named
from toikake.text.words import split_normalised

WORD_MODEL_FILE = "wording.safetensors"  # as stored models name it
ALWAYS = " "  # the feature that every question has, and no word is


@dataclass(frozen=True)
class WordModel:
    rows: Mapping[str, int]
    weights: Array  # (features, types and then categories)

    def margins(self, text: str) -> Array:
        rows = [self.rows[name] for name in word_features(text) if name in self.rows]
        margins: Array = self.weights[rows].sum(axis=0) / np.float32(max(1, len(rows)) ** 0.5)
        return margins


def word_features(text: str) -> list[str]:
    """Of a question that is `levelled`."""
    words = ["^", *split_normalised(text, "en" if text.isascii() else "ja").forms, "$"]
    edges = [" ".join(words[:4]), *(f"{word}$" for word in words[-8:-1])]
    size = f"size {len(words).bit_length()}"
    return list(dict.fromkeys([ALWAYS, size, *words, *map(" ".join, pairwise(words)), *edges]))


def load_word_model(folder: Path) -> WordModel:
    names, tensors = load_named(folder / WORD_MODEL_FILE)
    weights = tensors["weights"].astype(np.float32)
    return WordModel({name: row for row, name in enumerate(names)}, weights)
