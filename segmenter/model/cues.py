"""A quick first look at a sentence: its mood and its topics."""

import re
from functools import lru_cache
from typing import NamedTuple

from toikake.text.asking import ASKING_PART, STATEMENT, mood_of
from toikake.text.normal import normalise
from toikake.text.words import JAPANESE_ASKING, TOPIC, Words, split_normalised

_NO_WORDS = Words([], [])
_SHORT = 24  # characters; greetings and pleas come again and again
_STEM = 5  # letters; cutting words short stands in for a stemmer

_ENGLISH_POINTERS = frozenset(["this", "that", "it", "these", "those", "they", "them", "so"])
_JAPANESE_POINTER = re.compile("[こそ](?:れ|の|う|んな|ちら)|上記")
_JAPANESE_NOUN = re.compile(
    "[一-鿿々]{1,2}(?![一-鿿々いうえかきくけしすっつまみむめらりるれわんべぶ])|[一-鿿々]{2}|[ァ-ヺー]{2,}|[a-z]{2,}"
)


class Cues(NamedTuple):
    text: str  # normalised
    mood: str
    topics: set[str]  # the words that say what it is about
    points_back: bool  # with "this", それ and the like
    words: Words  # none for a plain Japanese statement


def cues_of(sentence: str, lang: str) -> Cues:
    return (_remembered_cues if len(sentence) <= _SHORT else _find_cues)(sentence, lang)


def _find_cues(sentence: str, lang: str) -> Cues:
    return (_japanese if lang == "ja" else _english)(normalise(sentence))


_remembered_cues = lru_cache(maxsize=4_000)(_find_cues)


def _english(text: str) -> Cues:
    words = split_normalised(text, "en")
    topics = {form[:_STEM] for form, kind in zip(*words, strict=True) if kind is TOPIC}
    points_back = not _ENGLISH_POINTERS.isdisjoint(words.forms)
    return Cues(text, mood_of(text, "en"), topics, points_back, words)


def _japanese(text: str) -> Cues:
    """Cutting text into words costs more than all else, so only what might ask is cut."""
    mood = mood_of(text, "ja")
    topics = set(_JAPANESE_NOUN.findall(text)) - JAPANESE_ASKING
    words = _NO_WORDS if mood == STATEMENT else split_normalised(text[-ASKING_PART:], "ja")
    return Cues(text, mood, topics, _JAPANESE_POINTER.search(text) is not None, words)
