"""Training a reader in one of the paper's three regimes, and then the layer over it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from toikake.core.errors import CallError, InputError, ModelError
from toikake.core.manifest import Backbone, Manifest
from toikake.core.segments import Style
from toikake.encoder.hub import backbone_config
from toikake.encoder.int8 import runs_in_int8
from toikake.encoder.job import TrainingJob, data_name
from toikake.tipqa.evaluation.gold import GoldFile, read_gold
from toikake.tipqa.evaluation.questions import Regime
from toikake.tipqa.model.reader import load_reader
from toikake.tipqa.model.windows import WINDOW_TOKENS
from toikake.tipqa.training.examples import ExampleMix

# Of the same size as the other tasks' backbone, and already taught to match passages to questions.
READER_BACKBONE = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_DEFAULT_THRESHOLDS = {"phrase": 0.5, "sentences": 0.4}  # for a reader trained without --dev
_STYLES: dict[Regime, set[Style]] = {
    "factoid": {"phrase"},
    "tip": {"sentences"},
    "mixed": {"phrase", "sentences"},
}


def train_reader(
    job: TrainingJob,
    regime: Regime,
    mix: ExampleMix,
    skipped: Sequence[int],
    tell: Callable[[str], None],
) -> Manifest:
    job.begin()
    files = _regime_files(job, regime, tell)
    held_out = read_gold(job.dev, job.texts, job.seed)
    questions = [gold for file in files for gold in file.questions]
    styles = {gold.style for gold in questions if gold.answers}
    if not questions or not (styles or job.base):
        raise InputError(
            f"no answered question for the {regime} regime: factoid takes SQuAD files of "
            "short answers, and tip takes labelled posts or SQuAD files of long ones"
        )
    backbone = _without(job.choose_backbone(READER_BACKBONE), skipped)
    if backbone_config(backbone).get("max_position_embeddings", WINDOW_TOKENS) < WINDOW_TOKENS:
        raise ModelError(f"{backbone.name} reads fewer than {WINDOW_TOKENS} tokens; choose another")
    if job.adapter.epochs:
        from toikake.tipqa.training.transformer import train_transformer

        train_transformer(job, backbone, questions, mix)
    elif backbone != job.inherited.backbone:
        raise CallError("a reader with fewer layers than its base must train; leave out --epochs 0")
    else:
        job.keep_from_base()
    learnt = {*styles, *job.inherited.labels.get("styles", ())}
    regime = next(name for name, own in _STYLES.items() if own == learnt)
    settings = {"thresholds": _DEFAULT_THRESHOLDS, **job.inherited.settings, "regime": regime}
    used = [*(file.name for file in files), *map(data_name, mix.non_answers.paths)]
    manifest = job.describe(
        {"styles": sorted(learnt)}, settings, backbone, used if job.adapter.epochs else ()
    )
    if not held_out:
        return job.finish(manifest, {})
    from toikake.tipqa.training.calibration import calibrate

    reader = load_reader(job.draft, "cuda" if job.adapter.device == "cuda" else "cpu")
    reader, scores = calibrate(reader, held_out, random.Random(job.seed))
    settings |= {"thresholds": reader.thresholds, "choice": asdict(reader.choice)}
    return job.finish(replace(manifest, settings=settings), scores)


def _without(backbone: Backbone, skipped: Sequence[int]) -> Backbone:
    if skipped and not runs_in_int8(backbone):
        raise CallError(f"{backbone.name} is not laid out as BERT; leave out --skip-layer")
    numbers = {*skipped, *(number for number in backbone.skipped if number <= backbone.layers)}
    if not numbers < set(range(1, backbone.layers + 1)):
        raise CallError(f"--skip-layer takes some, but not all, of 1 to {backbone.layers}")
    return replace(backbone, skipped=tuple(sorted(numbers)))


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
