"""Which language a post is in."""

import re
from typing import Any

from toikake.core.models import loaded_once
from toikake.text.verbatim import hide_verbatim

LANGUAGES = ("ja", "en")

_SAMPLE = 4_000  # characters; more changes no verdict
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_JAPANESE = re.compile("[ぁ-ゖァ-ーｦ-ﾟ一-鿿]+")
_LATIN = re.compile("[A-Za-zÀ-ɏ]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ɏＡ-ｚ一-鿿]")
_EDGE = 60  # characters at a post's start and end, about a sentence
_FEWEST_LATIN_LETTERS, _FEWEST_OTHER_LETTERS = 25, 8  # below these, the script decides
# Common in English and no words of its neighbours, as "is", "do" and "was" are.
_ENGLISH_WORDS = """
    the and that with this how what why when where which who can does should would you my have
    from not it there are
"""
_ENGLISH_ONLY = frozenset(_ENGLISH_WORDS.split())
_CHARACTERS_TO_ONE = 80  # of those words; a bilingual post with a third in English has as many
# Taking English or Japanese for another language loses its questions, so that needs a long lead.
_LEAD = 100


def detect_language(title: str, body: str = "") -> str:
    """`ja`, `en`, or the ISO 639 code of a language that the text is clearly in."""
    text = f"{title}\n{body}"
    text = hide_verbatim(text).text.strip()
    if _KANA.search(text):
        # Pasted English or logs may outweigh the asker's words, which open or close the post.
        opening = text.partition("\n")[0][:_EDGE]
        closing = "" if title else text.rpartition("\n")[2][-_EDGE:]
        if any(_leans_japanese(part) for part in (opening, closing, text)):
            return "ja"
    sample = text[:_SAMPLE]
    by_script = "ja" if not sample.isascii() and _leans_japanese(sample) else "en"
    if _plainly_english(sample) or _is_too_short(sample):
        return by_script
    return _other_language(sample) or by_script


def _plainly_english(text: str) -> bool:
    """Most English posts are, and counting spares them the identifier."""
    found = sum(map(_ENGLISH_ONLY.__contains__, text.lower().split()))
    return found > len(text) // _CHARACTERS_TO_ONE


def _is_too_short(text: str) -> bool:
    other = len(_OTHER_SCRIPT.findall(text)) + _letters(_JAPANESE, text)
    return other < _FEWEST_OTHER_LETTERS and _letters(_LATIN, text) < _FEWEST_LATIN_LETTERS


def _other_language(text: str) -> str | None:
    chances: dict[str, float] = dict(_identifier().rank(text))
    # Longer codes are mostly dialects, such as Wu and Nigerian Pidgin, that shadow a language.
    best = next(code for code in chances if len(code) == 2)
    return best if chances[best] > _LEAD * max(chances[code] for code in LANGUAGES) else None


@loaded_once
def _identifier() -> Any:
    """It takes half a second and 120 MB, so it waits for a text that needs it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _leans_japanese(text: str) -> bool:
    # One Japanese character says about as much as two or three letters.
    return 2 * _letters(_JAPANESE, text) > _letters(_LATIN, text)


def _letters(script: re.Pattern[str], text: str) -> int:
    return sum(map(len, script.findall(text)))
