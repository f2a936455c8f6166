"""Training a reader in one of the paper's three regimes, and setting when it says no answer."""

import random
from collections.abc import Callable
from dataclasses import replace

from toikake.core.errors import InputError, ModelError
from toikake.core.manifest import Manifest
from toikake.core.segments import Style
from toikake.encoder.hub import backbone_config
from toikake.encoder.job import TrainingJob
from toikake.tipqa.evaluation.gold import GoldFile, read_gold
from toikake.tipqa.evaluation.questions import Regime
from toikake.tipqa.model.reader import load_reader
from toikake.tipqa.model.windows import WINDOW_TOKENS
from toikake.tipqa.training.thresholds import DEFAULT_THRESHOLDS, choose_thresholds

# Of the same size as the other tasks' backbone, and already taught to match passages to questions.
READER_BACKBONE = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_STYLES: dict[Regime, set[Style]] = {
    "factoid": {"phrase"},
    "tip": {"sentences"},
    "mixed": {"phrase", "sentences"},
}


def train_reader(
    job: TrainingJob, regime: Regime, mismatched: float, tell: Callable[[str], None]
) -> Manifest:
    job.begin()
    files = _regime_files(job, regime, tell)
    held_out = [gold for file in read_gold(job.dev, job.texts) for gold in file.questions]
    questions = [gold for file in files for gold in file.questions]
    styles = {gold.style for gold in questions if gold.answers}
    if not questions or not (styles or job.base):
        raise InputError(
            f"no answered question for the {regime} regime: factoid takes SQuAD files of "
            "short answers, and tip takes labelled posts or SQuAD files of long ones"
        )
    backbone = job.choose_backbone(READER_BACKBONE)
    if backbone_config(backbone).get("max_position_embeddings", WINDOW_TOKENS) < WINDOW_TOKENS:
        raise ModelError(f"{backbone.name} reads fewer than {WINDOW_TOKENS} tokens; choose another")
    if job.adapter.epochs:
        from toikake.tipqa.training.transformer import train_transformer

        train_transformer(job, backbone, questions, mismatched)
    else:
        job.keep_from_base()
    learnt = {*styles, *job.inherited.labels.get("styles", ())}
    settings = {
        "regime": next(name for name, own in _STYLES.items() if own == learnt),
        "thresholds": job.inherited.settings.get("thresholds", DEFAULT_THRESHOLDS),
    }
    manifest = job.describe({"styles": sorted(learnt)}, settings, backbone, (f.name for f in files))
    if not held_out:
        return job.finish(manifest, {})
    reader = load_reader(job.draft, "cuda" if job.adapter.device == "cuda" else "cpu")
    thresholds, scores = choose_thresholds(reader, held_out, random.Random(job.seed))
    return job.finish(replace(manifest, settings=settings | {"thresholds": thresholds}), scores)


def _regime_files(job: TrainingJob, regime: Regime, tell: Callable[[str], None]) -> list[GoldFile]:
    used = []
    for file in read_gold(job.files, job.texts, job.seed):
        style = file.questions[0].style
        labelled = sum(gold.answers is not None for gold in file.questions)
        account = f"{len(file.questions):,} questions, {labelled:,} labelled, answers are {style}"
        if style in _STYLES[regime]:
            used.append(file)
        else:
            account += f", not for the {regime} regime"
        tell(f"{file.path}: {account}")
    return used
