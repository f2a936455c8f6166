"""A `search` model: the embedder, what posts at large are like, and the learnt relevance."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from toikake.core.errors import ModelError
from toikake.core.manifest import ADAPTER_FILE, file_digest, read_manifest
from toikake.core.models import Device, loaded_once, model_backbone
from toikake.encoder.embedding import trained_pooling
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import load_transformer, softmax
from toikake.relations.labels import EQUIVALENT, GENERAL
from toikake.relations.model.verdict import Relation
from toikake.relations.search.archive import Background
from toikake.relations.search.profiles import Embedder
from toikake.relations.search.ranking import Candidate
from toikake.relations.search.signals import SIGNALS

TASK = "search"
RELEVANCE_FILE, TERMS_FILE = "relevance.safetensors", "terms.json"
PROMISE, RELEVANCE, EQUIVALENCE = "promise", "relevance", "equivalence"
SEARCH, COLLECTION = "", "collection."  # the uses, as they open the names of their weights

_OWN_SHARE = 0.3  # chosen on archives that people labelled
_FLOOR = 0.005  # keeps the log-odds of a certainty finite


class Verdicts(NamedTuple):
    """The classifier's, on a candidate's question and the one asked."""

    alone: Relation
    in_context: Relation

    def fitting(self, is_match: bool) -> Relation:
        """Context may tell what a question is about, or be beside the point."""
        return (max if is_match else min)(self, key=lambda verdict: verdict.entailment)


class Judgement(NamedTuple):
    """Two probabilities, of a candidate's post."""

    relevance: float  # that it is what the asker is looking for
    equivalence: float  # that it also asks no more and no less


CERTAIN = Judgement(1.0, 1.0)


@dataclass(frozen=True)
class RelevanceModel:
    """Three small networks, each of which reads what the one before it read and gave.

    Each `use` has networks of its own.
    """

    weights: Mapping[str, Array]
    background: Background
    use: str = SEARCH

    def within_collection(self) -> "RelevanceModel":
        """Most queries of an archive have a match, and few posts of a dump do."""
        return replace(self, use=COLLECTION)

    def promise(self, candidates: Sequence[Candidate]) -> list[float]:
        """Each one's relevance, as far as it can be told without the relation classifier."""
        rows = np.reshape([candidate.signals for candidate in candidates], (-1, len(SIGNALS)))
        learnt = _probability(self.log_odds(PROMISE, rows)).tolist()
        return [1.0 if c.is_copy else p for c, p in zip(candidates, learnt, strict=True)]

    def judge(self, candidate: Candidate, verdicts: Verdicts) -> Judgement:
        if candidate.is_copy:
            return CERTAIN
        row = self.extended(RELEVANCE, self.judged_row(candidate, verdicts))
        # The network knows the archive and the rest of the posts, and the SVM is better at
        # rewordings. On dev, their mean finds more than a regression over the two does.
        by_svm = _log_odds(np.min([verdict.scores[EQUIVALENT] for verdict in verdicts]))
        same = (self.log_odds(EQUIVALENCE, row) + by_svm) / 2
        both = np.array([row[-1], min(same, row[-1])], float)  # what asks the same is relevant
        return Judgement(*_probability(both).round(4).tolist())

    def relevances(self, judged: Sequence[tuple[Candidate, Verdicts]]) -> list[float]:
        """Of one query's best posts."""
        if not judged:
            return []
        learnt = self.ranking(np.array([self.judged_row(*one) for one in judged]))
        shares = _probability(learnt.astype(float)).round(4).tolist()
        return [1.0 if c.is_copy else share for (c, _), share in zip(judged, shares, strict=True)]

    def ranking(self, rows: Array) -> Array:
        """Log-odds of relevance. What the verdicts change is mostly pooled over the rivals.

        They tell well whether the likeliest posts are right, and less well which of them is.
        """
        promise = rows[:, len(SIGNALS)]
        changes = self.log_odds(RELEVANCE, rows) - promise
        pooled = softmax(promise + _OWN_SHARE * changes) @ changes
        return np.asarray(promise + _OWN_SHARE * changes + (1 - _OWN_SHARE) * pooled)

    def judged_row(self, candidate: Candidate, verdicts: Verdicts) -> Array:
        """The signals, then the log-odds of the promise and of ever looser sets of relations."""
        shares = np.array(
            [
                (
                    v.scores[EQUIVALENT],
                    v.scores[EQUIVALENT] + v.scores[GENERAL],
                    v.entailment,
                    v.usefulness,
                )
                for v in verdicts
            ]
        )
        # Two questions that read alike count only as far as their contexts bear it out.
        shares = np.concatenate([shares.min(axis=0), shares[1]])
        signals = self.extended(PROMISE, candidate.signals)
        return np.concatenate([signals, _log_odds(shares)], dtype="f4")

    def extended(self, network: str, rows: Array) -> Array:
        return np.concatenate([rows, self.log_odds(network, rows)[..., None]], axis=-1)

    def log_odds(self, network: str, rows: Array) -> Array:
        inner, shift, outer, bias = (self.weights[f"{self.use}{network}.{n}"] for n in range(4))
        return np.asarray(np.tanh(rows @ inner + shift) @ outer + bias)


def _log_odds(shares: Array) -> Array:
    return np.asarray(np.log((shares + _FLOOR) / (1 - shares + _FLOOR)))


def _probability(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@loaded_once
def load_relevance(folder: Path) -> RelevanceModel:
    if tuple(read_manifest(folder, TASK).settings.get("signals", ())) != SIGNALS:
        raise ModelError(f"{folder}: trained on other signals than this release's; train again")
    try:
        weights = load_file(folder / RELEVANCE_FILE)
        shares = json.loads((folder / TERMS_FILE).read_bytes())
        centre = weights["centre"]
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"{folder}: damaged ({error}); restore it or train again") from error
    return RelevanceModel(weights, Background(shares, centre))


@loaded_once
def embedder_identity(folder: Path) -> str:
    """The same for models whose vectors are the same."""
    backbone, adapter = model_backbone(folder), _adapter(folder)
    return f"{backbone.revision}/{backbone.layers}/{adapter and file_digest(adapter)}"


@loaded_once
def load_embedder(
    folder: Path, tuned: Path | None = None, device: Device = "cpu", threads: int = 0
) -> Embedder:
    """`tuned` is an index's own adapter, which takes the place of the model's."""
    backbone = model_backbone(folder)
    pooling, adapter = trained_pooling(backbone), tuned or _adapter(folder)
    return Embedder(
        load_transformer(adapter, backbone, device, threads, pooling == "first"), pooling
    )


def pretrained_embedder(folder: Path, device: Device = "cpu") -> Embedder:
    """The model's backbone without its adapter, as a stock tool would use it."""
    backbone = model_backbone(folder)
    return Embedder(load_transformer(None, backbone, device), trained_pooling(backbone))


def _adapter(folder: Path) -> Path | None:
    return folder / ADAPTER_FILE if (folder / ADAPTER_FILE).exists() else None
