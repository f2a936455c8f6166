"""Training the `segments` model: for each language, two CRFs and the weights for repeats."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from toikake.core.errors import InputError
from toikake.core.manifest import FORMAT_VERSION, Manifest
from toikake.core.segments import TYPES
from toikake.corpora.labelled import read_labelled
from toikake.encoder.job import TrainingJob, copy_model, data_name
from toikake.segmenter.evaluation.segments import f1_summary
from toikake.segmenter.model.crf import Features, load_crfs
from toikake.segmenter.model.cues import Cues, cues_of
from toikake.segmenter.model.features import post_features
from toikake.segmenter.model.pipeline import load_segmenter
from toikake.segmenter.model.repeats import earlier_indexes, pair_features, segment_cues
from toikake.segmenter.model.schemes import to_tags
from toikake.segmenter.model.sentences import load_splitter
from toikake.segmenter.model.spans import ROLES, SpanCalibration
from toikake.segmenter.model.tagger import BASE_FOLDER, TAGS, Tagger, load_tagger, with_scores
from toikake.segmenter.training.calibration import fit_calibration
from toikake.segmenter.training.crf import Tagging, train_crfs
from toikake.segmenter.training.gold import GoldPost, gold_posts, varied, without_questions
from toikake.text.language import LANGUAGES

_ROLE_L1, _TYPED_L1 = 0.1, 0.2  # these drop features; the typed CRF has more weights to store
_TYPED_EASING = 5  # of the L2 penalty: each typed tag has far fewer examples than a role
_ITERATIONS = 60  # bounds the time, which grows with the square of the tags
# A better model's predictions are smoother than labels, and repay a closer fit.
_PREDICTED_EASING, _PREDICTED_ITERATIONS = 2, 100
_FEWEST_REPEATS = 100  # with fewer, the shipped weights serve better


def train_segments(
    job: TrainingJob, tell: Callable[[str], None], predictions: Sequence[Path] = ()
) -> Manifest:
    """`predictions` are a better model's results. They teach only types, and add no feature."""
    job.begin()
    splitter = load_splitter()
    posts = gold_posts(read_labelled(job.files, job.texts), splitter)
    predicted = gold_posts(read_labelled(predictions), splitter) if predictions else []
    dev = read_labelled(job.dev, job.texts) if job.dev else []
    languages = [lang for lang in LANGUAGES if any(post.lang == lang for post in posts)]
    if not languages:
        raise InputError("no labelled post has Japanese or English text")
    if job.base:
        copy_model(job.base, job.draft / BASE_FOLDER)
    settings: dict[str, Any] = {"adapted": job.base is not None}
    for lang in languages:
        own = [post for post in posts if post.lang == lang]
        own_dev = [post for post in gold_posts(dev, splitter) if post.lang == lang]
        tell(f"training on {len(own):,} posts in {lang}")
        settings[lang] = _train_tagger(job, own, [p for p in predicted if p.lang == lang], own_dev)
    labels = {"languages": languages, "types": list(TYPES), "roles": list(ROLES)}
    manifest = job.describe(labels, settings, data=map(data_name, [*job.files, *predictions]))
    if any(settings[lang]["rough_words"] for lang in languages):
        manifest = replace(manifest, format=FORMAT_VERSION)  # 0.1.0 would give it MeCab's words
    return job.finish(manifest, f1_summary(load_segmenter([job.draft], fast=True), dev))


def _train_tagger(
    job: TrainingJob,
    posts: Sequence[GoldPost],
    predicted: Sequence[GoldPost],
    dev: Sequence[GoldPost],
) -> dict[str, Any]:
    """Write the CRFs of the posts' language, and return what was fitted beside them."""
    lang, rng = posts[0].lang, random.Random(job.seed)
    base = load_tagger(lang, job.base) if job.base else None
    posts = [varied(post, rng) for post in (*posts, *without_questions(posts, rng))]
    typed = [*posts, *predicted]
    rough = base is None or base.rough_words  # the two read the same features
    features = [_features(post, rough) for post in typed]
    scored = [with_scores(own, *base.evidence([own])) for own in features] if base else features
    tags = [to_tags(post.chunks, len(post.units)) for post in typed]
    l2 = _penalty(posts)
    easing, iterations = (
        (_PREDICTED_EASING, _PREDICTED_ITERATIONS) if predicted else (1, _ITERATIONS)
    )
    taggings = [
        Tagging(ROLES, [post.roles for post in posts], _ROLE_L1, l2, _ITERATIONS),
        Tagging(TAGS, tags, _TYPED_L1, l2 / _TYPED_EASING / easing, iterations),
    ]
    path = job.draft / f"{lang}.safetensors"
    train_crfs(scored, [post.source for post in posts], taggings, path)
    tagger = Tagger(load_crfs(path), SpanCalibration(), {}, base, rough)
    calibration = fit_calibration(
        dev,
        lambda post: tagger.evidence([_features(post, rough)])[0].places,
        (base or tagger).calibration,
    )
    repeats = _repeat_weights(posts, features[: len(posts)], tagger)
    repeats = repeats or dict((base or load_tagger(lang)).repeat_weights)
    return {"calibration": asdict(calibration), "repeats": repeats, "rough_words": rough}


def _penalty(posts: Sequence[GoldPost]) -> float:
    """The L2 penalty: strong for the shipped data, and weak enough for a few hundred posts."""
    return math.sqrt(len(posts)) / 8


def _cues(post: GoldPost, rough: bool) -> list[Cues]:
    return [cues_of(unit.text, post.lang, rough) for unit in post.units]


def _features(post: GoldPost, rough: bool) -> Features:
    return post_features(post.units, _cues(post, rough), post.lang)


def _repeat_weights(
    posts: Sequence[GoldPost], features: Sequence[Features], tagger: Tagger
) -> dict[str, float] | None:
    inputs, outcomes = [], []
    for post, own in zip(posts, features, strict=True):
        if len(post.spans) < 2:
            continue
        cues, types = _cues(post, tagger.rough_words), tagger.evidence([own])[0].types
        asked = [segment_cues(span, post.units, cues, types[span.core]) for span in post.spans]
        for later in range(len(asked)):
            for earlier in earlier_indexes(later):
                inputs.append(pair_features(asked, earlier, later))
                outcomes.append(post.ask_the_same(earlier, later))
    if min(outcomes.count(True), outcomes.count(False)) < _FEWEST_REPEATS:
        return None
    vectorizer = DictVectorizer(sparse=False)
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=500)
    model.fit(vectorizer.fit_transform(inputs), outcomes)
    return dict(zip(vectorizer.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
