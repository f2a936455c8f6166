"""Which language a post is in."""

import re

from toikake.text.blocks import own_words
from toikake.text.structure.page import has_personal_voice
from toikake.text.verbatim import has_words, hide_inline

LANGUAGES = ("ja", "en")

_SAMPLE = 4_000  # characters; more changes no verdict
_EDGE = 60  # characters at a post's start and end, about a sentence
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_HAN = re.compile("[一-鿿]")
_JAPANESE_LETTER = re.compile("[ぁ-ゖァ-ーｦ-ﾟ一-鿿]")
_JAPANESE = re.compile(f"{_JAPANESE_LETTER.pattern}+")
_LATIN = re.compile("[A-Za-zÀ-ɏ]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ɏＡ-ｚぁ-ゖァ-ーｦ-ﾟ一-鿿]")
_CITED = re.compile(r'「[^「」]{0,400}」|『[^『』]{0,400}』|"[^"]{0,400}"|“[^“”]{0,400}”')
# A particle or an ending, by which Japanese words make a sentence. English only borrows nouns.
_JAPANESE_GRAMMAR = re.compile(
    r"[でま]す|ました|ません|でしょ|くだ?さい|下さい|教え|たい|ない|って|について|とは"
    r"|[^\sぁ-ん][はがをにでのとも][^\sぁ-ん]|[ぁ-ん][?？。]|[^\sぁ-ん][はがをに]"
)
_FRAMED_IN_ENGLISH = re.compile(
    r"(?:\b[A-Za-z']+[ ,:]+){2}[ぁ-ヿ一-鿿]+[。？！]?(?=[ ,.?]+[A-Za-z]|[.?]?$)"
    r"|\b(?:and|or|vs\.?|of|between|is|does|use) [ぁ-ヿ一-鿿]+(?![ぁ-ヿ一-鿿]*[、。？])"
    r"|^[ぁ-ヿ一-鿿]+(?= (?:vs|or|and|means?|is|in)\b)"
)
_ENGLISH_QUESTION = re.compile(
    r"\b(?:translat\w+|Japanese|kanji|(?:what|why|how|is|are|can|could|does|do|should) "
    r"(?:[^.?\n]{0,80} )?(?:mean\w*|say\w*|grammar|particle|polite|natural|pronounced?)\b)",
    re.IGNORECASE,
)
_ENGLISH_FRAME = re.compile(r"\b(?:of|in|vs|or|is|do|to|between|meaning)\b", re.IGNORECASE)
_JAPANESE_QUESTION = re.compile("訳[しすをせ]|[和英翻]訳|英[語文作]|意味[をはが]|文法|添削|教えて")
_CHINESE_WORDS = "吗嗎呢吧们們这這么麼怎哪啊沒很您你妳请"
_CHINESE = re.compile(
    f"[{_CHINESE_WORDS}]|為什|請問|如何(?![様程])(?=[一-鿿])|可以|是否|是不是|多少(?=[一-鿿？?])"
)

# Most Japanese posts have the one and not the other, and need no closer look.
_POLITE = re.compile("です|ます|でしょ")
_FOREIGN = re.compile("|".join([" (?<=[A-Za-z] )[A-Za-z「]", *_CHINESE_WORDS]))

_FEWEST_LATIN_LETTERS, _FEWEST_OTHER_LETTERS = 25, 8  # below these, the script decides
# Common in English and no words of its neighbours, as "is", "do" and "was" are.
_ENGLISH_WORDS = """
    the and that with this how what why when where which who can does should would you my have
    from not it there are anyone any about your could please help what's doesn't don't can't
"""
_ENGLISH_ONLY = frozenset(_ENGLISH_WORDS.split())
_CHARACTERS_TO_ONE = 80  # of those words; a bilingual post with a third in English has as many
# Taking English or Japanese for another language loses its questions, so that needs a long lead.
_LEAD = 100


def detect_language(title: str, body: str = "") -> str:
    """`ja`, `en`, or the ISO 639 code of a language that the author's own words are clearly in."""
    return language_of_prose(title, own_words(body)) or language_of_prose("", body) or "en"


def language_of_prose(title: str, prose: str) -> str | None:
    """For a body whose other blocks are blanked already. None where there are no words."""
    text = f"{title}\n{prose}"
    if not text.isascii() and _POLITE.search(text) and not _FOREIGN.search(text):
        return "ja"
    text = hide_inline(text).strip()
    if not has_words(text):
        return None
    if text.isascii():
        return _language_without_kana(text[:_SAMPLE])
    uncited = _CITED.sub(" ", text).strip()
    if has_japanese_script(uncited) or _english_words(uncited) or _ENGLISH_FRAME.search(uncited):
        text = uncited
    if _KANA.search(text) and _is_japanese(text):
        return "ja"
    return _language_without_kana(text[:_SAMPLE])


def has_japanese_script(text: str) -> bool:
    return not text.isascii() and _JAPANESE_LETTER.search(text) is not None


def script_of(sentence: str) -> str | None:
    """`ja` or `en` for a sentence that is plainly one of them."""
    if has_japanese_script(sentence):
        return "ja" if _JAPANESE_GRAMMAR.search(_FRAMED_IN_ENGLISH.sub("", sentence)) else None
    return "en" if sentence.count(" ") > 1 and _english_words(sentence) else None


def _is_japanese(text: str) -> bool:
    """Of a text with kana."""
    if len(_CHINESE.findall(text)) > len(_JAPANESE_GRAMMAR.findall(text)):
        return _JAPANESE_QUESTION.search(text) is not None
    if not _LATIN.search(text) or not _english_words(text[:_SAMPLE]):
        unframed = _FRAMED_IN_ENGLISH.sub("", text) if _ENGLISH_FRAME.search(text) else text
        return bool(_JAPANESE_GRAMMAR.search(unframed)) or _leans_japanese(unframed)
    if _ENGLISH_QUESTION.search(text) and not _JAPANESE_QUESTION.search(text):
        return len(_JAPANESE_GRAMMAR.findall(text)) > 3 * _english_words(text)
    # Pasted English may outweigh the asker's words, which open or close the post.
    text = _FRAMED_IN_ENGLISH.sub("", text)
    edges = text.partition("\n")[0][:_EDGE], text.rpartition("\n")[2][-_EDGE:]
    if any(_JAPANESE_GRAMMAR.search(edge) for edge in edges):
        return True
    if any(map(has_personal_voice, edges)) and not _JAPANESE_QUESTION.search(text):
        return False
    return len(_JAPANESE_GRAMMAR.findall(text)) > 2 or _leans_japanese(text)


def _language_without_kana(text: str) -> str:
    if _english_words(text) > len(text) // _CHARACTERS_TO_ONE and not _is_chinese_asking(text):
        return "en"
    if not text.isascii() and _HAN.search(text):
        if _is_chinese(text):
            return "zh"
        if _leans_japanese(text) or not _english_words(text):
            return (
                "ja" if len(_OTHER_SCRIPT.findall(text)) < _FEWEST_OTHER_LETTERS else _named(text)
            )
    is_short = _letters(_LATIN, text) < _FEWEST_LATIN_LETTERS
    return "en" if is_short and len(_OTHER_SCRIPT.findall(text)) < 3 else _named(text)


def _english_words(text: str) -> int:
    return sum(map(_ENGLISH_ONLY.__contains__, text.lower().split()))


def _is_chinese_asking(text: str) -> bool:
    return has_japanese_script(text) and _leans_japanese(text) and _is_chinese(text)


def _is_chinese(text: str) -> bool:
    """By its grammar, else by characters that only one country's character sets have."""
    if _CHINESE.search(text):
        return True
    han = _HAN.findall(text)
    japanese = sum(not c.encode("gb2312", "ignore") and not c.encode("big5", "ignore") for c in han)
    chinese = sum(not c.encode("cp932", "ignore") for c in han)
    if japanese or chinese:
        return chinese > japanese
    return "，" in text or (len(han) > 6 and any(word in text for word in "的了是"))


def _named(text: str) -> str:
    from toikake.text.identifier import language_chances  # few texts need it

    chances = language_chances(text)
    # Longer codes are mostly dialects, such as Wu and Nigerian Pidgin, that shadow a language.
    best = next(code for code in chances if len(code) == 2)
    ours = max(LANGUAGES, key=chances.__getitem__) if has_japanese_script(text) else "en"
    return best if chances[best] > _LEAD * chances[ours] else ours


def _leans_japanese(text: str) -> bool:
    # One Japanese character says about as much as two or three letters.
    return 2 * _letters(_JAPANESE, text) > _letters(_LATIN, text)


def _letters(script: re.Pattern[str], text: str) -> int:
    return sum(map(len, script.findall(text)))
