"""Normal forms, for comparing and for features. They change lengths, so offsets do not hold."""

import re
import unicodedata
from collections.abc import Iterable

_OPTION = re.compile(r"((?<![\w-])-[A-Za-z]{1,3}\b)", re.ASCII)  # Japanese may follow unspaced
_NARROW_KANA = re.compile("[ｦ-ﾝぁ-ヺ][ﾞﾟ\u3099\u309a]|[｡-ﾟ]")


def standard_width(text: str) -> str:
    """With one spelling for each character (NFKC): ｶﾞ is ガ, Ａ is A and ㎏ is kg."""
    if text.isascii():
        return text
    # Most Japanese is standard but for these, and then takes a path that is ten times as fast.
    return unicodedata.normalize("NFKC", text.replace("？", "?").replace("！", "!"))


def normalise(text: str) -> str:
    """In standard width and lower case, as the models' features read it."""
    return standard_width(text).lower().replace("\0", " ")  # MeCab stops at a NUL


def folded(text: str) -> str:
    """Equal for texts that differ only in width, case and spacing, as typed labels do."""
    return " ".join(standard_width(text).casefold().split())


def plain(text: str) -> str:
    """A question without what never changes its meaning: width, case, spacing, final marks.

    A command's option keeps its case, since `ls -l` is not `ls -L`.
    """
    parts = _OPTION.split(standard_width(text))
    parts[::2] = map(str.casefold, parts[::2])
    return " ".join("".join(parts).split()).rstrip("?!.。 ")


def widen_kana(text: str) -> str:
    """With ｶﾞ as ガ, and all else as it was. Tokenizers widen the two halves apart, to no word."""
    return _NARROW_KANA.sub(lambda kana: standard_width(kana[0]), text)


def offsets_before_widening(text: str) -> list[int]:
    """For each offset in `widen_kana(text)`, its end too, the offset in `text`."""
    joined = {
        kana.end() - 1
        for kana in _NARROW_KANA.finditer(text)
        if len(standard_width(kana[0])) < len(kana[0])
    }
    return [offset for offset in range(len(text) + 1) if offset not in joined]


def holds_any(text: str, parts: Iterable[str]) -> bool:
    """For a few parts of Latin letters, it is several times as fast as a regular expression."""
    return any(map(text.__contains__, parts))
