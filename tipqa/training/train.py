"""Training a reader in one of the paper's three regimes, and setting when it says no answer."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from toikake.core.errors import InputError, ModelError, require_torch
from toikake.core.manifest import MANIFEST_FILE, Backbone, Manifest, read_manifest, write_manifest
from toikake.encoder.hub import backbone_config, pin_backbone
from toikake.segmenter.model.sentences import load_splitter
from toikake.tipqa.gold import GoldFile
from toikake.tipqa.model.heads import TASK
from toikake.tipqa.model.questions import GoldQuestion, Regime, Style
from toikake.tipqa.model.reader import load_reader, split_sentences
from toikake.tipqa.model.windows import WINDOW_TOKENS
from toikake.tipqa.training.thresholds import DEFAULT_THRESHOLDS, choose_thresholds

# Of the same size as the other tasks' backbone, and already taught to match passages to questions.
READER_BACKBONE = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_STYLES: dict[Regime, set[Style]] = {
    "factoid": {"phrase"},
    "tip": {"sentences"},
    "mixed": {"phrase", "sentences"},
}


@dataclass(frozen=True)
class Recipe:
    regime: Regime = "mixed"
    backbone: str | None = None
    layers: int | None = None
    base: Path | None = None
    epochs: int = 1
    learning_rate: float = 6e-4
    seed: int = 0
    cuda: bool = False
    mismatched: float = 0.3


def in_regime(questions: Sequence[GoldQuestion], regime: Regime) -> list[GoldQuestion]:
    return [question for question in questions if question.style in _STYLES[regime]]


def train_reader(
    files: Sequence[GoldFile],
    dev: Sequence[GoldFile],
    folder: Path,
    recipe: Recipe,
    on_step: Callable[[int, int, float], None] = lambda step, steps, loss: None,
) -> Manifest:
    """Write a model folder. Run again after a stop, it goes on from its checkpoint."""
    require_torch("training a reader")
    base = read_manifest(recipe.base, TASK) if recipe.base else Manifest(TASK)
    files = [file for file in files if in_regime(file.questions, recipe.regime)]
    questions = [question for file in files for question in file.questions]
    styles = {question.style for question in questions if question.answers}
    if not questions or not (styles or recipe.base):
        raise InputError(
            f"no answered question for the {recipe.regime} regime: factoid takes SQuAD files of "
            "short answers, and tip takes labelled posts or SQuAD files of long ones"
        )
    if (folder / MANIFEST_FILE).exists():
        read_manifest(folder, TASK)  # never write over another task's model
    if recipe.base and folder.resolve() == recipe.base.resolve():
        raise InputError(f"{folder}: the base would be overwritten; give another folder to -o")
    backbone = _backbone(recipe, base)

    from toikake.encoder.training import Schedule
    from toikake.tipqa.training.fitting import fit_adapter

    split = partial(split_sentences, load_splitter())
    schedule = Schedule(recipe.learning_rate, recipe.seed, recipe.cuda)
    fit_adapter(
        questions,
        split,
        backbone,
        recipe.base,
        folder,
        recipe.epochs,
        recipe.mismatched,
        schedule,
        on_step,
    )
    styles |= set(base.labels.get("styles", ()))  # type: ignore[arg-type]
    manifest = Manifest(
        TASK,
        backbone,
        labels={"styles": sorted(styles)},
        data=[*base.data, *(file.name for file in files)],
        settings={
            "regime": next(name for name, own in _STYLES.items() if own == styles),
            "thresholds": base.settings.get("thresholds", DEFAULT_THRESHOLDS),
        },
    )
    write_manifest(folder, manifest)
    if held_out := [question for file in dev for question in file.questions]:
        reader = load_reader(folder, "cuda" if recipe.cuda else "cpu")
        thresholds, scores = choose_thresholds(reader, held_out, random.Random(recipe.seed))
        settings = manifest.settings | {"thresholds": thresholds}
        manifest = replace(manifest, settings=settings, scores=scores)
        write_manifest(folder, manifest)
    return manifest


def _backbone(recipe: Recipe, base: Manifest) -> Backbone:
    if base.backbone:
        if recipe.backbone or recipe.layers:
            raise InputError("a base model brings its own backbone; drop --backbone and --layers")
        return base.backbone
    backbone = pin_backbone(recipe.backbone or READER_BACKBONE, recipe.layers)
    if backbone_config(backbone).get("max_position_embeddings", WINDOW_TOKENS) < WINDOW_TOKENS:
        raise ModelError(f"{backbone.name} reads fewer than {WINDOW_TOKENS} tokens; choose another")
    return backbone
