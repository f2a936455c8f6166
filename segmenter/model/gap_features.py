"""What the sentence model sees at a gap that rules leave in doubt."""

import re

from toikake.text.verbatim import HIDDEN_CODE, HIDDEN_URL
from toikake.text.words import word_classes

EMOJI = "\U0001f300-\U0001faff\u2600-\u27bf\u2b50\u203c\u2049\ufe0e\ufe0f\u200d"
FACE = (
    rf"(?:[{EMOJI}]++|[mｍヽ＼\\]?[(（](?:[笑泣汗涙]|苦笑|(?=[^()（）]{{0,12}}[\^＾_＿><＞＜´`ω∀▽;；゜°＼Дд])"
    r"[^()（）\nぁ-ん一-鿿]{1,14})[)）](?:[mｍノﾉ／/](?![A-Za-zァ-ヶ]))?|[\^＾][_＿]?[\^＾][;；]?|:-?\)|orz)"
)
STRAY = re.compile(rf"(?:[^\w\n{HIDDEN_CODE}{HIDDEN_URL}]|[_wｗ笑])+(?:\n|$)")

_ORNAMENT = re.compile(rf"(?:{FACE}|[…・.〜～~wｗ笑、]|[(（][^()（）\n]{{1,30}}[)）]){{1,8}}$")
_SHAPES = str.maketrans(
    {
        **dict.fromkeys(range(ord("ぁ"), ord("ゖ") + 1), "h"),
        **dict.fromkeys(range(ord("ァ"), ord("ー") + 1), "k"),
        **dict.fromkeys(range(ord("一"), ord("鿿") + 1), "c"),
        **dict.fromkeys(map(ord, "abcdefghijklmnopqrstuvwxyz"), "a"),
        **dict.fromkeys(map(ord, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"), "A"),
        **dict.fromkeys(map(ord, "0123456789０１２３４５６７８９①②③④⑤⑥⑦⑧⑨"), "0"),
        **dict.fromkeys(map(ord, "\0\r\n\t\u3000"), " "),
    }
)


def gap_features(
    before: str, kind: str, after: str, brackets: str, style: str, length: int, lang: str
) -> list[str]:
    """`kind` is line, space or tight; `length` is the number of characters since the last gap."""
    describe = _japanese_features if lang == "ja" else _english_features
    common = _common_features(before, kind, after, brackets, style, min(length.bit_length(), 7))
    return common + describe(before, kind, after, style)


def writing_style(text: str) -> str:
    """How often this writer closes a line with a mark, from 0 to 3."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    closed = sum(line[-1] in "。？！.?!" for line in lines)
    return str(int(3.99 * closed / len(lines)))  # just under 4, so that "always" is 3


def _common_features(
    before: str, kind: str, after: str, brackets: str, style: str, length: int
) -> list[str]:
    left, right = before[-3:].translate(_SHAPES), after[:3].translate(_SHAPES)
    mark = f"{kind}{left[-1]}"
    line = before.rpartition("\n")[2]
    line_start = line[:2].translate(_SHAPES)
    next_line = after.partition("\n")[0].rstrip()
    return [
        kind,
        mark,
        f"left {kind}{left}",
        f"right {kind}{right}",
        f"both {mark}{right[0]}",
        f"bracket {kind}{brackets}",
        f"style {mark}{style}",
        f"length {mark}{length}",
        f"line {mark}{min(len(line).bit_length(), 7)}{'first' * (line == before)}",
        f"line starts {kind}{line_start}",
        f"list {kind}{line_start[:1] == right[0]}{right[0]}",
        f"next line {kind}{next_line[-1:].translate(_SHAPES)}{min(len(next_line).bit_length(), 6)}",
    ]


def _japanese_features(before: str, kind: str, after: str, style: str) -> list[str]:
    features, bare = [], ""
    # Whether the words before a face mark or an aside could end a sentence is what decides.
    if before[-1].translate(_SHAPES) not in "hk。？" and (
        ornament := _ORNAMENT.search(before[-32:])
    ):
        bare = _printable(before[: -len(ornament[0])][-8:])
        features += [f"ornament {kind}", *(f"<{bare[-size:]}" for size in (1, 2, 3))]
    # The part of speech on each side carries over to words that training never saw.
    ending = ["", *word_classes((bare or before)[-8:])][-1]
    opening = [*word_classes(after[:5]), ""][0]
    features += [
        f"{kind} after {ending}",
        f"{kind} after {ending[:3]} {style}",
        f"{kind} after {ending} {after[0].translate(_SHAPES)}",
        f"{kind} before {opening}",
        f"{kind} between {ending[:3]} {opening[:3]}",
        f"{kind} stray {bool(STRAY.match(after))}",
    ]
    line, next_line = before.rpartition("\n")[2], after.partition("\n")[0].rstrip()
    features += [
        f"{kind} size {ending[:2]}{min(len(line) // 4, 8)}",
        f"{kind} next ends {ending[:2]}{_printable(next_line[-2:])}",
        f"{kind} opened {ending[:2]}{line[0]}",
    ]
    before, after = _printable(before[-6:]), _printable(after[:4])
    side = "" if kind == "line" else "'"
    features += [f"<{side}{before[-size:]}" for size in (1, 2, 3, 4, 6)]
    features += [f">{side}{after[:size]}" for size in (1, 2, 3, 4)]
    features += [
        f"style {kind}{before[-2:]}{style}",
        f"pair {kind}{before[-1]}{after[0]}",
        f"into {kind}{before[-1]}{after[0].translate(_SHAPES)}",
    ]
    return features


def _english_features(before: str, kind: str, after: str, style: str) -> list[str]:
    word = _printable(before.rsplit(None, 1)[-1]).lower()
    following = _printable(after.split(None, 1)[0])
    case = after[0].translate(_SHAPES)
    stem = word.rstrip(".?!")
    return [
        f"<{word}",
        f"<{word} {case}",
        f">{following}",
        f">{kind}{before[-1].translate(_SHAPES)} {following.lower()}",
        f"marks {word[len(stem) :][-4:]} {case}",
        f"short {kind}{before[-len(word) :].translate(_SHAPES) if len(word) < 6 else ''}",
        f"quoted {kind}{before.count(chr(34)) % 2}{case}",
        f"abbreviation {kind}{stem.lstrip('(') in _ABBREVIATIONS and word[-1] == '.'}",
    ]


_ABBREVIATIONS = frozenset(
    "approx cf dept dr e.g eg eq fig i.e ie jr mr mrs ms mt prof ref st u.k u.s vol vs".split()  # noqa: SIM905
)


def _printable(text: str) -> str:
    return text.replace("\0", " ").replace("\r", "").replace(HIDDEN_URL, HIDDEN_CODE)
