"""The `types` model: a transformer that reads a post's sentences together, or one question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from toikake.core.errors import RecordError
from toikake.core.manifest import read_manifest
from toikake.core.models import Device, model_backbone, shipped_model
from toikake.core.post import check_length
from toikake.core.segments import CATEGORIES, NOT_A_QUESTION, TYPES
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer, load_transformer, softmax
from toikake.segmenter.model.encoding import SentenceWindow, levelled, post_windows, question_window
from toikake.segmenter.model.spans import Place, SpanCalibration, place_of
from toikake.segmenter.model.tagger import Evidence
from toikake.segmenter.model.units import Unit
from toikake.segmenter.model.word_model import WordModel, load_word_model
from toikake.text.asking import QUESTION_MARKS
from toikake.text.verbatim import has_words, hide_verbatim

_WORD_MODEL_WEIGHT = 1.3  # its margins are an SVM's, and smaller than the transformer's logits
_LONE_WEIGHT = 0.8  # of a segment's logits on its own, beside those in its post
_SURE_LEAD = 1.0  # of the best type's logit; a second reading seldom overturns more
_LIKELY_CORE = 0.5
_WORTH_SPARING = 100  # bytes of UTF-8, about twenty tokens
_LEAST_CHANCE = 0.01  # so that no reading has a veto
# Logits of `not-a-question`, for what `levelled` hides from the models.
_WORDLESS_LEAD = 10  # code or marks alone ask nothing, whatever the models make of them
_QUESTION_MARK_PENALTY = 4  # a final mark makes a statement ask


@dataclass(frozen=True)
class Classification:
    type: str | None  # None for text that asks nothing
    category: str
    type_scores: dict[str, float]
    category_scores: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """The keys that `toikake classify` adds to a record."""
        return {
            "type": self.type,
            "category": self.category,
            "type_score": self.type and self.type_scores[self.type],
            "category_score": self.category_scores[self.category],
            "type_scores": self.type_scores,
            "category_scores": self.category_scores,
        }


class TransformerEvidence(NamedTuple):
    """What the transformer makes of each sentence of a post."""

    evidence: Evidence
    vectors: Array


@dataclass(frozen=True)
class Classifier:
    transformer: Transformer
    word_model: WordModel
    calibration: SpanCalibration  # of spans, once the CRF's evidence is blended in
    type_temperature: float
    category_temperature: float
    # By language: the CRFs' chance of being in a segment, under which a sentence is passed over.
    least_read: Mapping[str, float]

    def classify(self, text: str) -> Classification:
        if not text.strip():
            raise RecordError("the question is empty; give its text")
        check_length(len(text))
        types, categories = self.question_logits(text)
        type_scores = _scores(TYPES, types / self.type_temperature)
        category_scores = _scores(CATEGORIES, categories / self.category_temperature)
        category = CATEGORIES[int(categories.argmax())]
        kind = None if category == NOT_A_QUESTION else TYPES[int(types.argmax())]
        return Classification(kind, category, type_scores, category_scores)

    def question_logits(self, text: str) -> tuple[Array, Array]:
        """A lone question's logits over types and over categories."""
        level = levelled(text)
        vector = self._sentence_vectors(question_window(level, self.transformer.vocabulary))[0]
        margins = self.word_model.margins(level) * _WORD_MODEL_WEIGHT
        categories = self.transformer.head("category", vector) + margins[len(TYPES) :]
        hidden = hide_verbatim(text)
        if not has_words(hidden):
            categories[-1] = categories.max() + _WORDLESS_LEAD
        elif hidden.rstrip().endswith(QUESTION_MARKS):
            categories[-1] -= _QUESTION_MARK_PENALTY
        return self.transformer.head("kind", vector) + margins[: len(TYPES)], categories

    def refine(self, units: Sequence[Unit], crf: Evidence, least: float) -> TransformerEvidence:
        """`read`, but a sentence not worth reading keeps the CRFs' evidence, and has no vector."""
        chosen = _worth_reading(units, crf.places, least)
        evidence, read = self.read([units[n] for n in chosen])
        places, types = list(crf.places), list(crf.types)
        for index, place, kinds in zip(chosen, *evidence, strict=True):
            places[index], types[index] = place, kinds
        vectors = np.zeros((len(units), read.shape[1]), np.float32)
        vectors[chosen] = read
        return TransformerEvidence(Evidence(places, types), vectors)

    def read(self, units: Sequence[Unit]) -> TransformerEvidence:
        own, with_neighbours = [], []
        for window in post_windows(units, self.transformer.vocabulary):
            vectors = self._sentence_vectors(window)
            padded = np.zeros((len(vectors) + 2, vectors.shape[1]), np.float32)
            padded[1:-1] = vectors
            judged = slice(window.judged.start - window.first, window.judged.stop - window.first)
            own.append(vectors[judged])
            with_neighbours.append(np.hstack([padded[:-2], vectors, padded[2:]])[judged])
        vectors, head = np.vstack(own), self.transformer.head
        roles = softmax(head("role", np.vstack(with_neighbours))).tolist()
        evidence = Evidence(list(map(place_of, roles)), softmax(head("kind", vectors)).tolist())
        return TransformerEvidence(evidence, vectors)

    def segment_labels(self, text: str, types: Sequence[float], core: Array) -> tuple[str, str]:
        """A segment's type and category. `types` and `core` are from the reading of its post.

        The word model reads it too. Only where that leaves doubt, in about one segment of eight,
        does the transformer read it again on its own.
        """
        in_post = np.log(np.add(types, _LEAST_CHANCE))
        margins = self.word_model.margins(levelled(text)) * _WORD_MODEL_WEIGHT
        lone_types, lone_categories = margins[: len(TYPES)], margins[len(TYPES) :]
        second, best = np.sort(in_post + _LONE_WEIGHT * lone_types)[-2:]
        if best - second < _SURE_LEAD:
            lone_types, lone_categories = self.question_logits(text)
        kind = in_post + _LONE_WEIGHT * lone_types
        category = self.transformer.head("category", core) + _LONE_WEIGHT * lone_categories
        return TYPES[int(kind.argmax())], CATEGORIES[int(category[:-1].argmax())]  # it does ask

    def repeat_odds(self, earlier: Array, later: Array) -> float:
        """The log-odds that one core asks again what another did."""
        pair = np.concatenate([earlier, later, earlier * later])
        return float(self.transformer.head("repeat", pair)[0])

    def _sentence_vectors(self, window: SentenceWindow) -> Array:
        hidden = self.transformer.encode(window.ids, window.marks)
        pooled = [(hidden[a:b].mean(axis=0) + hidden[b - 1]) / 2 for a, b in window.sentences]
        return np.array(pooled, np.float32)


def load_classifier(
    folder: Path = shipped_model("types"), device: Device = "cpu", threads: int = 0
) -> Classifier:
    manifest = read_manifest(folder, "types")
    transformer = load_transformer(folder, model_backbone(folder), device, threads)
    return as_classifier(transformer, load_word_model(folder), manifest.settings)


def as_classifier(
    transformer: Transformer, word_model: WordModel, settings: Mapping[str, Any]
) -> Classifier:
    """With a manifest's settings; with none, uncalibrated."""
    return Classifier(
        transformer,
        word_model,
        SpanCalibration(**settings.get("calibration", {})),
        settings.get("type_temperature", 1.0),
        settings.get("category_temperature", 1.0),
        settings.get("least_read", {}),
    )


def _worth_reading(units: Sequence[Unit], places: Sequence[Place], least: float) -> list[int]:
    """The title, and what may be in a segment. All, if that spares little or holds no question."""
    worth = [n for n, at in enumerate(places) if sum(at[:4]) >= least or units[n].field == "title"]
    sizes = [len(unit.text.encode()) for unit in units]
    spared = sum(sizes) - sum(sizes[n] for n in worth)
    asks = any(places[n].core >= _LIKELY_CORE for n in worth)
    return worth if asks and spared >= _WORTH_SPARING else list(range(len(units)))


def _scores(labels: Sequence[str], logits: Array) -> dict[str, float]:
    return {label: round(p, 4) for label, p in zip(labels, softmax(logits).tolist(), strict=True)}
