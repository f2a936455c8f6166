"""Words, and which of them name a topic."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from toikake.core.native import native_path
from toikake.text.normal import normalise

FUNCTION, CONTENT, TOPIC = "function", "content", "topic"


class Words(NamedTuple):
    forms: list[str]  # in lower case and NFKC
    kinds: list[str]  # for each: FUNCTION, CONTENT (a Japanese verb or adjective) or TOPIC

    def of_kind(self, *kinds: str) -> list[str]:
        return [form for form, kind in zip(self.forms, self.kinds, strict=True) if kind in kinds]


class Morpheme(NamedTuple):
    """A Japanese word, as UniDic describes it."""

    spelling: str  # as in the text: ネコ
    lemma: str  # 猫; empty for a word that the dictionary lacks
    part: str  # of speech: 名詞
    subpart: str  # 普通名詞; may be empty


def split_words(text: str, lang: str) -> Words:
    return split_normalised(normalise(text), lang)


def split_normalised(text: str, lang: str) -> Words:
    return _japanese_words(text) if lang == "ja" else _english_words(text)


_ENGLISH_WORD = re.compile(r"\w++(?:'\w++)?+|\S")
_ENGLISH_FUNCTION_WORDS = """
    a about after again all also am an and another any anybody anyone anything are aren't as at
    be because been before being both but by can can't cant could did didn't do does doesn't
    doing don't done dont each either else even ever for from get go going got had has have he
    her here him his how i i'd i'm i've if im in into is isn't it it's its just me might more
    most much must my no not now of on one only or other our out really she should so some
    somebody someone something such than that that's the their them then there these they thing
    things this those to too up us very was we were what what's whats when where whether which
    who why will with would you your . , ? ! : ; ( ) [ ] " ' - / * …
"""
# Words of asking itself: a core made of these alone is bare.
_ENGLISH_ASKING_WORDS = """
    advance advice answer answers appreciate appreciated cause causing correct explain fix good
    happen happening help helpful idea ideas know like mean need normal ok okay please possible
    problem question reason right safe solution suggest suggestion suggestions tell thank thanks
    think thoughts tips true want way wondering work wrong
"""
ENGLISH_KINDS = {
    **dict.fromkeys(_ENGLISH_FUNCTION_WORDS.split(), FUNCTION),
    **dict.fromkeys(_ENGLISH_ASKING_WORDS.split(), CONTENT),
}


def english_forms(text: str) -> list[str]:
    return _ENGLISH_WORD.findall(text.replace("’", "'"))


def _english_words(text: str) -> Words:
    forms = english_forms(text)
    return Words(forms, list(map(ENGLISH_KINDS.get, forms, repeat(TOPIC))))


_JAPANESE_ASKING_WORDS = """
    こと 事 もの 物 方 人 方法 場合 とき 時 ため 原因 理由 意味 回答 解答 質問 意見 アドバイス 教授
    教示 願い 対処 対策 解決 法 普通 可能 大丈 大丈夫 夫 存知 存じ 存 皆 みな 皆様 経験 知恵 お勧め
    おすすめ オススメ 他 ほう 本当 問題 幸い 以上 以下 仕方 対応 説明 解説 情報 何 何故 誰 下 頂 御
    私 自分 今 是非 一体 様 致 出来
"""
JAPANESE_ASKING = frozenset(_JAPANESE_ASKING_WORDS.split())
_JAPANESE_KINDS = dict.fromkeys(JAPANESE_ASKING, CONTENT)
_MECAB_CHUNK = 2_000  # characters; MeCab slows on long runs, and crashes past a million
# Columns in MeCab's notation. A context id implies the kind of word, and costs a third as much as
# reading the features. It comes last, as it is never blank and fugashi strips its output.
_SPELLING, _LEMMA, _PART, _SUBPART, _CONTEXT_ID = "%m", "%f[7]", "%f[0]", "%f[1]", "%phl"
_BRIEF = (_SPELLING, _CONTEXT_ID)
_FULL = (_SPELLING, _LEMMA, _PART, _SUBPART, _CONTEXT_ID)


# The words in hiragana that questions are made of. Of two that start alike, the longer is first.
_HIRAGANA_WORDS = """
    でしょうか でしょう ですか です でした できる でき ますか ます ました ません ましょう まで また
    ください くらい くれる ぐらい ないで ない なかっ なけれ なぜ なんで なんて なん なに など なら
    なる なく なの のか ので のに どうして どう どこ どちら どっち どんな どれ どの どなた だれ
    だけ だろう いつ いくら いくつ いかが いい いう いる いただ いらっしゃ して しまう しまっ した
    しか する すれば すすめ こと これ この こんな それ その そう そんな あり ある あと たら たい
    たり ため ところ とき とは とか って ついて から かな かも かしら けど べき ほう ほど ほしい
    もの もし もらえ よう よい より よね よろしく わかり わから わかる おしえ おかしい みな みたい
    れば さん
"""
_ROUGH_WORD = re.compile(
    rf"[一-鿿々]{{1,2}}|[ァ-ヺー]{{2,}}|[a-z]{{2,}}|\d+|{'|'.join(_HIRAGANA_WORDS.split())}|\S"
)


def rough_japanese_forms(text: str) -> list[str]:
    """Cut by script and by a short list, in a tenth of MeCab's time. Kanji go two by two."""
    return _ROUGH_WORD.findall(text)


def _japanese_words(text: str) -> Words:
    forms, contexts = _analyse(" ".join(text.split()))
    kinds = map(_contexts().kinds.__getitem__, contexts)
    return Words(forms, list(map(_JAPANESE_KINDS.get, forms, kinds)))


@lru_cache(maxsize=20_000)  # lines open and close in few ways
def word_classes(text: str) -> tuple[str, ...]:
    """The part of speech and inflection of each word in a short Japanese text."""
    _, contexts = _analyse(" ".join(normalise(text).split()))
    return tuple(map(_contexts().classes.__getitem__, contexts))


def morphemes(text: str) -> list[Morpheme]:
    """The words of a Japanese text as it stands, with their lemmas. Slower than `split_words`."""
    *columns, _ = _analyse(text.replace("\0", " "), _FULL)
    return list(map(Morpheme, *columns))


def _analyse(text: str, columns: tuple[str, ...] = _BRIEF) -> list[list[str]]:
    """Each of `columns`, with a row for each word."""
    parse = _mecab(columns)
    cells: list[str] = []
    for start in range(0, len(text), _MECAB_CHUNK):
        if parsed := parse(text[start : start + _MECAB_CHUNK]):
            cells += parsed.split("\t")
    return [cells[column :: len(columns)] for column in range(len(columns))]


@cache
def _mecab(columns: tuple[str, ...]) -> Callable[[str], str]:
    """MeCab's nodes go stale at its next call, but text comes out in one step under the GIL.

    So threads need no lock, and a fork cannot inherit one that is held.
    """
    import fugashi

    folder = native_path(_dictionary())
    known = "".join(rf"{column}\\t" for column in columns)
    unknown = known.replace(_LEMMA, "")
    tagger = fugashi.GenericTagger(
        f'-r "{folder}/mecabrc" -d "{folder}" -O "" -F "{known}" -U "{unknown}" -E ""'
    )
    parse: Callable[[str], str] = tagger.parse
    return parse


class _Contexts(NamedTuple):
    """What each of MeCab's context ids says of a word."""

    kinds: dict[str, str]
    classes: dict[str, str]


@cache
def _contexts() -> _Contexts:
    contexts = _Contexts({}, {})
    for line in (_dictionary() / "left-id.def").read_text(encoding="utf-8").splitlines():
        context, _, features = line.partition(" ")
        part, subpart, _, _, _, inflection, *_ = features.split(",")
        contexts.kinds[context] = _kind_of(features)
        contexts.classes[context] = f"{part} {subpart} {inflection[:3]}"
    return contexts


def _kind_of(features: str) -> str:
    if features.startswith("名詞") and "副詞可能" not in features and "数詞" not in features:
        return TOPIC
    has_content = features.startswith(("名詞", "動詞,一般", "形容詞,一般", "形状詞,一般"))
    return CONTENT if has_content else FUNCTION


def _dictionary() -> Path:
    import unidic_lite

    return Path(unidic_lite.DICDIR)
