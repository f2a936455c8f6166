"""Scoring the classifier on lone questions, beside Bolotova et al.'s baseline."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from toikake.core.scores import (
    NO_LABEL,
    Mistake,
    Table,
    accuracy,
    calibration_error,
    class_tallies,
    confusion,
    label_scores,
    tally_table,
    worst_errors,
)
from toikake.core.segments import CATEGORIES, TYPES
from toikake.corpora.public_sets import LabelledQuestion
from toikake.segmenter.model.classifier import Classifier
from toikake.text.asking import QUESTION_MARKS
from toikake.text.language import detect_language
from toikake.text.words import split_words

_UNMARK = str.maketrans(dict.fromkeys(QUESTION_MARKS))


def score_questions(
    classifier: Classifier,
    questions: Sequence[LabelledQuestion],
    baseline_data: Sequence[LabelledQuestion] = (),
) -> dict[str, Any]:
    results = [classifier.classify(question.text) for question in questions]
    scores: dict[str, Any] = {"overall": {}}
    mistakes: list[Mistake] = []
    for facet, labels in (("type", TYPES), ("category", CATEGORIES)):
        rows = [(q, r) for q, r in zip(questions, results, strict=True) if getattr(q, facet)]
        if not rows:
            continue
        # Text judged to ask nothing has no type, which counts as a wrong one.
        pairs = [(getattr(q, facet), getattr(r, facet) or NO_LABEL) for q, r in rows]
        sureness = [max(getattr(r, f"{facet}_scores").values()) for _, r in rows]
        systems = {"toikake": pairs}
        if baseline := _tfidf_baseline(baseline_data, facet):
            guesses = baseline([question.text for question, _ in rows])
            systems["TF-IDF"] = [(gold, g) for (gold, _), g in zip(pairs, guesses, strict=True)]
        for system, own in systems.items():
            scores["overall"][f"{facet}, {system}"] = label_scores(own)
            if by_people := [pair for pair, (q, _) in zip(own, rows, strict=True) if q.by_people]:
                scores["overall"][f"{facet}, {system}, labelled by people"] = label_scores(
                    by_people
                )
        outcomes = [(sure, gold == got) for sure, (gold, got) in zip(sureness, pairs, strict=True)]
        scores["overall"][f"{facet}, toikake"]["calibration error"] = calibration_error(outcomes)
        scores[facet] = _by_class(systems, labels)
        scores[f"{facet} confusion"] = confusion(pairs)
        mistakes += [
            Mistake(question.text, gold, got, sure)
            for (question, _), (gold, got), sure in zip(rows, pairs, sureness, strict=True)
            if gold != got
        ]
    scores["errors"] = worst_errors(mistakes)
    unmarked = [
        (result.category, classifier.classify(bare).category)
        for question, result in zip(questions, results, strict=True)
        if (bare := question.text.translate(_UNMARK)) != question.text and bare.strip()
    ]
    if unmarked:
        scores["same category without the question mark"] = accuracy(unmarked)
    return scores


def _by_class(systems: Mapping[str, Sequence[tuple[str, str]]], labels: Sequence[str]) -> Table:
    table = tally_table(class_tallies(systems["toikake"], labels))
    for name, tally in class_tallies(systems.get("TF-IDF", ()), table).items():
        table[name]["TF-IDF f1"] = tally.f1
    return table


def _tfidf_baseline(
    questions: Sequence[LabelledQuestion], facet: str
) -> Callable[[Sequence[str]], Sequence[str]] | None:
    """Logistic regression on the TF-IDF of word unigrams and bigrams."""
    labelled = [(q.text, getattr(q, facet)) for q in questions if getattr(q, facet)]
    if len({label for _, label in labelled}) < 2:
        return None
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    def words(text: str) -> list[str]:
        return split_words(text, detect_language(text)).forms

    model = make_pipeline(
        TfidfVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=30, class_weight="balanced", max_iter=300),
    ).fit(*zip(*labelled, strict=True))
    return lambda texts: [str(label) for label in model.predict(texts)]
