"""The places where a sentence might end: for certain, or as the sentence model decides."""

import re
from typing import NamedTuple

from toikake.segmenter.model.gap_features import (
    EMOJI,
    FACE,
    STRAY,
    gap_context,
    gap_features,
    habits_of,
)
from toikake.text.verbatim import HIDDEN_CODE


class Gap(NamedTuple):
    end: int  # where the sentence before would end
    start: int  # where the next would start
    features: list[str] | None  # None where it ends for certain


_PREDICATE = "(?:[でま]す|[でま]した|ません|さい|ない|[すうん][かね]|よね?)"
_CLOSERS = "｣」』）)】”’\"'\\]"
_JAPANESE_MARKS, _ENGLISH_MARKS = "。．｡？?！!", ".?!…？！。"
# Each opens by looking for its first character, which is far faster than trying every branch.
_MARKS = {
    "ja": re.compile(
        rf"(?=[{_JAPANESE_MARKS}でまさなすうんよ\n])(?:"
        rf"[{_JAPANESE_MARKS}][{_JAPANESE_MARKS}{_CLOSERS}]*(?:{FACE}(?![のをがは])){{0,3}}\s*"
        rf"|(?P<soft>{_PREDICATE}(?:[〜～ー…・.]{{0,6}}(?:{FACE}){{1,3}}\s*|\.?[^\S\n]\s*|\.(?=[^.!-~\s])))"
        r"|\n\s*)"
    ),
    "en": re.compile(
        rf"[{_ENGLISH_MARKS}{EMOJI}:;\n](?:(?<=[{_ENGLISH_MARKS}])[{_ENGLISH_MARKS}{_CLOSERS}]*"
        rf"(?:\s?(?:[:;=]-?[()DP](?!\w)|[{EMOJI}]+))?"
        rf"|(?P<soft>(?<=[{EMOJI}])[{EMOJI}]*|(?<=[:;])-?[()] )|(?<=\n))\s*"
    ),
}
# What follows these goes on with the same sentence.
_CONTINUES = re.compile(
    rf"[、,，。？?！!{_CLOSERS}]|って|と(?:[い言思聞書の、]|か[^げ])|など|[のをがはにで]?\s*$|[をがのも][^ぁ-ん]"
)
_BRACKET = re.compile("[「｢『（(」｣』）)](?<![:;-]\\()")
_MID_SENTENCE = ("、", "を", "に", "ので")
_POLITE_END = ("です", "ます", "ません", "ました", "さい", "すか", "うか")
_MAY_QUOTE = "とっなの的みて(（はをがに"
_PLAIN_END = re.compile(r"[a-z]{4}(?<!prox)(?<!dept)\.$|[a-z]\?$")
_RUN_ON = re.compile(r"[a-z]{2}(?<!ahoo)[?!]+(?:[A-Z][a-z]|I[ '’])")  # Really!How
_LIST_ITEM = re.compile(r"(?P<bullet>[・○◯●■□◆◇☆★※*-])|[①-⑳]|[(（]?\d{1,2}[.)）．](?!\d)")
_LONG_LINE = re.compile(r"[^\n]{12}[^、,\n]$")  # shorter items are the parts of one sentence
_NEAR = 120  # characters on each side; a bound keeps the scan linear


def find_gaps(text: str, lang: str, with_classes: bool = False) -> list[Gap]:
    """The gaps of a stripped text in which verbatim parts are hidden."""
    gaps = []
    has_brackets = _BRACKET.search(text) is not None
    habits, last_end = None, 0
    for match in _MARKS[lang].finditer(text):
        end = start = match.end()
        if start == len(text):
            break
        while text[end - 1].isspace():
            end -= 1
        blank = text[end:start]
        if text.endswith(_MID_SENTENCE, 0, end) and not _LIST_ITEM.match(text, start):
            continue
        before, after = text[max(0, end - _NEAR) : end], text[start : start + _NEAR]
        in_line = "\n" not in blank
        brackets = _bracket_state(before, after) if has_brackets else "outside"
        if in_line and STRAY.match(after):
            continue  # stray marks and face marks belong to the sentence before
        if brackets == "inside" and blank.count("\n") < 2:
            continue
        if in_line and match["soft"] is not None:
            # The labelled posts mark no end without a mark or a line break, so these go by rule.
            opens = not _CONTINUES.match(after) if lang == "ja" else after[0].isupper()
            if not opens:
                continue
            gaps.append(Gap(end, start, None))
        elif _ends_surely(before, blank, after, brackets, lang):
            gaps.append(Gap(end, start, None))
        elif blank or lang == "ja" or _might_end_unspaced(before, after):
            habits = habits or habits_of(text)
            context = gap_context(before, blank, after, brackets, end - last_end)
            features = gap_features(context, habits, lang, with_classes)
            gaps.append(Gap(end, start, features))
        else:
            continue
        last_end = start
    return gaps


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
            if before.endswith(_POLITE_END):
                return (
                    after[0].isalpha() and not "ぁ" <= after[0] <= "ん" and after[0] not in "wｗ笑"
                )
            return before[-1] in "。？！" and after[0] not in "とっ" and not STRAY.match(after)
        if before.endswith(("すか？", "うか？")) and after[0].isalnum() and after[0] > "ん":
            return not STRAY.match(after)
        return before.endswith(("。", "す．", "た．", "ん．")) and after[0] not in _MAY_QUOTE
    if brackets == "outside" and blank and before[-1] in "?!.":
        if before[-1] != "." and "\n" in blank:
            return True
        if after[0].isupper() and _PLAIN_END.search(before[-7:]) and '"' not in before:
            return True
    if not blank and _RUN_ON.search(before[-4:] + after[:6]):
        return True
    around_formula = before[-1] == HIDDEN_CODE or after[0] == HIDDEN_CODE
    return blank.count("\n") > 1 and not around_formula and not after[0].islower()


def _might_end_unspaced(before: str, after: str) -> bool:
    """`it broke.What now` may; `3.5` and `a.m` may not."""
    return after[:2].isalpha() or (before[-1] != "." and after[0].isalpha()) or after[:2] == "I "


def _bracket_state(before: str, after: str) -> str:
    depth = 0
    for bracket in _BRACKET.findall(before):
        depth = max(0, depth - 1) if bracket in _CLOSERS else depth + 1
    if not depth:
        return "outside"
    following = _BRACKET.search(after)
    return "inside" if following and following[0] in _CLOSERS else "unclosed"
