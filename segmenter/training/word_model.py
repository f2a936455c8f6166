"""Training the linear model over a lone question's words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from toikake.core.atomic import atomic_path
from toikake.core.segments import CATEGORIES, TYPES, LabelledPost
from toikake.corpora.public_sets import LabelledQuestion, segments_as_questions
from toikake.segmenter.model.crf import pack_names
from toikake.segmenter.model.encoding import levelled
from toikake.segmenter.model.word_model import ALWAYS, WORD_MODEL_FILE, word_features
from toikake.segmenter.training.crf import common_features

WEIGHT_BY_PEOPLE = 4  # in NF-CATS their labels are a fifth of the rows, and all of five categories
_NEGLIGIBLE = 0.2  # features with no greater weight are dropped, to keep the file small
_UNSEEN = -5  # a full margin against a label without examples, at some twenty features a question


def train_word_model(
    posts: Sequence[LabelledPost], lone: Sequence[LabelledQuestion], folder: Path, seed: int
) -> None:
    questions = [*segments_as_questions(posts), *lone]
    sources = [p.post.title + p.post.body for p in posts for _ in p.segments] + [
        q.text for q in lone
    ]
    features = [word_features(levelled(question.text)) for question in questions]
    names = sorted({ALWAYS, *common_features([[own] for own in features], sources)})
    rows = TfidfVectorizer(analyzer=list, vocabulary=names, use_idf=False).fit_transform(features)
    weights = np.zeros((len(names), len(TYPES) + len(CATEGORIES)), np.float16)
    for facet, labels, first in (("type", TYPES, 0), ("category", CATEGORIES, len(TYPES))):
        known = [number for number, question in enumerate(questions) if getattr(question, facet)]
        given = np.array([getattr(questions[number], facet) for number in known])
        counts = [WEIGHT_BY_PEOPLE if questions[number].by_people else 1 for number in known]
        for column, label in enumerate(labels, first):
            if 0 < sum(wanted := given == label) < len(given):
                svm = LinearSVC(fit_intercept=False, dual=True, tol=0.01, random_state=seed)
                weights[:, column] = svm.fit(rows[known], wanted, counts).coef_[0]
            else:
                weights[names.index(ALWAYS), column] = _UNSEEN
    kept = np.flatnonzero(np.abs(weights).max(axis=1) > _NEGLIGIBLE)
    spelt = pack_names(names[row] for row in kept)
    with atomic_path(folder / WORD_MODEL_FILE) as scratch:
        save_file({"features": spelt, "weights": weights[kept]}, scratch)
