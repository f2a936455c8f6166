"""Scoring predicted answers against gold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from toikake.core.scores import mean
from toikake.core.segments import Span
from toikake.text.normal import normalise
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.model.decoding import CORRECT_OVERLAP

LEVELS = CORRECT, PARTLY_CORRECT, WRONG = "correct", "partly correct", "wrong"

Row = dict[str, float | None]


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str = ""  # empty for no answer
    span: Span | None = None  # None too for text that is not in the context
    score: float | None = None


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
    overlap = characters = max(character_f1(text, wanted) for wanted in texts)
    if predicted.span:
        overlap = max(overlap_f1(predicted.span, span) for span in gold.answers)
    return Outcome(gold, predicted, text in texts, characters, overlap)


def overlap_f1(left: Span, right: Span) -> float:
    shared = max(0, min(left[1], right[1]) - max(left[0], right[0]))
    return 2 * shared / (left[1] - left[0] + right[1] - right[0])


def character_f1(left: str, right: str) -> float:
    """SQuAD's F1 with characters for words, as JSQuAD is scored."""
    shared = (Counter(left) & Counter(right)).total()
    return 2 * shared / (len(left) + len(right)) if shared else float(left == right)


def summarise(outcomes: Sequence[Outcome]) -> Row:
    return {
        "n": len(outcomes),
        "EM": mean(outcome.exact for outcome in outcomes),
        "char F1": mean(outcome.character_f1 for outcome in outcomes),
        "overlap F1": mean(outcome.overlap_f1 for outcome in outcomes),
        **level_shares([outcome.level for outcome in outcomes]),
    }


def no_answer_scores(outcomes: Sequence[Outcome]) -> Row:
    said = [not outcome.gold.answers for outcome in outcomes if not outcome.predicted.text]
    unanswered = sum(not outcome.gold.answers for outcome in outcomes)
    return {
        "unanswered": unanswered,
        "precision": mean(said),
        "recall": sum(said) / unanswered if unanswered else None,
        "F1": 2 * sum(said) / (len(said) + unanswered) if unanswered else None,
    }


def level_shares(levels: Sequence[str]) -> Row:
    return {name: mean(level == name for level in levels) for name in LEVELS}


def _normalised(text: str) -> str:
    return " ".join(normalise(text).split()).rstrip("。.")
