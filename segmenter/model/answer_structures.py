"""What a good answer looks like, for each category."""

from collections.abc import Mapping
from types import MappingProxyType

ANSWER_STRUCTURES: Mapping[str, str] = MappingProxyType(
    {
        "factoid": "One short fact that can be checked: a name, number, place, date, yes or no.",
        "instruction": "What is needed, then the steps in the order in which to take them.",
        "reason": "The causes, each with the evidence for it.",
        "evidence-based": "An encyclopaedic passage: what it is, how it works, what it does.",
        "comparison": "The things side by side: where they differ, and where they are alike.",
        "experience": "Advice from people who have been there, with the good and the bad points.",
        "debate": "The case for each side, since no one answer settles it.",
        "not-a-question": "None: the text asks nothing.",
    }
)
