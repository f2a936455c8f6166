"""What the CRF sees of each sentence and its neighbours.

The sizes and caps here only sort values into features, whose weights are learnt. Trained models
hold the features' names, so they must not change.
"""

from collections.abc import Sequence
from itertools import pairwise

from toikake.segmenter.model.crf import Capped, Features
from toikake.segmenter.model.cues import BLANK, Cues
from toikake.segmenter.model.units import Unit
from toikake.text.asking import QUESTION_MOODS, REQUEST, STATEMENT
from toikake.text.words import ENGLISH_KINDS

_TO_2, _TO_3, _TO_4, _TO_5, _TO_6, _TO_9 = map(Capped, (2, 3, 4, 5, 6, 9))
_TRUTH = "False", "True"  # as a bool is formatted, but faster
_IN_STATEMENT = {form: f".{form}" for form in (BLANK, *ENGLISH_KINDS)}


def post_features(units: Sequence[Unit], cues: Sequence[Cues], lang: str) -> Features:
    own_features, edges = _BY_LANGUAGE[lang]
    # A bare question names no topic, and so reaches back to the sentences before it.
    forms = [
        f"{s.mood}{_TO_3[len(s.topics)]}{'^' * s.points_back}"
        if unit.field == "body"
        else f"title {s.mood}"
        for unit, s in zip(units, cues, strict=True)
    ]
    around = ["start", "start", *forms, "end", "end", "end"]
    ends = list(map(edges, cues))
    lengths = [_TO_9[len(s.text).bit_length()] for s in cues]
    last = len(units) - 1
    asked, to_ask = 0, sum([s.mood in QUESTION_MOODS for s in cues])
    features, link = [], ""
    for index, sentence in enumerate(cues):
        mood, topics, length = sentence.mood, sentence.topics, lengths[index]
        before2, before, here, after, after2, after3 = around[index : index + 6]
        is_question = mood in QUESTION_MOODS
        to_ask -= is_question
        others = _TO_2[asked] + _TO_2[to_ask]
        asked += is_question
        own = own_features(sentence)
        own += (
            here,
            f"size {mood}{length}{_TO_5[len(topics)]}",
            f"place {mood}{_TO_3[index]}{_TO_3[last - index]}",
            f"others {here}{others}",
            f"ends {ends[index][1]}{others}",
            f"-2 {before2[0]}{before[0]}{mood}",
            f"-1 {before} {here}",
            f"+1 {here} {after}",
            f"+2 {mood}{length}{after[:2]}{after2[:2]}",
            f"+3 {mood}{after[0]}{after2[0]}{after3[:2]}",
        )
        if index:
            follows_question = _TRUTH[before[0] in QUESTION_MOODS]
            own += (
                f"shares back {before[0]}{mood}{link}",
                f"after {follows_question}{_TRUTH[is_question]} {ends[index][0]}",
                f"-1 ends {mood} {ends[index - 1][1]}",
            )
        if index < last:
            link = _TO_2[len(topics & cues[index + 1].topics)] + "/" * units[index].ends_line
            start, end = ends[index + 1]
            own += (
                f"shares on {mood}{after[0]}{link}",
                f"+1 starts {_TRUTH[is_question]}{_TRUTH[after[0] in QUESTION_MOODS]} {start}",
                f"+1 ends {mood} {end}",
                f"+1 size {mood}{after[:2]}{lengths[index + 1]}",
            )
        features.append(own)
    for index, sentence in enumerate(cues):
        if sentence.mood != STATEMENT:
            _describe_reach(cues, index, features)
    if units[0].field == "title" or not asked:
        _describe_statements(units, cues, features, lang)
    return features


def _describe_statements(
    units: Sequence[Unit], cues: Sequence[Cues], features: Features, lang: str
) -> None:
    """A title, or a word of trouble, is the question of a post that puts none."""
    has_title = units[0].field == "title"
    moods = {sentence.mood for sentence in cues[has_title:]}
    body = "asks" if moods & QUESTION_MOODS else "pleads" if REQUEST in moods else "tells"
    for own, sentence in zip(features, cues[:1] if has_title else cues, strict=False):
        name = f"{'title' if has_title else 'untitled'} {body}"
        text = sentence.text.rstrip("。.! ")
        signs = [text[-1:], text[-2:], text[-4:]] if lang == "ja" else sentence.forms[:12]
        own += name, f"{name} {sentence.mood}", *[f"{name} {sign}" for sign in dict.fromkeys(signs)]


def _describe_reach(cues: Sequence[Cues], index: int, features: Features) -> None:
    """Tell a possible core, and the two statements before it, how bare it is."""
    core = cues[index]
    topics, size = _TO_6[len(core.topics)], _TO_9[len(core.text) // 8]
    core_words = dict.fromkeys(core.forms[-8:]) if len(core.topics) <= 1 else ()
    for back, name in enumerate(("reach 0", "reach 1", "reach 2")[: index + 1]):
        own = cues[index - back]
        if back and own.mood != STATEMENT:
            return
        features[index - back] += f"{name} {topics}{_TO_4[len(own.topics)]}", f"{name} size {size}"
        if core_words:
            features[index - back] += [f"{name} by {form}" for form in core_words]


def _japanese_features(sentence: Cues) -> list[str]:
    text = sentence.text
    if sentence.mood == STATEMENT:
        return [f"^{text[:2]}", f"${text[-1:]}", f"${text[-3:]}", f"${text[-5:]}", f"${text[-7:]}"]
    forms, frame = sentence.forms, sentence.frame
    features = list(dict.fromkeys([*forms, *map(" ".join, pairwise(frame))]))
    features += [f"{form}$" for form in forms[-7:-1]]
    features += (
        f"^{text[:2]}",
        f"^{text[:4]}",
        f"${' '.join(frame[-2:])}",
        f"${' '.join(frame[-4:])}",
        f"${' '.join(frame[-6:])}",
    )
    return features


def _english_features(sentence: Cues) -> list[str]:
    forms, frame = sentence.forms, sentence.frame
    features = [f"^{' '.join(frame[:size])}" for size in (1, 2, 3, 4)]
    features += f"${' '.join(frame[-1:])}", f"${' '.join(frame[-2:])}"
    if sentence.mood == STATEMENT:
        features += map(_IN_STATEMENT.__getitem__, dict.fromkeys(frame))
    else:
        features += [f"^{form}^" for form in forms[:4]]
        features += dict.fromkeys([*forms, *map(" ".join, pairwise(frame))])
    return features


def _japanese_edges(sentence: Cues) -> tuple[str, str]:
    return sentence.text[:4].partition("、")[0], sentence.text.rstrip("。?!. ")[-5:]


def _english_edges(sentence: Cues) -> tuple[str, str]:
    forms = sentence.forms
    end = sentence.text[-1:] if sentence.mood == STATEMENT else " ".join(forms[:2])
    return forms[0] if forms else "", end


_BY_LANGUAGE = {
    "ja": (_japanese_features, _japanese_edges),
    "en": (_english_features, _english_edges),
}
