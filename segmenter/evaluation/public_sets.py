"""Checks against labels by people, whose schemes are mapped onto ours."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from toikake.core.post import Post
from toikake.core.scores import NO_LABEL, Table, Tally, accuracy, class_tallies, compare, confusion
from toikake.core.segments import TYPES, Segment
from toikake.segmenter.model.classifier import Classifier
from toikake.segmenter.model.pipeline import Segmenter

# What we say of a post's questions, and the QUEST ratings of which one must reach a half.
_QUEST: dict[str, tuple[Callable[[Sequence[Segment]], bool], tuple[str, ...]]] = {
    "how-to": (
        lambda questions: any(q.type == "how-to" for q in questions),
        ("question_type_instructions", "question_type_procedure"),
    ),
    "reason": (
        lambda questions: any(q.type == "reason" for q in questions),
        ("question_type_reason_explanation",),
    ),
    # The same rating, which is given to any wish for an explanation and not only for a cause.
    "explanation": (
        lambda questions: any(q.type in ("reason", "description") for q in questions),
        ("question_type_reason_explanation",),
    ),
    "comparison": (
        lambda questions: any(q.category == "comparison" for q in questions),
        ("question_type_compare",),
    ),
    "several intents": (lambda questions: len(questions) > 1, ("question_multi_intent",)),
}
# Endings of NIILC's answer types; any other is a name or a short value.
_NIILC = {
    "time": ("日付表現", "時代表現", "時刻表現", "曜日表現", "期間", "時間"),
    "location": (
        "国名",
        "市区町村名",
        "都道府県州名",
        "地域名",
        "島名",
        "湖沼名",
        "海洋名",
        "地名_その他",
    ),
    "description": ("説明文",),
}


def score_quest(segmenter: Segmenter, rated: Iterable[tuple[Post, Mapping[str, float]]]) -> Table:
    gold: dict[str, set[int]] = {name: set() for name in _QUEST}
    predicted: dict[str, set[int]] = {name: set() for name in _QUEST}
    posts = 0
    for posts, (post, ratings) in enumerate(rated, 1):
        questions = segmenter.segment(post).questions
        for name, (we_say, keys) in _QUEST.items():
            if any(ratings.get(key, 0) >= 0.5 for key in keys):
                gold[name].add(posts)
            if we_say(questions):
                predicted[name].add(posts)
    return {
        name: compare(gold[name], predicted[name]).scores()
        | {"f1 of always yes": Tally(len(gold[name]), len(gold[name]), posts).f1}
        for name in _QUEST
    }


def score_niilc(
    segmenter: Segmenter, classifier: Classifier, questions: Sequence[tuple[str, str]]
) -> dict[str, Any]:
    results = [classifier.classify(text) for text, _ in questions]
    pairs = [
        (_our_type(answer_type), result.type or NO_LABEL)
        for (_, answer_type), result in zip(questions, results, strict=True)
        if answer_type.strip("- ")
    ]
    found = [bool(segmenter.segment(Post(body=text)).segments) for text, _ in questions]
    return {
        "found as a question": sum(found) / len(found),
        "called factoid": sum(result.category == "factoid" for result in results) / len(results),
        "type accuracy": accuracy(pairs),
        "types": {name: t.scores() for name, t in class_tallies(pairs, TYPES).items() if t.gold},
        "confusion": confusion(pairs),
    }


def _our_type(answer_type: str) -> str:
    return next((kind for kind, ends in _NIILC.items() if answer_type.endswith(ends)), "name")
