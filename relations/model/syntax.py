"""A question's words, dependency triples and predicate-argument structures, found by rule.

Japanese case particles name each noun's role, and English word order hints at it. `parsers.py`
gives the same from a real parser.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from toikake.text.words import FUNCTION, morphemes, split_words

Triple = tuple[str, str, str]  # head, role, dependant


@dataclass(frozen=True, slots=True)
class Parse:
    words: frozenset[str]  # the lemmas that carry meaning
    triples: frozenset[Triple]
    arguments: frozenset[Triple]  # the triples whose head is a predicate


def as_parse(words: Iterable[str], modifiers: list[Triple], arguments: list[Triple]) -> Parse:
    return Parse(frozenset(words), frozenset(modifiers + arguments), frozenset(arguments))


def parse_by_rule(text: str, lang: str) -> Parse:
    return _japanese(text) if lang == "ja" else _english(text)


_CASE_PARTICLES = ("が", "を", "に", "で", "と", "へ", "から", "まで", "より")
_CASES = {**{case: case for case in _CASE_PARTICLES}, "は": "が", "も": "が", "って": "が"}
_PREDICATES = ("動詞", "形容詞", "形状詞")
# Verbs and adjectives of asking itself, as UniDic spells their lemmas.
_ASKING_LEMMAS = """
    為る 有る 居る 成る 下さる 頂く 致す 御座る 出来る 遣る 言う 良い 宜しい 無い 教える 分かる
    知る 思う 願う 困る 助ける 貰う 呉れる 欲しい 詳しい 可笑しい 大丈夫 可能 如何 どんな
"""
_ASKING = frozenset(_ASKING_LEMMAS.split())


def japanese_spellings(text: str) -> dict[str, str]:
    """How a text spells each of its common nouns, by lemma: 猫 may be ネコ or ねこ."""
    nouns = (word for word in morphemes(text) if word.subpart == "普通名詞" and word.lemma)
    return {noun.lemma: noun.spelling for noun in nouns}


def _japanese(text: str) -> Parse:
    words: list[str] = []
    modifiers: list[Triple] = []
    arguments: list[Triple] = []
    waiting: list[tuple[str, str]] = []  # nouns with their cases, until a predicate takes them
    noun, joint = None, "compound"
    for lemma, kind in [*_morphemes(text), ("だ", "動詞")]:
        if kind in ("名詞", "代名詞"):
            words += [lemma] * (kind == "名詞")
            modifiers += [(lemma, joint, noun)] if noun else []
            noun, joint = lemma, "compound"
        elif kind in _PREDICATES:
            words += [lemma] * (lemma not in _ASKING and lemma != "だ")
            predicate = noun if noun and lemma in ("為る", "出来る", "だ") else lemma
            arguments += [(predicate, case, argument) for case, argument in waiting]
            waiting, noun = [], None
        elif kind == "助詞" and noun and lemma in _CASES:
            waiting.append((_CASES[lemma], noun))
            noun = None
        elif kind == "助詞":
            joint = lemma
    return as_parse(words, modifiers, arguments)


def _morphemes(text: str) -> list[tuple[str, str]]:
    """Each word's lemma and part of speech."""
    return [(word.lemma or word.spelling, word.part) for word in morphemes(text)]


_PREPOSITION = re.compile("about|after|at|before|by|for|from|in|into|of|on|than|to|with")
_BEFORE_VERBS = frozenset(["i", "you", "we", "they", "he", "she", "it", "to", "one", "who"])
# Cutting more would leave non-words, whose vectors match no synonym.
_PLURAL = re.compile(r"(?<=\w{3})(?:'s|(?<![sui])s)$")


def _english(text: str) -> Parse:
    words: list[str] = []
    modifiers: list[Triple] = []
    arguments: list[Triple] = []
    predicate, role, before = None, "", ""
    for form, kind in zip(*split_words(text, "en"), strict=True):
        if kind == FUNCTION:
            role = form if _PREPOSITION.fullmatch(form) else role
        else:
            word = _PLURAL.sub("", form)
            modifiers += [(words[-1], role, word)] if words else []
            if before in _BEFORE_VERBS and predicate is None:
                predicate = word
            else:
                arguments.append((predicate or "be", role, word))
            words.append(word)
            role = ""
        before = form
    return as_parse(words, modifiers, arguments)
