"""A quick first look at a sentence: whether it has the form of a question, and its topics."""

import re
from functools import lru_cache
from typing import NamedTuple

from toikake.text.normal import normalise
from toikake.text.words import JAPANESE_ASKING, TOPIC, Words, split_normalised

_NO_WORDS = Words([], [])
_SHORT = 18  # characters; greetings and pleas come again and again


class Sketch(NamedTuple):
    text: str  # normalised
    mood: str  # its form: `w` an open question, `?` another, `!` a request, `~` a doubt, else `.`
    topics: set[str]  # the words that say what it is about, cut short for want of a stemmer
    points_back: bool  # with "this", それ and the like
    words: Words  # none for a plain Japanese statement


def sketch(text: str, lang: str) -> Sketch:
    return (_short_sketch if len(text) <= _SHORT else _sketch)(text, lang)


def _sketch(text: str, lang: str) -> Sketch:
    return (_japanese if lang == "ja" else _english)(normalise(text))


_short_sketch = lru_cache(maxsize=2_000)(_sketch)

_ENGLISH_ASKS = re.compile(
    r"(?:(?:and|also|but|so),? )?"
    r"(?:how|what'?s?|why|where|which|who|is|are|can|could|does|do|did|should|would|will|any\w*) "
)
_ENGLISH_REQUESTS = re.compile("wonder|to know|looking for|please|help|appreciate|advice|suggest")
_ENGLISH_DOUBTS = re.compile("question|need|not sure|understand|curious|trying to|want|like to")
_ENGLISH_OPEN = frozenset(["how", "what", "what's", "whats", "why", "where", "which", "who"])
_ENGLISH_POINTERS = frozenset(["this", "that", "it", "these", "those", "they", "them", "so"])


def _english(text: str) -> Sketch:
    words = split_normalised(text, "en")
    if "?" in text or _ENGLISH_ASKS.match(text):
        mood = "?" if _ENGLISH_OPEN.isdisjoint(words.forms[:6]) else "w"
    else:
        mood = (
            "!" if _ENGLISH_REQUESTS.search(text) else "~" if _ENGLISH_DOUBTS.search(text) else "."
        )
    topics = {form[:5] for form, kind in zip(*words, strict=True) if kind is TOPIC}
    return Sketch(text, mood, topics, not _ENGLISH_POINTERS.isdisjoint(words.forms), words)


_JAPANESE_ASKS = re.compile(
    r"\?|[すうんのた]か(?![らもっとりえけわ])|かな[^いりくか]|かな?[。. ]*$|かしら|かね"
)
_JAPANESE_REQUESTS = re.compile(
    "教え|おしえ|教[授示]|知りた|探して|アドバイス|願|おねが|求め[よて]|意見|さい|助か|幸い"
)
_JAPANESE_DOUBTS = re.compile(
    "[わ分解判]か?[りら][まずな]|困|悩|迷っ|気にな|たいで|[欲ほ]しい|よね|でしょ|疑問|どう|なの|なぜ|何故|嬉し|うれし|[きせえけ]ません"
)
_JAPANESE_NOUN = re.compile(
    "[一-鿿々]{1,2}(?![一-鿿々いうえかきくけしすっつまみむめらりるれわんべぶ])|[一-鿿々]{2}|[ァ-ヺー]{2,}|[a-z]{2,}"
)
_JAPANESE_OPEN = re.compile(
    "(?:ど[うのれこちんっ]|なぜ|なん[でてと]|何|誰|いつ|いくら|いかが)(?![かも])"
)
_JAPANESE_POINTER = re.compile("[こそ](?:れ|の|う|んな|ちら)|上記")
_ASKING_PART = 48  # characters: a Japanese sentence asks at its end


def _japanese(text: str) -> Sketch:
    """Cutting text into words costs more than all else, so only what might ask is cut."""
    end = text[-_ASKING_PART:]
    if _JAPANESE_ASKS.search(text[-16:]):
        mood = "w" if _JAPANESE_OPEN.search(end) else "?"
    elif _JAPANESE_REQUESTS.search(end):
        mood = "!"
    else:
        mood = "~" if "?" in end or _JAPANESE_DOUBTS.search(text[-24:]) else "."
    topics = set(_JAPANESE_NOUN.findall(text)) - JAPANESE_ASKING
    words = _NO_WORDS if mood == "." else split_normalised(end, "ja")
    return Sketch(text, mood, topics, _JAPANESE_POINTER.search(text) is not None, words)
