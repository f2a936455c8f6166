"""Scoring predicted answers against gold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from toikake.core.scores import mean
from toikake.core.segments import Span
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.evaluation.statistics import Row
from toikake.tipqa.model.decoding import CORRECT_OVERLAP

LEVELS = CORRECT, PARTLY_CORRECT, WRONG = "correct", "partly correct", "wrong"

_WRITTEN_SHARE = 0.05  # of a system's answers; fewer that are not in their contexts are slips


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str = ""  # empty for no answer
    span: Span | None = None  # None too for text that is not in the context
    score: float | None = None

    @property
    def is_written(self) -> bool:
        return bool(self.text) and self.span is None


@dataclass(frozen=True, slots=True)
class Outcome:
    gold: GoldQuestion
    predicted: Prediction
    exact: bool
    character_f1: float
    overlap_f1: float

    @property
    def level(self) -> str:
        if self.overlap_f1 >= CORRECT_OVERLAP:
            return CORRECT
        return PARTLY_CORRECT if self.overlap_f1 else WRONG


def grade(gold: GoldQuestion, predicted: Prediction) -> Outcome:
    """Each measure takes the best of the gold answers. No answer matches only no answer."""
    if not gold.answers or not predicted.text:
        agreed = not gold.answers and not predicted.text
        return Outcome(gold, predicted, agreed, float(agreed), float(agreed))
    text = _normalised(predicted.text)
    texts = [_normalised(gold.context[start:end]) for start, end in gold.answers]
    characters = max(character_f1(text, wanted) for wanted in texts)
    overlap = best_overlap(predicted.span, gold.answers)
    return Outcome(gold, predicted, text in texts, characters, overlap)


def writes_freely(outcomes: Sequence[Outcome]) -> bool:
    """Whether a system writes its answers, so that where they lie cannot tell if they are right."""
    written = mean(one.predicted.is_written for one in outcomes if one.predicted.text)
    return (written or 0) >= _WRITTEN_SHARE


def best_overlap(span: Span | None, answers: Sequence[Span]) -> float:
    return max((overlap_f1(span, answer) for answer in answers if span), default=0.0)


def overlap_f1(left: Span, right: Span) -> float:
    shared = max(0, min(left[1], right[1]) - max(left[0], right[0]))
    return 2 * shared / (left[1] - left[0] + right[1] - right[0])


def character_f1(left: str, right: str) -> float:
    """SQuAD's F1 with characters for words, as JSQuAD is scored."""
    shared = (Counter(left) & Counter(right)).total()
    return 2 * shared / (len(left) + len(right)) if shared else float(left == right)


def measured(outcomes: Sequence[Outcome], is_free: bool) -> dict[str, list[float]]:
    """Each measure's value for each outcome. Free text has none of those that go by position."""
    placed = () if is_free else outcomes
    return {
        "EM": [outcome.exact for outcome in outcomes],
        "char F1": [outcome.character_f1 for outcome in outcomes],
        "overlap F1": [outcome.overlap_f1 for outcome in placed],
        **{level: [outcome.level == level for outcome in placed] for level in LEVELS},
    }


def summarise(outcomes: Sequence[Outcome], is_free: bool = False) -> Row:
    means = {name: mean(values) for name, values in measured(outcomes, is_free).items()}
    return {"n": len(outcomes), **means}


def no_answer_scores(outcomes: Sequence[Outcome]) -> Row:
    said = [not outcome.gold.answers for outcome in outcomes if not outcome.predicted.text]
    unanswered = sum(not outcome.gold.answers for outcome in outcomes)
    return {
        "unanswered": unanswered,
        "precision": mean(said),
        "recall": sum(said) / unanswered if unanswered else None,
        "F1": 2 * sum(said) / (len(said) + unanswered) if unanswered else None,
    }


def _normalised(text: str) -> str:
    """As JGLUE's script does, which leaves width and all other marks as they are."""
    return " ".join(text.lower().rstrip("。").split())
