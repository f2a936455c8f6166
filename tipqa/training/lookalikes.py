"""Factoid questions that a passage seems to answer, but that ask about something else.

A passage drawn at random teaches little: it seldom holds a phrase of the right kind.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from toikake.tipqa.evaluation.questions import GoldQuestion

_NAME = re.compile(r"[一-鿿々ァ-ヺー・]{3,}|(?<= )[A-Z]\w+(?: [A-Z]\w+)*")
_KIND = re.compile(
    r"誰|いつ|どこ|いく[つら]|何[年人回歳mメキ]|\b(?:who|when|where|how \w+|year)\b", re.IGNORECASE
)
_SWAPPED_SHARE = 0.6  # the harder kind: only the name tells it from the true question
_BEFORE, _AFTER = 100, 50  # characters around the answer, which its crop is likely to hold


class Lookalikes:
    def __init__(self, questions: Sequence[GoldQuestion], rng: random.Random) -> None:
        self._rng = rng
        self._alike: dict[object, list[GoldQuestion]] = defaultdict(list)
        for gold in questions:
            self._alike[_kind(gold)].append(gold)

    def draw(self, gold: GoldQuestion) -> str:
        """Its question with another name in it, or another of its kind. Empty if there is none."""
        other = self._rng.choice(self._alike[_kind(gold)])
        names = _NAME.findall(other.question)
        if other.context == gold.context or (names and names[0] in gold.context):
            return ""
        answer_start = gold.answers[0][0] if gold.answers else 0
        near = gold.context[max(0, answer_start - _BEFORE) : answer_start + _AFTER]
        own = [name for name in _NAME.findall(gold.question) if name in near]
        if own and names and self._rng.random() < _SWAPPED_SHARE:
            return gold.question.replace(own[0], names[0])
        return other.question


def _kind(gold: GoldQuestion) -> tuple[bool, str]:
    word = _KIND.search(gold.question)
    return gold.question.isascii(), word[0].lower() if word else ""
