"""A quick first look at a sentence: its mood, its topics and its words."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from toikake.text.asking import ASKING_PART, STATEMENT, english_mood, japanese_mood
from toikake.text.normal import normalise
from toikake.text.words import (
    ENGLISH_KINDS,
    JAPANESE_ASKING,
    TOPIC,
    english_forms,
    rough_japanese_forms,
    split_normalised,
)

_SHORT = 24  # characters; greetings and pleas come again and again
_STEM = 5  # letters; cutting words short stands in for a stemmer
BLANK = "_"

_ENGLISH_FRAME = {form: form for form in ENGLISH_KINDS}
_ENGLISH_POINTERS = frozenset(["this", "that", "it", "these", "those", "they", "them", "so"])
_JAPANESE_POINTER = re.compile("こ(?:[れのう]|んな|ちら)|そ(?:[れのう]|んな|ちら)|上記")
_JAPANESE_NOUN = re.compile(
    "[一-鿿々](?:[一-鿿々]|(?![いうえかきくけしすっつまみむめらりるれわんべぶ]))|[ァ-ヺー]{2,}|[a-z]{2,}"
)


class Cues(NamedTuple):
    text: str  # normalised
    mood: str
    topics: set[str]  # the words that say what it is about
    points_back: bool  # with "this", それ and the like
    forms: Sequence[str]  # of its words; none for a plain Japanese statement
    frame: Sequence[str]  # the same with the topics blanked, which leaves how it asks


def cues_of(sentence: str, lang: str, rough: bool = True) -> Cues:
    """Unless `rough`, MeCab cuts the Japanese words, for a model that was trained on those."""
    find = _remembered_cues if len(sentence) <= _SHORT else _find_cues
    return find(sentence, lang, rough)


def _find_cues(sentence: str, lang: str, rough: bool) -> Cues:
    text = normalise(sentence)
    return _japanese(text, rough) if lang == "ja" else _english(text)


_remembered_cues: Callable[[str, str, bool], Cues] = lru_cache(maxsize=4_000)(_find_cues)


def _english(text: str) -> Cues:
    forms = english_forms(text)
    topics = {form[:_STEM] for form in forms if form not in _ENGLISH_FRAME}
    points_back = not _ENGLISH_POINTERS.isdisjoint(forms)
    frame = list(map(_ENGLISH_FRAME.get, forms, repeat(BLANK)))
    return Cues(text, english_mood(text), topics, points_back, forms, frame)


def _japanese(text: str, rough: bool) -> Cues:
    """Only what might ask is cut into words."""
    mood = japanese_mood(text)
    topics = set(_JAPANESE_NOUN.findall(text)) - JAPANESE_ASKING
    points_back = _JAPANESE_POINTER.search(text) is not None
    if mood == STATEMENT:
        return Cues(text, mood, topics, points_back, (), ())
    if rough:
        forms = rough_japanese_forms(text[-ASKING_PART:])
        frame = [BLANK if form in topics else form for form in forms]
    else:
        forms, kinds = split_normalised(text[-ASKING_PART:], "ja")
        frame = [BLANK if kind is TOPIC else form for form, kind in zip(forms, kinds, strict=True)]
    return Cues(text, mood, topics, points_back, forms, frame)
