"""Whether a sentence has the form of a question. Whether it is one, the models decide."""

import re

from toikake.text.normal import holds_any, normalise
from toikake.text.words import english_forms

QUESTION_MARKS = ("?", "？")
ASKING_PART = 48  # characters: a Japanese sentence asks at its end


# A sentence's moods. Their values are part of the names of the CRFs' features.
OPEN_QUESTION, CLOSED_QUESTION, REQUEST, DOUBT, STATEMENT = "w", "?", "!", "~", "."
QUESTION_MOODS = frozenset([OPEN_QUESTION, CLOSED_QUESTION])


def has_question_mark(text: str) -> bool:
    return holds_any(text, QUESTION_MARKS)


def asks(sentence: str, lang: str) -> bool:
    """Whether it is worded as a question, with a mark or without, or as a plea to be told."""
    text = normalise(sentence)
    return "?" in text or "教えて" in text or mood_of(text, lang) in QUESTION_MOODS


def mood_of(normalised: str, lang: str) -> str:
    return japanese_mood(normalised) if lang == "ja" else english_mood(normalised)


_ENGLISH_ASKS = re.compile(
    r"(?:(?:and|also|but|so),? )?"
    r"(?:how|what'?s?|why|where|which|who|is|are|can|could|does|do|did|should|would|will|any\w*) "
)
_REQUESTS = "wonder", "to know", "looking for", "please", "help", "appreciate", "advice", "suggest"
_DOUBTS = "question", "need", "not sure", "understand", "curious", "trying to", "want", "like to"
_ENGLISH_OPEN = frozenset(["how", "what", "what's", "whats", "why", "where", "which", "who"])
_OPENING_WORDS = 6  # room for "and if so, then how"


def english_mood(text: str) -> str:
    if "?" in text or _ENGLISH_ASKS.match(text):
        opening = " ".join(text.split(None, _OPENING_WORDS)[:_OPENING_WORDS])
        is_closed = _ENGLISH_OPEN.isdisjoint(english_forms(opening)[:_OPENING_WORDS])
        return CLOSED_QUESTION if is_closed else OPEN_QUESTION
    if holds_any(text, _REQUESTS):
        return REQUEST
    return DOUBT if holds_any(text, _DOUBTS) else STATEMENT


_JAPANESE_ASKS = re.compile(
    r"\?|か(?:(?<=[すうんのた]か)(?![らもっとりえけわ])|な[^いりくか]|な?[。. ]*$|しら|ね)"
)
_JAPANESE_REQUESTS = re.compile(
    "教え|おしえ|教[授示]|知りた|探して|アドバイス|願|おねが|求め[よて]|意見|さい|助か|幸い"
)
_JAPANESE_DOUBTS = re.compile(
    "[わ分解判]か?[りら][まずな]|困|悩|迷っ|気にな|たいで|[欲ほ]しい|よね|でしょ|疑問|どう|なの|なぜ|何故|嬉し|うれし|[きせえけ]ません"
)
_JAPANESE_OPEN = re.compile(
    "(?:ど[うのれこちんっ]|なぜ|なん[でてと]|何|誰|いつ|いくら|いかが)(?![かも])"
)
# Characters from the end. Further in, か and どう belong to a clause that the sentence only quotes.
_FINAL_PARTICLES, _FINAL_CLAUSE = 16, 24


def japanese_mood(text: str) -> str:
    end = text[-ASKING_PART:]
    if _JAPANESE_ASKS.search(end[-_FINAL_PARTICLES:]):
        return OPEN_QUESTION if _JAPANESE_OPEN.search(end) else CLOSED_QUESTION
    if _JAPANESE_REQUESTS.search(end):
        return REQUEST
    doubts = "?" in end or _JAPANESE_DOUBTS.search(end[-_FINAL_CLAUSE:])
    return DOUBT if doubts else STATEMENT
