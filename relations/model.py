"""A `relations` model: its folder, and judging a pair with it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, read_manifest
from toikake.core.models import Device, model_backbone, shipped_model
from toikake.encoder.int8 import word_vectors
from toikake.encoder.runtime import load_transformer
from toikake.relations.comparer import Comparer
from toikake.relations.cross_input import MAX_TOKENS
from toikake.relations.features import NAMES, SWAP, Analysed, Rarity, credibility
from toikake.relations.labels import RELATIONS, TASK, UNRELATED
from toikake.relations.pairs import check_question
from toikake.relations.parsers import load_parser
from toikake.relations.stages import Stage, staged_probabilities
from toikake.relations.svm import Floats, load_svm
from toikake.relations.verdict import IDENTICAL, Relation, reconcile

RARITY_FILE = "words.json"
SVM_FILE = "svm-{}.model"


@dataclass(frozen=True)
class Model:
    comparer: Comparer
    stages: Sequence[Stage]
    floors: Mapping[str, float]  # the closeness below which a relation is hopeless

    def relate(self, reference: str, input: str) -> Relation:
        a = self.comparer.analyse(check_question(reference, "reference"))
        return self.explain(a, self.comparer.analyse(check_question(input, "input")))

    def explain(self, a: Analysed, b: Analysed) -> Relation:
        """The relation of b to a, with the features behind it."""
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
        believed = credibility(dict(zip(NAMES, features.tolist(), strict=True)))
        both *= believed
        both[:, RELATIONS.index(UNRELATED)] += 1 - believed
        return reconcile(*both)


def load_comparer(
    adapter: Path,
    backbone: Backbone,
    parsers: Iterable[str],
    rarity: Rarity,
    device: Device = "cpu",
    threads: int = 0,
) -> Comparer:
    parser = load_parser(parsers)
    encoders = (load_transformer(path, backbone, device, threads) for path in (None, adapter))
    return Comparer(next(encoders), next(encoders), word_vectors(backbone), parser, rarity)


def load_model(
    folder: Path = shipped_model("relations"), device: Device = "cpu", threads: int = 0
) -> Model:
    settings = read_manifest(folder, TASK).settings
    try:
        rarity = Rarity(**json.loads((folder / RARITY_FILE).read_bytes()))
        stages = [
            Stage(load_svm(folder / SVM_FILE.format(n), stage.pop("calibration")), **stage)
            for n, stage in enumerate(settings["stages"])
        ]
        features, parsers, floors = settings["features"], settings["parsers"], settings["floors"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder}: damaged ({error}); restore it or train again") from error
    if tuple(features) != NAMES:
        raise ModelError(f"{folder}: trained on other features than this release's; train again")
    comparer = load_comparer(folder, model_backbone(folder), parsers, rarity, device, threads)
    return Model(comparer, stages, floors)
