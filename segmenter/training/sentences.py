"""Training the sentence splitter."""

import random
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from toikake.core.errors import InputError
from toikake.core.manifest import Manifest
from toikake.core.segments import LabelledPost
from toikake.corpora.labelled import read_labelled
from toikake.corpora.public_sets import read_split_texts
from toikake.encoder.job import TrainingJob
from toikake.segmenter.evaluation.boundaries import our_splitter, score_boundaries
from toikake.segmenter.model.gaps import find_gaps
from toikake.segmenter.model.sentences import END, GOES_ON, load_splitter
from toikake.segmenter.training.crf import Tagging, train_crfs
from toikake.segmenter.training.gold import language_of
from toikake.text.language import LANGUAGES
from toikake.text.verbatim import hide_verbatim

# The labelled posts are tidier than dumps, so these shares are also shown untidy.
_WRAPPED_SHARE = 0.1  # hard-wrapped, as mail is
_UNPUNCTUATED_SHARE = 0.05  # with line breaks for marks
_LOWER_CASE_SHARE = 0.6  # of those
_WRAP_WIDTHS = (30, 80)
_MARKED_LINE = re.compile(r"^(.{18,42}[かすたん])[。？]\n?", re.MULTILINE)
_L1, _L2 = 0.1, 0.6  # L1 drops features, to keep the file small; L2 keeps rare ones from deciding
_ITERATIONS = 150  # more than for segments, as a pass over gaps is cheap


def train_sentences(job: TrainingJob) -> Manifest:
    """A CRF for each language that has labelled sentences."""
    job.begin()
    dev = [text for path in job.dev for text in read_split_texts(path)]
    posts = read_labelled(job.files, job.texts, needs_segments=False)
    rng = random.Random(job.seed)
    trained = []
    for lang in LANGUAGES:
        features, tags, sources = [], [], []
        for post in (post for post in posts if post.sentences and language_of(post) == lang):
            for text, ends in _versions(post, lang, rng):
                gaps = [gap for gap in find_gaps(text.rstrip(), lang) if gap.features]
                features.append([gap.features or [] for gap in gaps])
                tags.append([END if gap.start in ends else GOES_ON for gap in gaps])
                sources.append(post.post.body)
        if features:
            tagging = Tagging((END, GOES_ON), tags, _L1, _L2, _ITERATIONS)
            train_crfs(features, sources, [tagging], job.draft / f"{lang}.safetensors")
            trained.append(lang)
    if not trained:
        raise InputError("no post has `sentences`; label each body's as [[start, end], …]")
    manifest = job.describe({"languages": trained}, {"word_classes": False})
    split = our_splitter(load_splitter(job.draft))
    return job.finish(manifest, {"boundary F1": score_boundaries(split, dev).f1} if dev else {})


def _versions(post: LabelledPost, lang: str, rng: random.Random) -> Iterator[tuple[str, set[int]]]:
    """The body with its sentences' starts; for some English posts, also as others would type it.

    Some Japanese posts come hard-wrapped too.
    """
    sentences = post.sentences or ()
    shift = len(post.post.body) - len(post.post.body.lstrip())
    text = hide_verbatim(post.post.body)[shift:]
    starts = {start - shift for start, _ in sentences}
    yield text, starts
    if lang == "ja" and rng.random() < _WRAPPED_SHARE:
        yield _wrapped(text, starts, rng.randrange(*_WRAP_WIDTHS) // 2 + 5)
    if lang == "ja" and rng.random() < _WRAPPED_SHARE:
        yield from _ending_at_the_margin(text, starts, rng)
    if lang == "en" and rng.random() < _WRAPPED_SHARE:
        width = rng.randrange(*_WRAP_WIDTHS)
        yield re.sub(rf"([^\n]{{{width},}}?) ", "\\1\n", text), starts
    if lang == "en" and rng.random() < _UNPUNCTUATED_SHARE:
        lower = text.isascii() and rng.random() < _LOWER_CASE_SHARE
        characters = list(text.lower() if lower else text)
        for start in starts:
            if text[max(0, start - 2) : start] in (". ", "? ", ".\n"):
                characters[start - 2 : start] = " \n"
        yield "".join(characters), starts


def _ending_at_the_margin(
    text: str, starts: set[int], rng: random.Random
) -> Iterator[tuple[str, set[int]]]:
    """Wrapped so that a sentence, without its mark, fills a line. That break is no mere wrap."""
    lines = [line for line in _MARKED_LINE.finditer(text) if line.end() in starts]
    if lines:
        line = rng.choice(lines)
        mark, cut = line.end(1), line.end() - line.end(1) - 1
        moved = {start - cut * (start > mark) for start in starts}
        yield _wrapped(f"{text[:mark]}\n{text[line.end() :]}", moved, len(line[1]))


def _wrapped(text: str, starts: set[int], width: int) -> tuple[str, set[int]]:
    """With a line break after every `width` characters of a line, wherever that falls."""
    breaks = [match.end() for match in re.finditer(rf".{{{width}}}(?=\S)", text)]
    wrapped = "\n".join(text[start:end] for start, end in pairwise([0, *breaks, len(text)]))
    return wrapped, {start + bisect_right(breaks, start) for start in starts}
