"""Replies that answer nothing, fitted to a question: receipts, "same here", thanks, banter.

Few data sets keep such replies, and those that name the question's subject fool a reader most.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toikake.core.errors import InputError, RecordError
from toikake.core.post import text_field
from toikake.core.records import Kind
from toikake.corpora.labelled import placed_fields
from toikake.text.language import detect_language
from toikake.text.words import TOPIC, split_words
from toikake.tipqa.evaluation.questions import GoldQuestion

_NON_ANSWER = Kind("reply", ("text",), ("lang",))
_SUBJECT_WORDS = (1, 3)


class NonAnswers:
    """In a text, `{question}` stands for the question and `{subject}` for a few of its nouns."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        self.paths = paths
        self._texts: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            for place, fields in placed_fields(path, _NON_ANSWER):
                try:
                    text = text_field(fields, "text")
                except RecordError as error:
                    raise InputError(f"{place}: {error}") from error
                self._texts[fields.get("lang") or detect_language("", text)].append(text)

    def instead(self, gold: GoldQuestion, rng: random.Random) -> list[GoldQuestion]:
        """The question with one as its reply, if there is one in its language."""
        lang = detect_language("", gold.post or gold.question)
        if not self._texts.get(lang):
            return []
        question = " ".join((gold.core or gold.question).split())
        nouns = split_words(question, lang).of_kind(TOPIC) or [question]
        start = rng.randrange(len(nouns))
        subject = ("の" if lang == "ja" else " ").join(
            nouns[start:][: rng.randint(*_SUBJECT_WORDS)]
        )
        text = rng.choice(self._texts[lang])
        text = text.replace("{subject}", subject).replace("{question}", question)
        return [replace(gold, context=text, answers=(), related=None)]

    def before(self, gold: GoldQuestion, rng: random.Random) -> GoldQuestion:
        """Its own reply after one, since "Same here" may well go on to tell what helped."""
        for other in self.instead(gold, rng):
            shift = len(other.context) + 1
            moved = tuple((start + shift, end + shift) for start, end in gold.answers or ())
            return replace(gold, context=f"{other.context}\n{gold.context}", answers=moved)
        return gold
