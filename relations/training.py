"""Training a `relations` model: the cross-encoder, then the SVM on pairs that it has not seen."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from toikake.core.atomic import atomic_path
from toikake.core.errors import CallError, InputError, require_torch
from toikake.core.manifest import (
    ADAPTER_FILE,
    CHECKPOINT_PREFIX,
    Backbone,
    Manifest,
    read_manifest,
    remove_checkpoints,
    write_manifest,
)
from toikake.core.models import Device, model_backbone
from toikake.encoder.hub import DEFAULT_BACKBONE, pin_backbone
from toikake.encoder.int8 import word_vectors
from toikake.encoder.vocabulary import load_vocabulary
from toikake.relations import model
from toikake.relations.defaults import EPOCHS, LEARNING_RATE
from toikake.relations.evaluation import judge_pairs, pair_scores
from toikake.relations.features import NAMES, Rarity, closeness, count_rarity
from toikake.relations.labels import RELATIONS, TASK, UNRELATED
from toikake.relations.pairs import Pair, share_of, strangers
from toikake.relations.parsers import installed_parsers, load_parser
from toikake.relations.stages import is_varied, train_stage
from toikake.text.language import detect_language

OnStep = Callable[[int, int, float], None]

_CHECKPOINT = f"{CHECKPOINT_PREFIX}.safetensors"
_HELD_SHARE = 0.12  # of the groups, kept from the cross-encoder so that the SVM meets its errors
_ENOUGH, _MOST = 1_000, 10_000  # pairs for the SVM, whose time grows with their square
_STRANGERS = 0.2  # pairs made by chance, for each that the SVM is given
_SCREENED = 3  # the percentage of a relation's pairs that lies under its floor


@dataclass(frozen=True)
class Recipe:
    base: Path | None = None  # the model to adapt
    new_svm: bool = False  # take only the base's cross-encoder, as from an earlier stage
    backbone: str = DEFAULT_BACKBONE
    layers: int | None = None
    epochs: int = EPOCHS  # 0 keeps the base's cross-encoder, and needs no PyTorch
    learning_rate: float = LEARNING_RATE
    parsers: Sequence[str] | None = None  # None is the base's, else those that are installed
    seed: int = 0
    device: Device = "cpu"


def train_relations(
    pairs: Sequence[Pair],
    folder: Path,
    recipe: Recipe,
    dev: Sequence[Pair] = (),
    on_step: OnStep = lambda step, steps, loss: None,
) -> Manifest:
    """Write a model to `folder`."""
    base = recipe.base
    if base is None and recipe.epochs == 0:
        raise CallError("--epochs 0 trains only the SVM; add --base shipped for the cross-encoder")
    if base and base.resolve() == folder.resolve():
        raise CallError(f"{folder}: that is the base model; write the new one to another folder")
    held, rest = _divide(pairs, whole=recipe.epochs == 0 and not recipe.new_svm)
    if not is_varied(held):
        raise InputError(
            f"too little to learn from: of {len(pairs)} pairs the SVM gets {len(held)}, "
            "and it needs two relations and two groups; label more"
        )

    parsers = recipe.parsers
    if parsers is None:
        parsers = read_manifest(base, TASK).settings["parsers"] if base else installed_parsers()
    earlier = model.load_model(base) if base and not recipe.new_svm else None
    if earlier is None:
        held += strangers(tuple(held), _STRANGERS, random.Random(recipe.seed))
    rarity = earlier.comparer.rarity if earlier else _rarity(pairs, parsers)
    backbone = model_backbone(base) if base else pin_backbone(recipe.backbone, recipe.layers)

    # Until all is trained, a model that the folder already holds stays whole.
    adapter = folder / f"{CHECKPOINT_PREFIX}-{ADAPTER_FILE}"
    if base and recipe.epochs == 0:
        with atomic_path(adapter) as scratch:
            shutil.copyfile(base / ADAPTER_FILE, scratch)
    else:
        _train_adapter(rest, adapter, backbone, recipe, on_step)

    comparer = model.load_comparer(adapter, backbone, parsers, rarity, recipe.device, threads=1)
    analyse = cache(comparer.analyse)
    analysed = [(analyse(pair.reference), analyse(pair.input)) for pair in held]
    rows = np.array([comparer.features(a, b) for a, b in analysed])
    stages = list(earlier.stages) if earlier else []
    stages.append(train_stage(rows, held, stages))

    floors = _floors(held, [closeness(a, b) for a, b in analysed])
    if earlier:
        floors = {name: min(floors[name], earlier.floors[name]) for name in floors}
    scores = _dev_scores(model.Model(comparer, stages, floors), dev)
    settings = {
        "features": NAMES,
        "parsers": list(parsers),
        "floors": floors,
        "pairs": {"read": len(pairs), "svm": len(held)},
        "epochs": recipe.epochs,
        "seed": recipe.seed,
        "stages": [
            {
                "inherits": s.inherits,
                "share": s.share,
                "calibration": s.svm.save(folder / model.SVM_FILE.format(n)),
            }
            for n, s in enumerate(stages)
        ],
    }
    words = json.dumps(asdict(rarity), ensure_ascii=False, separators=(",", ":"))
    (folder / model.RARITY_FILE).write_text(words, encoding="utf-8")
    adapter.replace(folder / ADAPTER_FILE)
    data = list(dict.fromkeys(pair.source for pair in pairs))
    manifest = Manifest(TASK, backbone, {"relations": list(RELATIONS)}, data, settings, scores)
    write_manifest(folder, manifest)
    remove_checkpoints(folder)
    return manifest


def _divide(pairs: Sequence[Pair], whole: bool) -> tuple[list[Pair], list[Pair]]:
    """The SVM's pairs, and the cross-encoder's. Of few pairs, the SVM gets half.

    Unlinked questions are often related, so the SVM learns from links only for want of labels.
    """
    labelled = sum(not pair.linked for pair in pairs) >= min(_ENOUGH, len(pairs) / 2)
    fitting = [pair for pair in pairs if not (labelled and pair.linked)]
    shares = [*sorted(share_of(pair.group) for pair in fitting), 1.0]
    cut = shares[min(_MOST, len(fitting))]
    if not whole:
        cut = min(cut, max(_HELD_SHARE, shares[min(_ENOUGH, len(fitting) // 2)]))
    held = [pair for pair in fitting if share_of(pair.group) < cut]
    groups = {pair.group for pair in held}
    return held, [pair for pair in pairs if pair.group not in groups]


def _rarity(pairs: Sequence[Pair], parsers: Sequence[str]) -> Rarity:
    parse = load_parser(parsers)
    texts = {text for pair in pairs for text in (pair.reference, pair.input)}
    return count_rarity([parse(text, detect_language(text)) for text in texts])


def _train_adapter(
    pairs: list[Pair], path: Path, backbone: Backbone, recipe: Recipe, on_step: OnStep
) -> None:
    require_torch("training the cross-encoder")
    from toikake.encoder.training import Schedule
    from toikake.relations.cross_training import new_network, train_cross_encoder

    network = new_network(backbone, recipe.base, recipe.seed)
    schedule = Schedule(recipe.learning_rate, recipe.seed, cuda=recipe.device == "cuda")
    vocabulary, vectors = load_vocabulary(backbone), word_vectors(backbone)
    checkpoint = path.with_name(_CHECKPOINT)
    train_cross_encoder(
        network, pairs, recipe.epochs, vocabulary, vectors, schedule, checkpoint, on_step
    )
    network.save_adapter(path)


def _floors(pairs: Sequence[Pair], closenesses: Sequence[float]) -> dict[str, float]:
    floors = {}
    for name in RELATIONS[:-1]:
        own = [c for pair, c in zip(pairs, closenesses, strict=True) if pair.relation == name]
        useful = [c for p, c in zip(pairs, closenesses, strict=True) if p.relation != UNRELATED]
        floors[name] = round(float(np.percentile(own or useful, _SCREENED)), 3)
    return floors


def _dev_scores(trained: model.Model, dev: Sequence[Pair]) -> dict[str, float]:
    scores = pair_scores(judge_pairs(trained, dev))
    return {k: round(v, 4) for k, v in (scores.get("real") or scores.get("linked", {})).items()}
