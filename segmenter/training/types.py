"""Training the `types` model: the adapter, the word model, and their calibration."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from toikake.core.errors import CallError
from toikake.core.manifest import Manifest
from toikake.core.segments import CATEGORIES, TYPES, LabelledPost
from toikake.corpora.public_sets import (
    LabelledQuestion,
    read_typed,
    segments_as_questions,
)
from toikake.encoder.hub import DEFAULT_BACKBONE
from toikake.encoder.job import TrainingJob, data_name
from toikake.encoder.runtime import load_transformer
from toikake.segmenter.evaluation.questions import score_questions
from toikake.segmenter.evaluation.segments import f1_summary
from toikake.segmenter.model.classifier import Classifier, as_classifier
from toikake.segmenter.model.pipeline import LEAST_READ, Segmenter, load_segmenter
from toikake.segmenter.model.spans import ROLES
from toikake.segmenter.model.word_model import WORD_MODEL_FILE, load_word_model
from toikake.segmenter.training.calibration import fit_calibration, fit_temperature
from toikake.segmenter.training.gold import gold_posts
from toikake.segmenter.training.teaching import read_taught
from toikake.segmenter.training.word_model import train_word_model

_TO_RELEARN_WORDS = 10_000  # questions; with fewer, an adapted model keeps its base's
_LEAST_READ = {"ja": LEAST_READ}  # in English, it would cost about 0.005 of segment F1


def train_types(
    job: TrainingJob,
    balanced: bool = False,
    beside: Sequence[Path] = (),
    teachers: Sequence[Path] = (),
    unlabelled: Sequence[Path] = (),
) -> Manifest:
    """`beside` are the `sentences` and `segments` models that the scores are calibrated with.

    The adapter also learns what the `teachers`, together, make of the `unlabelled` posts.
    """
    if bool(teachers) != bool(unlabelled) or (teachers and not job.adapter.epochs):
        raise CallError("--teacher and --unlabelled go together, and need an epoch or more")
    job.begin()
    backbone = job.choose_backbone(DEFAULT_BACKBONE)
    segmenter = load_segmenter(beside, fast=True)
    posts, questions = read_typed(job.files, job.texts)
    dev, dev_questions = read_typed(job.dev, job.texts) if job.dev else ([], [])
    if job.adapter.epochs:
        from toikake.segmenter.training.transformer import train_transformer

        gold = gold_posts(posts, segmenter.splitter)
        taught = read_taught(unlabelled, segmenter, teachers, job.adapter.device)
        train_transformer(job, backbone, gold, questions, taught, balanced)
    else:
        job.keep_from_base()
    if job.base and len(questions) + sum(len(p.segments) for p in posts) < _TO_RELEARN_WORDS:
        job.keep_from_base(WORD_MODEL_FILE)
    else:
        train_word_model(posts, questions, job.draft, job.seed)

    dev_questions += segments_as_questions(dev)
    parts = load_transformer(job.draft, backbone), load_word_model(job.draft)
    # Where dev is too small to fit on, an adapted model keeps its base's calibration.
    uncalibrated = as_classifier(*parts, job.inherited.settings | {"least_read": _LEAST_READ})
    settings = _calibrate(segmenter, uncalibrated, dev, dev_questions)
    classifier = as_classifier(*parts, settings)
    scores = f1_summary(replace(segmenter, classifier=classifier), dev)
    if dev_questions:
        overall = score_questions(classifier, dev_questions)["overall"]
        scores |= {
            f"{name.partition(',')[0]} accuracy": row["accuracy"]
            for name, row in overall.items()
            if name.endswith("toikake")
        }
    labels = {"types": list(TYPES), "categories": list(CATEGORIES), "roles": list(ROLES)}
    data = map(data_name, [*job.files, *unlabelled])
    return job.finish(job.describe(labels, settings, backbone, data), scores)


def _calibrate(
    segmenter: Segmenter,
    classifier: Classifier,
    posts: Sequence[LabelledPost],
    questions: Sequence[LabelledQuestion],
) -> dict[str, Any]:
    blending = replace(segmenter, classifier=classifier)
    calibration = fit_calibration(
        gold_posts(posts, segmenter.splitter),
        lambda post: blending.analyse([post.units], post.lang)[0].evidence.places,
        classifier.calibration,
    )
    logits = [(question, *classifier.question_logits(question.text)) for question in questions]
    types = [(own, TYPES.index(q.type)) for q, own, _ in logits if q.type]
    categories = [(own, CATEGORIES.index(q.category)) for q, _, own in logits if q.category]
    return {
        "least_read": classifier.least_read,
        "calibration": asdict(calibration),
        "type_temperature": fit_temperature(types, classifier.type_temperature),
        "category_temperature": fit_temperature(categories, classifier.category_temperature),
    }
