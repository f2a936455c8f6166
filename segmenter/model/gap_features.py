"""What the sentence model sees at a gap that rules leave in doubt."""

import re
from collections import Counter
from typing import NamedTuple

from toikake.segmenter.model.crf import Capped
from toikake.text.verbatim import HIDDEN_CODE, HIDDEN_URL
from toikake.text.words import word_classes

EMOJI = "\U0001f300-\U0001faff\u2600-\u27bf\u2b50\u203c\u2049\ufe0e\ufe0f\u200d"
FACE = (
    rf"(?:[{EMOJI}]++|[mｍヽ＼\\]?[(（](?:[笑泣汗涙]|苦笑|(?=[^()（）]{{0,12}}[\^＾_＿><＞＜´`ω∀▽;；゜°＼Дд])"
    r"[^()（）\nぁ-ん一-鿿]{1,14})[)）](?:[mｍノﾉ／/](?![A-Za-zァ-ヶ]))?|[\^＾][_＿]?[\^＾][;；]?|:-?\)|orz)"
)
STRAY = re.compile(rf"(?:[^\w\n{HIDDEN_CODE}{HIDDEN_URL}]|[_wｗ笑])+(?:\n|$)")

_ORNAMENT = re.compile(
    rf"(?=[^ぁ-ヺ一-鿿]|笑)(?:{FACE}|[…・.〜～~wｗ笑、]|[(（][^()（）\n]{{1,30}}[)）]){{1,8}}$"
)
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

_TO_6, _TO_7, _TO_8 = map(Capped, (6, 7, 8))
_NARROWEST_WRAP, _WIDEST_WRAP, _WRAP_SLACK = 40, 100, 2  # columns


class Habits(NamedTuple):
    """How a text is written, as a whole."""

    marks: str  # how often a line closes with one, from 0 to 3
    wrap_width: int  # the commonest among the long lines
    wrapped_lines: int  # how many have that width, less those that are longer


class GapContext(NamedTuple):
    before: str
    blank: str
    after: str
    brackets: str  # inside, outside or unclosed
    length: int  # characters since the last gap
    kind: str  # line, space or tight
    line: str  # the one that `before` ends with
    next_line: str
    left: str  # the shapes of the three characters before it
    right: str


def gap_context(before: str, blank: str, after: str, brackets: str, length: int) -> GapContext:
    kind = "line" if "\n" in blank else "space" if blank else "tight"
    line, next_line = before.rpartition("\n")[2], after.partition("\n")[0].rstrip()
    left, right = before[-3:].translate(_SHAPES), after[:3].translate(_SHAPES)
    return GapContext(before, blank, after, brackets, length, kind, line, next_line, left, right)


def gap_features(gap: GapContext, habits: Habits, lang: str, with_classes: bool) -> list[str]:
    """`with_classes` adds parts of speech, for a model that was trained with them."""
    features = _common_features(gap, habits.marks)
    if habits.wrapped_lines > 0 and gap.blank.count("\n") == 1:
        features += _wrap_features(gap, habits, lang)
    if lang == "ja":
        return features + _japanese_features(gap, habits.marks, with_classes)
    return features + _english_features(gap)


def habits_of(text: str) -> Habits:
    lines = list(filter(None, map(str.rstrip, text.split("\n"))))
    closed = sum([line[-1] in "。？！.?!" for line in lines])
    marks = str(int(3.99 * closed / len(lines)))  # just under 4, so that "always" is 3
    widths = [width for width in map(_width, lines) if width >= _NARROWEST_WRAP]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width), default=0)
    full = sum(abs(width - usual) <= _WRAP_SLACK for width in widths)
    longer = sum(width > usual + _WRAP_SLACK for width in widths)
    return Habits(marks, usual, full - longer if usual <= _WIDEST_WRAP else 0)


def _wrap_features(gap: GapContext, habits: Habits, lang: str) -> list[str]:
    """Whether a line break is where a mail program would have put one."""
    lacking = habits.wrap_width - _width(gap.line)
    if lang == "en":
        lacking = max(0, lacking - len(gap.after.partition(" ")[0]))
    name = f"wrap {min(habits.wrapped_lines, 3)}{abs(lacking) <= _WRAP_SLACK}"
    return [name, f"{name} {gap.left[-1]}", f"{name} {gap.left[-1]}{gap.right[0]}"]


def _width(line: str) -> int:
    return 2 * len(line) - len(line.encode("ascii", "ignore"))


def _common_features(gap: GapContext, style: str) -> list[str]:
    before, _, _, brackets, length, kind, line, next_line, left, right = gap
    mark, line_start = f"{kind}{left[-1]}", line[:2].translate(_SHAPES)
    next_end = next_line[-1:].translate(_SHAPES)
    return [
        kind,
        mark,
        f"left {kind}{left}",
        f"right {kind}{right}",
        f"both {mark}{right[0]}",
        f"bracket {kind}{brackets}",
        f"style {mark}{style}",
        f"length {mark}{_TO_7[length.bit_length()]}",
        f"line {mark}{_TO_7[len(line).bit_length()]}{'first' * (line == before)}",
        f"line starts {kind}{line_start}",
        f"list {kind}{line_start[:1] == right[0]}{right[0]}",
        f"next line {kind}{next_end}{_TO_6[len(next_line).bit_length()]}",
    ]


def _japanese_features(gap: GapContext, style: str, with_classes: bool) -> list[str]:
    before, _, after, _, _, kind, line, next_line, left, right = gap
    features, bare = list[str](), ""
    # Whether the words before a face mark or an aside could end a sentence is what decides.
    if left[-1] not in "hk。？" and (ornament := _ORNAMENT.search(before[-32:])):
        bare = _printable(before[: -len(ornament[0])][-8:])
        features += f"ornament {kind}", f"<{bare[-1:]}", f"<{bare[-2:]}", f"<{bare[-3:]}"
    ending = ""
    if with_classes:
        ending = ["", *word_classes((bare or before)[-8:])][-1]
        opening = [*word_classes(after[:5]), ""][0]
        features += [
            f"{kind} after {ending}",
            f"{kind} before {opening}",
            f"{kind} between {ending[:3]} {opening[:3]}",
        ]
    end, start = _printable(before[-6:]), _printable(after[:4])
    side = "" if kind == "line" else "'"
    return [
        *features,
        f"{kind} after {ending[:3]} {style}",
        f"{kind} after {ending} {right[0]}",
        f"{kind} stray {bool(STRAY.match(after))}",
        f"{kind} size {ending[:2]}{_TO_8[len(line) // 4]}",
        f"{kind} next ends {ending[:2]}{_printable(next_line[-2:])}",
        f"{kind} opened {ending[:2]}{line[0]}",
        *[f"<{side}{end[-size:]}" for size in (1, 2, 3, 4, 6)],
        *[f">{side}{start[:size]}" for size in (1, 2, 3, 4)],
        f"style {kind}{end[-2:]}{style}",
        f"pair {kind}{end[-1]}{start[0]}",
        f"into {kind}{end[-1]}{start[0].translate(_SHAPES)}",
    ]


def _english_features(gap: GapContext) -> list[str]:
    before, kind, case = gap.before, gap.kind, gap.right[0]
    word = _printable(before.rsplit(None, 1)[-1]).lower()
    following = _printable(gap.after.split(None, 1)[0])
    stem = word.rstrip(".?!")
    return [
        f"<{word}",
        f"<{word} {case}",
        f">{following}",
        f">{kind}{gap.left[-1]} {following.lower()}",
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
