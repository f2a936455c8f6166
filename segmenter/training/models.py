"""From labelled files to a whole model folder, for each of the segmenter's tasks."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toikake.core.errors import InputError, ModelError
from toikake.core.manifest import Manifest, read_manifest, remove_checkpoints, write_manifest
from toikake.core.segments import CATEGORIES, TYPES
from toikake.corpora.labelled import LabelledPost, read_labelled
from toikake.corpora.public_sets import (
    LabelledQuestion,
    read_split_texts,
    read_typed,
    segments_as_questions,
)
from toikake.encoder.runtime import load_transformer
from toikake.segmenter.evaluation.boundaries import our_splitter, score_boundaries
from toikake.segmenter.evaluation.questions import score_questions
from toikake.segmenter.evaluation.segments import score_segments
from toikake.segmenter.model.classifier import Classifier, as_classifier
from toikake.segmenter.model.pipeline import Segmenter, load_segmenter
from toikake.segmenter.model.sentences import load_splitter
from toikake.segmenter.model.spans import ROLES
from toikake.segmenter.model.tagger import BASE_FOLDER, load_tagger
from toikake.segmenter.model.word_model import WORDING_FILE, load_wording
from toikake.segmenter.training.calibration import fit_calibration, fit_temperature
from toikake.segmenter.training.gold import gold_posts
from toikake.segmenter.training.sentences import train_sentences
from toikake.segmenter.training.tagger import train_tagger
from toikake.segmenter.training.word_model import train_wording
from toikake.text.language import LANGUAGES

if TYPE_CHECKING:
    from toikake.segmenter.training.transformer import Recipe

_TO_RELEARN_WORDING = 10_000  # questions; with fewer, an adapted model keeps its base's


@dataclass(frozen=True)
class Files:
    train: Sequence[Path]
    dev: Sequence[Path] = ()  # to calibrate and score on
    texts: Sequence[Path] = ()  # the posts that records of labels alone refer to

    @property
    def names(self) -> list[str]:
        return ["/".join(path.parts[-2:]) for path in self.train]


def train_sentences_model(files: Files, folder: Path, seed: int = 0) -> Manifest:
    dev = [text for path in files.dev for text in read_split_texts(path)]
    posts = read_labelled(files.train, files.texts, needs_segments=False)
    languages = train_sentences(posts, folder, seed)
    manifest = Manifest("sentences", labels={"languages": languages}, data=files.names)
    write_manifest(folder, manifest)
    split = our_splitter(load_splitter(folder))
    return _finish(
        folder, manifest, {"boundary F1": score_boundaries(split, dev).f1} if dev else {}
    )


def train_segments_model(
    files: Files,
    folder: Path,
    base: Path | None = None,
    seed: int = 0,
    on_language: Callable[[str, int], None] = lambda lang, posts: None,
) -> Manifest:
    splitter = load_splitter()
    posts = gold_posts(read_labelled(files.train, files.texts), splitter)
    dev = read_labelled(files.dev, files.texts) if files.dev else []
    languages = [lang for lang in LANGUAGES if any(post.lang == lang for post in posts)]
    if not languages:
        raise InputError("no labelled post has Japanese or English text")
    if base:
        _check_base(base, folder, "segments")
        shutil.copytree(base, folder / BASE_FOLDER, dirs_exist_ok=True)
    settings: dict[str, Any] = {"adapted": base is not None}
    for lang in languages:
        own = [post for post in posts if post.lang == lang]
        own_dev = [post for post in gold_posts(dev, splitter) if post.lang == lang]
        on_language(lang, len(own))
        start = load_tagger(lang, base) if base else None
        settings[lang] = train_tagger(own, own_dev, start, folder, seed)
    labels = {"languages": languages, "types": list(TYPES), "roles": list(ROLES)}
    manifest = Manifest("segments", labels=labels, data=files.names, settings=settings)
    write_manifest(folder, manifest)
    return _finish(folder, manifest, _segment_scores(load_segmenter([folder], fast=True), dev))


def train_types_model(
    files: Files,
    folder: Path,
    recipe: "Recipe",
    on_step: Callable[[int, int, float], None],
    beside: Sequence[Path] = (),
) -> Manifest:
    """`beside` are the `sentences` and `segments` models that the scores are calibrated with."""
    from toikake.segmenter.training.transformer import train_adapter

    segmenter = load_segmenter(beside, fast=True)
    posts, questions = read_typed(files.train, files.texts)
    dev, dev_questions = read_typed(files.dev, files.texts) if files.dev else ([], [])
    if recipe.base:
        _check_base(recipe.base, folder, "types")
    train_adapter(gold_posts(posts, segmenter.splitter), questions, recipe, folder, on_step)
    if recipe.base and len(questions) + sum(len(p.segments) for p in posts) < _TO_RELEARN_WORDING:
        shutil.copyfile(recipe.base / WORDING_FILE, folder / WORDING_FILE)
    else:
        train_wording(posts, questions, folder, recipe.schedule.seed)

    dev_questions += segments_as_questions(dev)
    # Where dev is too small to fit on, an adapted model keeps its base's calibration.
    inherited = read_manifest(recipe.base) if recipe.base else Manifest("types")
    parts = load_transformer(folder, recipe.backbone), load_wording(folder)
    classifier = as_classifier(*parts, inherited.settings)
    settings = _calibrate(segmenter, classifier, dev, dev_questions)
    labels = {"types": list(TYPES), "categories": list(CATEGORIES), "roles": list(ROLES)}
    data = list(dict.fromkeys([*inherited.data, *files.names]))
    manifest = Manifest("types", recipe.backbone, labels, data, settings)
    write_manifest(folder, manifest)
    classifier = as_classifier(*parts, settings)
    scores = _segment_scores(replace(segmenter, classifier=classifier), dev)
    if dev_questions:
        overall = score_questions(classifier, dev_questions)["overall"]
        scores |= {
            f"{name.partition(',')[0]} accuracy": row["accuracy"]
            for name, row in overall.items()
            if name.endswith("toikake")
        }
    return _finish(folder, manifest, scores)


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
        "calibration": asdict(calibration),
        "type_temperature": fit_temperature(types, classifier.type_temperature),
        "category_temperature": fit_temperature(categories, classifier.category_temperature),
    }


def _check_base(base: Path, folder: Path, task: str) -> None:
    read_manifest(base, task)
    if folder.resolve().is_relative_to(base.resolve()):
        raise ModelError(f"{folder}: would overwrite the model that it adapts; give another -o")


def _segment_scores(segmenter: Segmenter, dev: Sequence[LabelledPost]) -> dict[str, float]:
    rows = score_segments((post, segmenter.segment(post.post)) for post in dev)["segments"]
    return {f"{name} F1": row["f1"] for name, row in rows.items()}


def _finish(folder: Path, manifest: Manifest, scores: dict[str, float]) -> Manifest:
    manifest = replace(manifest, scores={name: round(score, 4) for name, score in scores.items()})
    write_manifest(folder, manifest)
    remove_checkpoints(folder)
    return manifest
