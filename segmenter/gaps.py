"""The places where a sentence might end, and what the sentence model sees at each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from segmenter.verbatim import HIDDEN_CODE, HIDDEN_URL
from segmenter.words import word_classes


class Gap(NamedTuple):
    end: int  # where the sentence before would end
    start: int  # where the next would start
    features: list[str] | None  # None where it ends for certain


_EMOJI = "\U0001f300-\U0001faff\u2600-\u27bf\u2b50\u203c\u2049\ufe0e\ufe0f\u200d"
_FACE = (
    rf"(?:[{_EMOJI}]++|[mｍヽ＼\\]?[(（](?:[笑泣汗涙]|苦笑|(?=[^()（）]{{0,12}}[\^＾_＿><＞＜´`ω∀▽;；゜°＼Дд])"
    r"[^()（）\nぁ-ん一-鿿]{1,14})[)）](?:[mｍノﾉ／/](?![A-Za-zァ-ヶ]))?|[\^＾][_＿]?[\^＾][;；]?|:-?\)|orz)"
)
_ORNAMENT = re.compile(rf"(?:{_FACE}|[…・.〜～~wｗ笑、]|[(（][^()（）\n]{{1,30}}[)）]){{1,8}}$")
_PREDICATE = "(?:[でま]す|[でま]した|ません|さい|ない|[すうん][かね]|よね?)"
_CLOSERS = "｣」』）)】”’\"'\\]"
_MARKS = {
    "ja": re.compile(
        rf"[。．｡？?！!][。．｡？?！!{_CLOSERS}]*(?:{_FACE}(?![のをがは])){{0,3}}\s*"
        rf"|(?P<soft>{_PREDICATE}(?:[〜～ー…・.]{{0,6}}(?:{_FACE}){{1,3}}\s*|\.?[^\S\n]\s*|\.(?=[^.!-~\s])))"
        r"|\n\s*"
    ),
    "en": re.compile(
        rf"[.?!…？！。][.?!…？！。{_CLOSERS}]*(?:\s?(?:[:;=]-?[()DP](?!\w)|[{_EMOJI}]+))?\s*"
        rf"|(?P<soft>[{_EMOJI}]+\s*|[:;]-?[()] \s*)|\n\s*"
    ),
}
# What follows these goes on with the same sentence.
_CONTINUES = re.compile(
    rf"[、,，。？?！!{_CLOSERS}]|って|と(?:[い言思聞書の、]|か[^げ])|など|[のをがはにで]?\s*$|[をがのも][^ぁ-ん]"
)
_STRAY = re.compile(rf"(?:[^\w\n{HIDDEN_CODE}{HIDDEN_URL}]|[_wｗ笑])+(?:\n|$)")
_BRACKET = re.compile("[「｢『（(]|([」｣』）)])")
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
_MAY_QUOTE = "とっなの的みて(（はをがに"
_PLAIN_END = re.compile(r"[a-z]{4}(?<!prox)(?<!dept)\.$|[a-z]\?$")
_LIST_ITEM = re.compile(r"(?P<bullet>[・○◯●■□◆◇☆★※*-])|[①-⑳]|[(（]?\d{1,2}[.)）．](?!\d)")
_LONG_LINE = re.compile(r"[^\n]{12}[^、,\n]$")  # shorter items are the parts of one sentence
_NEAR = 120  # characters on each side; a bound keeps the scan linear


def find_gaps(text: str, lang: str) -> Iterator[Gap]:
    """The gaps of a stripped text in which verbatim parts are hidden."""
    describe = _japanese_features if lang == "ja" else _english_features
    has_brackets = _BRACKET.search(text) is not None
    style, last_end = "", 0
    for match in _MARKS[lang].finditer(text):
        end = start = match.end()
        if start == len(text):
            return
        while text[end - 1].isspace():
            end -= 1
        blank = text[end:start]
        before, after = text[max(0, end - _NEAR) : end], text[start : start + _NEAR]
        kind = "line" if "\n" in blank else "space" if blank else "tight"
        brackets = _bracket_state(before, after) if has_brackets else "outside"
        if kind != "line" and _STRAY.match(after):
            continue  # stray marks and face marks belong to the sentence before
        if kind != "line" and match["soft"]:
            # The labelled posts mark no end without a mark or a line break, so these go by rule.
            opens = not _CONTINUES.match(after) if lang == "ja" else after[0].isupper()
            if brackets == "inside" or not opens:
                continue
            yield Gap(end, start, None)
        elif _ends_surely(before, blank, after, brackets, lang):
            yield Gap(end, start, None)
        elif blank or lang == "ja" or _might_end_unspaced(before, after):
            style = style or _style(text)
            length = min((end - last_end).bit_length(), 7)
            features = _common_features(before, kind, after, brackets, style, length)
            yield Gap(end, start, features + describe(before, kind, after, style))
        else:
            continue
        last_end = start


def _ends_surely(before: str, blank: str, after: str, brackets: str, lang: str) -> bool:
    """The plain cases, which are most, and which the model would only slow."""
    if "\n" in blank and (item := _LIST_ITEM.match(after)):
        earlier = _LIST_ITEM.match(before.rpartition("\n")[2])
        if earlier and earlier["bullet"] == item["bullet"] and _LONG_LINE.search(before):
            return True
    if lang == "ja":
        if brackets != "outside":
            return False
        if "\n" in blank:
            return before[-1] in "。？！" and after[0] not in "とっ" and not _STRAY.match(after)
        return before.endswith(("。", "す．", "た．", "ん．")) and after[0] not in _MAY_QUOTE
    if brackets == "outside" and blank and before[-1] in "?!.":
        if before[-1] != "." and "\n" in blank:
            return True
        if after[0].isupper() and _PLAIN_END.search(before[-7:]) and '"' not in before:
            return True
    around_formula = before[-1] == HIDDEN_CODE or after[0] == HIDDEN_CODE
    return blank.count("\n") > 1 and not around_formula and not after[0].islower()


def _might_end_unspaced(before: str, after: str) -> bool:
    """`it broke.What now` may; `3.5` and `a.m` may not."""
    return after[:2].isalpha() or (before[-1] != "." and after[0].isalpha()) or after[:2] == "I "


def _style(text: str) -> str:
    """How often this writer closes a line with a mark, from 0 to 3."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    closed = sum(line[-1] in "。？！.?!" for line in lines)
    return str(int(3.99 * closed / len(lines)))


def _bracket_state(before: str, after: str) -> str:
    depth = 0
    for closer in _BRACKET.findall(before):
        depth = max(0, depth - 1) if closer else depth + 1
    if not depth:
        return "outside"
    following = _BRACKET.search(after)
    return "inside" if following and following[1] else "unclosed"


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
        f"{kind} stray {bool(_STRAY.match(after))}",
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
