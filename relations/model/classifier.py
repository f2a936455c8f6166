"""A `relations` model: its folder, and judging a pair with it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, read_manifest
from toikake.core.models import Device, loaded_once, model_backbone
from toikake.encoder.embedding import Pooling
from toikake.encoder.int8 import word_vectors
from toikake.encoder.runtime import load_transformer
from toikake.relations.labels import TASK
from toikake.relations.model.comparer import Comparer
from toikake.relations.model.cross_input import MAX_TOKENS
from toikake.relations.model.features import NAMES, SWAP, Analysed, Rarity
from toikake.relations.model.parsers import load_parser
from toikake.relations.model.stages import SvmStage, staged_probabilities
from toikake.relations.model.svm import Floats, load_svm
from toikake.relations.model.verdict import IDENTICAL, Relation, reconcile
from toikake.relations.pairs import check_question

RARITY_FILE = "words.json"
SVM_FILE = "svm-{}.model"


@dataclass(frozen=True, eq=False)
class RelationModel:
    comparer: Comparer
    stages: Sequence[SvmStage]

    def relate(self, reference: str, input: str) -> Relation:
        """The relation of `input` to `reference`, with the features behind it."""
        a = self.comparer.analyse(check_question(reference, "reference"))
        b = self.comparer.analyse(check_question(input, "input"))
        features = self.comparer.features(a, b)
        relation = IDENTICAL if a.tokens.text == b.tokens.text else self.decide(features)[0]
        rounded = (round(value, 4) for value in features.tolist())
        long = max(len(a.tokens.ids), len(b.tokens.ids)) >= MAX_TOKENS
        return Relation(relation.scores, dict(zip(NAMES, rounded, strict=True)), shortened=long)

    def judge(self, a: Analysed, b: Analysed) -> tuple[Relation, Relation]:
        """The relation of b to a, and of a to b."""
        if a.tokens.text == b.tokens.text:
            return IDENTICAL, IDENTICAL
        return self.decide(self.comparer.features(a, b))

    def decide(self, features: Floats) -> tuple[Relation, Relation]:
        both = staged_probabilities(self.stages, np.array([features, features[SWAP]]))
        assert both is not None  # a model has a stage
        return reconcile(*both)


def load_comparer(
    adapter: Path,
    backbone: Backbone,
    pooling: Pooling,
    parsers: Iterable[str],
    rarity: Rarity,
    device: Device = "cpu",
    threads: int = 0,
) -> Comparer:
    parser = load_parser(parsers)
    plain = load_transformer(None, backbone, device, threads, first_only=pooling == "first")
    cross = load_transformer(adapter, backbone, device, threads)
    return Comparer(plain, pooling, cross, word_vectors(backbone), parser, rarity)


@loaded_once
def load_relation_model(folder: Path, device: Device = "cpu", threads: int = 0) -> RelationModel:
    settings = read_manifest(folder, TASK).settings
    try:
        rarity = Rarity(**json.loads((folder / RARITY_FILE).read_bytes()))
        stages = [
            SvmStage(load_svm(folder / SVM_FILE.format(n), stage.pop("calibration")), **stage)
            for n, stage in enumerate(settings["stages"])
        ]
        features, parsers = settings["features"], settings["parsers"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder}: damaged ({error}); restore it or train again") from error
    if tuple(features) != NAMES:
        raise ModelError(f"{folder}: trained on other features than this release's; train again")
    backbone, pooling = model_backbone(folder), settings.get("pooling", "mean")
    comparer = load_comparer(folder, backbone, pooling, parsers, rarity, device, threads)
    return RelationModel(comparer, stages)
