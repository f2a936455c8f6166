"""Which language a post is in."""

import re

import pycld2

from toikake.text.verbatim import hide_verbatim

LANGUAGES = ("ja", "en")

_SAMPLE = 4_000  # characters; more changes no verdict
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_JAPANESE = re.compile("[ぁ-ゖァ-ーｦ-ﾟ一-鿿]+")
_LATIN = re.compile("[A-Za-zÀ-ɏ]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ɏＡ-ｚ一-鿿]")
_NOT_TEXT = re.compile(r"[^\w'’.,? ]+")  # CLD2 refuses control characters
_FEWEST_LATIN_LETTERS, _FEWEST_OTHER_LETTERS = 25, 8  # below these, the script decides
_ENGLISH_PERCENT = 30  # a bilingual post with this much English is read as English
_ENGLISH_ONLY = (" the ", " and ", " that ", " with ", " this ", " I ")
_CHARACTERS_TO_ONE = 120  # of those words; English has twice as many


def detect_language(title: str, body: str = "") -> str:
    """`ja`, `en`, or the ISO 639 code of a language that the text is clearly in."""
    text = f"{title}\n{body}"
    text = hide_verbatim(text).text.strip()
    if _KANA.search(text):
        # Pasted English or logs may outweigh the asker's words, which open or close the post.
        opening = text.partition("\n")[0][:60]
        closing = "" if title else text.rpartition("\n")[2][-60:]
        if any(_leans_japanese(part) for part in (opening, closing, text)):
            return "ja"
    sample = text[:_SAMPLE]
    by_script = "ja" if not sample.isascii() and _leans_japanese(sample) else "en"
    if _plainly_english(sample):
        return by_script
    reliable, _, guesses = pycld2.detect(_NOT_TEXT.sub(" ", sample), isPlainText=True)
    percent = {code: share for _, code, share, _ in guesses}
    code = str(guesses[0][1])
    if not reliable or code in ("un", "xx", *LANGUAGES) or percent.get("en", 0) >= _ENGLISH_PERCENT:
        return by_script
    other = len(_OTHER_SCRIPT.findall(sample)) + _letters(_JAPANESE, sample)
    clear = other >= _FEWEST_OTHER_LETTERS or _letters(_LATIN, sample) >= _FEWEST_LATIN_LETTERS
    return code.partition("-")[0] if clear else by_script


def _plainly_english(text: str) -> bool:
    """Most English posts are, and counting spares them CLD2."""
    return sum(map(text.count, _ENGLISH_ONLY)) >= 2 + len(text) // _CHARACTERS_TO_ONE


def _leans_japanese(text: str) -> bool:
    # One Japanese character says about as much as two or three letters.
    return 2 * _letters(_JAPANESE, text) > _letters(_LATIN, text)


def _letters(script: re.Pattern[str], text: str) -> int:
    return sum(map(len, script.findall(text)))
