"""The `segments` model: CRFs that tag each sentence.

One gives a sentence its IOB2 tag, segment and type together. A second, blind to types, gives its
role: it finds the core, and learns where segments end from all types at once.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.core.segments import TYPES
from toikake.segmenter.model.crf import Crfs, Features, load_crfs
from toikake.segmenter.model.spans import OUTSIDE, ROLES, Place, SpanCalibration, blend, place_of

TAGS = ("O", *(f"{mark}-{kind}" for mark in "BI" for kind in TYPES))
BASE_FOLDER = "base"  # an adapted model holds a copy of its base, and so outlives a release

_SURELY_OUTSIDE = 0.98  # most sentences are, and passing them over saves time
_TYPED_SHARE = 0.3  # in a sentence's place; the CRF of roles has more examples of each label
_ADAPTED_SHARE = 0.4  # beside its base, which learnt from far more posts than a user corrects
_SCORE_STEPS = (0.1, 0.3, 0.5, 0.7, 0.9)  # a CRF's features are on or off
_NO_TYPE = [1 / len(TYPES)] * len(TYPES)
_BEGINS, _INSIDES = slice(-2 * len(TYPES), -len(TYPES)), slice(-len(TYPES), None)


class Evidence(NamedTuple):
    """What a model makes of each sentence of a post."""

    places: list[Place]
    types: list[list[float]]  # over TYPES, supposing that the sentence is a core


def blend_evidence(
    first: Evidence, second: Evidence, place_share: float, type_share: float
) -> Evidence:
    places = zip(first.places, second.places, strict=True)
    types = zip(first.types, second.types, strict=True)
    return Evidence(
        [Place(*blend(*pair, place_share)) for pair in places],
        [blend(*pair, type_share) for pair in types],
    )


def with_scores(features: Features, given: Evidence) -> Features:
    """Add another model's scores as features. One of 0.5 sets those for 0.1, 0.3 and 0.5."""
    names = (*Place._fields, *TYPES, "outside")
    return [
        own
        + [
            f"base {name} {step}"
            for name, score in zip(names, (*place, *types, 1 - sum(place[:4])), strict=True)
            for step in _SCORE_STEPS
            if score >= step
        ]
        for own, place, types in zip(features, *given, strict=True)
    ]


@dataclass(frozen=True)
class Tagger:
    """The CRFs of one language, and what was fitted beside them."""

    crfs: Crfs  # over ROLES, then over TAGS
    calibration: SpanCalibration
    repeat_weights: Mapping[str, float]
    base: "Tagger | None" = None  # the model that this one adapts
    rough_words: bool = True  # as `cues_of` takes it

    def evidence(self, posts: Iterable[Features]) -> list[Evidence]:
        if self.base is None:
            return _evidence(*self.crfs.marginals(posts))
        posts = list(posts)
        given = self.base.evidence(posts)
        own = _evidence(*self.crfs.marginals(map(with_scores, posts, given)))
        both = zip(given, own, strict=True)
        return [blend_evidence(*pair, _ADAPTED_SHARE, _ADAPTED_SHARE) for pair in both]


def _evidence(marginals: NDArray[np.float64], ends: list[int]) -> list[Evidence]:
    """For each post, whose sentences' rows of `marginals` run up to one of `ends`."""
    places, types = [OUTSIDE] * len(marginals), [_NO_TYPE] * len(marginals)
    live = marginals[:, 0] <= _SURELY_OUTSIDE
    rows = marginals[live]
    begin, inside = rows[:, _BEGINS].sum(axis=1), rows[:, _INSIDES].sum(axis=1)
    total = begin + inside + 1e-12
    continued = np.zeros(len(marginals) + 1)  # the probability of an I tag, within the same post
    continued[:-1][live] = inside
    continued[ends] = 0
    on = np.minimum(1, continued[1:][live] / total)
    by_role = place_of(rows.T[: len(ROLES)])
    by_tag = (begin * (1 - on), begin * on, inside * on, inside * (1 - on), by_role.core)
    blended = np.array(blend(by_role, by_tag, _TYPED_SHARE)).T.tolist()
    kinds = ((rows[:, _BEGINS] + rows[:, _INSIDES]) / total[:, None]).tolist()
    for index, place, kind in zip(live.nonzero()[0].tolist(), blended, kinds, strict=True):
        places[index], types[index] = Place._make(place), kind
    return [Evidence(places[start:end], types[start:end]) for start, end in pairwise([0, *ends])]


def load_tagger(lang: str, folder: Path = shipped_model("segments")) -> Tagger:
    """Load a `segments` model. For a language that it never saw, the shipped one stands in."""
    manifest = read_manifest(folder, "segments")
    base = load_tagger(lang, folder / BASE_FOLDER) if manifest.settings["adapted"] else None
    if lang not in manifest.labels["languages"]:
        return base or load_tagger(lang)
    fitted = manifest.settings[lang]
    calibration = SpanCalibration(**fitted["calibration"])
    crfs = load_crfs(folder / f"{lang}.safetensors")
    return Tagger(crfs, calibration, fitted["repeats"], base, fitted.get("rough_words", False))
