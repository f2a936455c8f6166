"""The terms by which texts match word for word: lemmas, stems, numbers and identifiers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from toikake.text.normal import standard_width
from toikake.text.words import FUNCTION, morphemes, split_normalised

_JAPANESE = "ぁ-ゖァ-ヺー々一-鿿"
_LETTERS = rf"[^\W_{_JAPANESE}]{{1,60}}"
_RUN = re.compile(
    rf"(?P<japanese>[{_JAPANESE}]+)"
    r"|(?P<option>(?<![\w-])-[A-Za-z]{1,3}\b)"  # `-l` is not `-L`
    rf"|{_LETTERS}(?:[._'-]{_LETTERS}){{0,12}}"
)
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d[\d.]*\d")  # of getHTTPServer or jetty-9.4
_SENTENCE_ENDS = ".?!:\n"
_NOMINAL = ("名詞", "接頭辞", "接尾辞")
_MEANINGFUL = ("名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞")
# The words of a plea for help, whatever it is about, as terms.
_ASKING_TERMS = """
    advic answer idea help hello hi know mean need normal pleas problem question suggest tell thank
    think thought tip want wrong
    どう 如何 何 何故 此れ 其れ 誰 事 方 方法 教える 分かる 知る 思う 願う 困る 助ける 宜しく 質問
    回答 意見 アドバイス 普通 大丈夫 御願う
"""
_ASKING = frozenset(_ASKING_TERMS.split())


class Term(NamedTuple):
    text: str
    is_name: bool = False


def search_terms(text: str) -> Iterator[Term]:
    """In order, without function words. Each run is read by its script, so languages may mix."""
    text = standard_width(text).replace("’", "'")
    for run in _RUN.finditer(text):
        if run["japanese"]:
            yield from _japanese(run[0])
        elif run["option"]:
            yield Term(run[0], is_name=True)
        else:
            before = text[max(0, run.start() - 2) : run.start()].rstrip(" ")
            yield from _spelt(run[0], opens=before[-1:] in _SENTENCE_ENDS)


def names_a_subject(text: str) -> bool:
    """Whether there is anything to match it by, as there is not in "What should I do?"."""
    return any(term.text not in _ASKING for term in search_terms(text))


def _japanese(run: str) -> Iterator[Term]:
    """UniDic cuts 転出届 into 転出 and 届, so each two parts of a compound are a term as well."""
    before = ""
    for spelling, lemma, part, subpart in morphemes(run):
        is_name = subpart == "固有名詞" or not lemma
        word = spelling if is_name else lemma.partition("-")[0]  # ケトル-kettle
        if part in _MEANINGFUL and subpart != "非自立可能":
            yield Term(word, is_name)
        if before and part in _NOMINAL:
            yield Term(before + word)
        before = word if part in _NOMINAL else ""


@lru_cache(maxsize=50_000)
def _spelt(word: str, opens: bool) -> tuple[Term, ...]:
    """A word, and the parts of an identifier. A capital that opens a sentence makes no name."""
    if split_normalised(word.lower(), "en").kinds == [FUNCTION]:
        return ()
    stem = Stemmer.Stemmer("english", 0).stemWord  # one is not safe to share between threads
    parts = _PART.findall(word.removesuffix("'s")) if word.isascii() else []
    whole = Term(stem(word.lower()), is_name=any(map(str.isupper, word[opens:])))
    return (whole, *(Term(stem(part.lower())) for part in parts if 1 < len(part) < len(word) - 2))
