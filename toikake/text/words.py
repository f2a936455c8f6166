"""Words, and which of them name a topic."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import fugashi
import unidic_lite

FUNCTION, CONTENT, TOPIC = "function", "content", "topic"


class Words(NamedTuple):
    forms: list[str]  # in lower case and NFKC
    kinds: list[str]  # for each: FUNCTION, CONTENT (a Japanese verb or adjective) or TOPIC

    def of_kind(self, *kinds: str) -> list[str]:
        return [form for form, kind in zip(self.forms, self.kinds, strict=True) if kind in kinds]


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("\0", " ")  # MeCab stops at a NUL


def split_words(text: str, lang: str) -> Words:
    return split_normalised(normalise(text), lang)


def split_normalised(text: str, lang: str) -> Words:
    return _japanese_words(text) if lang == "ja" else _english_words(text)


_ENGLISH_WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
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
_ENGLISH_KINDS = {
    **dict.fromkeys(_ENGLISH_FUNCTION_WORDS.split(), FUNCTION),
    **dict.fromkeys(_ENGLISH_ASKING_WORDS.split(), CONTENT),
}


def _english_words(text: str) -> Words:
    forms = _ENGLISH_WORD.findall(text.replace("’", "'"))
    return Words(forms, list(map(_ENGLISH_KINDS.get, forms, repeat(TOPIC))))


_JAPANESE_ASKING_WORDS = """
    こと 事 もの 物 方 人 方法 場合 とき 時 ため 原因 理由 意味 回答 解答 質問 意見 アドバイス 教授
    教示 願い 対処 対策 解決 法 普通 可能 大丈 大丈夫 夫 存知 存じ 存 皆 みな 皆様 経験 知恵 お勧め
    おすすめ オススメ 他 ほう 本当 問題 幸い 以上 以下 仕方 対応 説明 解説 情報 何 何故 誰 下 頂 御
    私 自分 今 是非 一体 様 致 出来
"""
JAPANESE_ASKING = frozenset(_JAPANESE_ASKING_WORDS.split())
_JAPANESE_KINDS = dict.fromkeys(JAPANESE_ASKING, CONTENT)
_MECAB_CHUNK = 2_000  # characters; MeCab slows on long runs, and crashes past a million


def _japanese_words(text: str) -> Words:
    parse, kind_of_context, _ = _mecab()
    text = " ".join(text.split())
    cells: list[str] = []
    for start in range(0, len(text), _MECAB_CHUNK):
        if parsed := parse(text[start : start + _MECAB_CHUNK]):
            cells += parsed.split("\t")
    forms = cells[::2]
    kinds = map(kind_of_context.__getitem__, cells[1::2])
    return Words(forms, list(map(_JAPANESE_KINDS.get, forms, kinds)))


@lru_cache(maxsize=20_000)  # lines open and close in few ways
def word_classes(text: str) -> tuple[str, ...]:
    """The part of speech and inflection of each word in a short Japanese text."""
    parse, _, class_of_context = _mecab()
    cells = parse(" ".join(normalise(text).split())).split("\t")
    return tuple(map(class_of_context.__getitem__, cells[1::2]))


@cache
def _mecab() -> tuple[Callable[[str], str], dict[str, str], dict[str, str]]:
    """A parser to `word TAB context id TAB ...`, and each id's kind and class of word.

    The id implies the part of speech, and costs a third as much as reading the features.
    """
    folder = Path(unidic_lite.DICDIR)
    layout = r"%m\\t%phl\\t"
    tagger = fugashi.GenericTagger(
        f'-r "{folder.as_posix()}/mecabrc" -d "{folder.as_posix()}" '
        f'-O "" -F "{layout}" -U "{layout}" -E ""'
    )
    kinds, classes = {}, {}
    for line in (folder / "left-id.def").read_text(encoding="utf-8").splitlines():
        context, _, features = line.partition(" ")
        part, subpart, _, _, _, inflection, *_ = features.split(",")
        classes[context] = f"{part} {subpart} {inflection[:3]}"
        if features.startswith("名詞") and "副詞可能" not in features and "数詞" not in features:
            kinds[context] = TOPIC
        elif features.startswith(("名詞", "動詞,一般", "形容詞,一般", "形状詞,一般")):
            kinds[context] = CONTENT
        else:
            kinds[context] = FUNCTION
    return tagger.parse, kinds, classes
