"""Scoring sentence boundaries, ours beside other splitters'."""

import re
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from itertools import accumulate

from toikake.core.scores import Tally, compare
from toikake.segmenter.model.sentences import Splitter
from toikake.text.language import detect_language
from toikake.text.words import morphemes

SplitTexts = Callable[[str], Iterable[str]]

_MARK_OR_LINE = {"ja": r"(?<=[。？！?!])(?![。？！?!])|\n", "en": r"(?<=[.?!])\s|\n"}


def score_boundaries(split: SplitTexts, texts: Iterable[tuple[str, Sequence[str]]]) -> Tally:
    """Compare the ends of sentences within each text. The last, which is free, does not count."""
    return sum((compare(_ends(gold), _ends(split(text))) for text, gold in texts), Tally())


def our_splitter(splitter: Splitter) -> SplitTexts:
    return lambda text: [text[a:b] for a, b in splitter.split(text, detect_language("", text))]


def peer_splitters(lang: str) -> dict[str, SplitTexts]:
    """The rule of marks and line breaks, and those of pySBD and spaCy that are installed."""
    peers: dict[str, SplitTexts] = {"marks and line breaks": re.compile(_MARK_OR_LINE[lang]).split}
    if find_spec("pysbd"):
        import pysbd

        peers["pySBD"] = pysbd.Segmenter(language=lang).segment
    if find_spec("spacy"):
        peers["spaCy sentencizer"] = _spacy_splitter(lang)
    return peers


def _spacy_splitter(lang: str) -> SplitTexts:
    import spacy

    pipeline = spacy.blank("en")
    sentencizer = pipeline.add_pipe("sentencizer")

    def split(text: str) -> list[str]:
        if lang == "en":
            return [sentence.text for sentence in pipeline(text).sents]
        # spaCy's own Japanese tokenizer needs Sudachi; the sentencizer only needs words.
        document = spacy.tokens.Doc(pipeline.vocab, [word.spelling for word in morphemes(text)])
        return [sentence.text for sentence in sentencizer(document).sents]

    return split


def _ends(sentences: Iterable[str]) -> set[int]:
    """Counted in non-blank characters, since splitters differ in what they do with blanks."""
    lengths = [length for sentence in sentences if (length := len("".join(sentence.split())))]
    return set(accumulate(lengths[:-1]))
