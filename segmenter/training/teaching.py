"""What several `types` models together make of unlabelled posts, for one model to learn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from toikake.core.models import Device
from toikake.core.post import Post
from toikake.corpora.labelled import read_labelled
from toikake.encoder.runtime import softmax
from toikake.segmenter.model.classifier import Classifier, load_classifier
from toikake.segmenter.model.layout import lay_out
from toikake.segmenter.model.pipeline import Segmenter
from toikake.segmenter.model.spans import Place, SpanCalibration, candidates, choose
from toikake.segmenter.model.units import Unit, post_units
from toikake.text.language import LANGUAGES

_TEMPERATURE = 1.25  # of the mean logits, which are a little too sure


class TaughtQuestion(NamedTuple):
    core: int  # the index of the sentence
    text: str  # of its whole segment
    types: list[float]
    categories: list[float]


class TaughtPost(NamedTuple):
    units: Sequence[Unit]
    places: list[Place]
    questions: list[TaughtQuestion]


def read_taught(
    files: Sequence[Path], crfs: Segmenter, teachers: Sequence[Path], device: Device
) -> list[TaughtPost]:
    if not files:
        return []
    posts = [labelled.post for labelled in read_labelled(files, needs_segments=False)]
    thorough = [replace(load_classifier(one, device), least_read={}) for one in teachers]
    return list(taught_posts(posts, crfs, thorough))


def taught_posts(
    posts: Iterable[Post], crfs: Segmenter, teachers: Sequence[Classifier]
) -> Iterator[TaughtPost]:
    for post in posts:
        layout = lay_out(post.title, post.body, None)
        units = post_units(post, layout, crfs.splitter.split_all([layout])[0])
        units = [unit for unit in units if unit.lang == layout.lang]
        if layout.lang in LANGUAGES and any(unit.can_ask for unit in units):
            yield _taught(post, units, layout.lang, crfs, teachers)


def _taught(
    post: Post, units: Sequence[Unit], lang: str, crfs: Segmenter, teachers: Sequence[Classifier]
) -> TaughtPost:
    """Each teacher reads a question in its post and again alone, and errs in different places."""
    analyses = [replace(crfs, classifier=one).analyse([units], lang)[0] for one in teachers]
    mean = np.mean([analysis.evidence.places for analysis in analyses], axis=0)
    places = list(map(Place._make, mean.tolist()))
    questions = []
    for span in choose(candidates(units, places, SpanCalibration()), places):
        first, last = units[span.start], units[span.end - 1]
        text = (post.title if first.field == "title" else post.body)[first.start : last.end]
        readings = [teacher.question_logits(text) for teacher in teachers]
        for teacher, analysis in zip(teachers, analyses, strict=True):
            assert analysis.reading
            core, head = analysis.reading.vectors[span.core], teacher.transformer.head
            readings.append((head("kind", core), head("category", core)))
        types, categories = (
            softmax(np.mean(logits, axis=0) / _TEMPERATURE).tolist()
            for logits in zip(*readings, strict=True)
        )
        questions.append(TaughtQuestion(span.core, text, types, categories))
    return TaughtPost(units, places, questions)
