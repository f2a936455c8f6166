"""Training a `relations` model: the cross-encoder, then the SVM on pairs that it has not seen."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache

import numpy as np

from toikake.core.errors import InputError
from toikake.core.manifest import Manifest
from toikake.encoder.embedding import trained_pooling
from toikake.encoder.hub import DEFAULT_BACKBONE
from toikake.encoder.job import TrainingJob
from toikake.relations.evaluation.pairs import judge_pairs, pair_scores
from toikake.relations.labels import RELATIONS
from toikake.relations.model import classifier
from toikake.relations.model.features import NAMES, Rarity, count_rarity
from toikake.relations.model.parsers import installed_parsers, load_parser
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import Pair, share_of
from toikake.relations.training.augmenting import in_context, strangers
from toikake.relations.training.svm import is_varied, train_stage
from toikake.text.language import detect_language

_HELD_SHARE = 0.12  # of the groups, kept from the cross-encoder so that the SVM meets its errors
_ENOUGH, _MOST = 1_000, 10_000  # pairs for the SVM, whose time grows with their square
_STRANGERS = 0.2  # pairs made by chance, for each that the SVM is given


def train_relations(
    job: TrainingJob, new_svm: bool, parsers: Sequence[str] | None, tell: Callable[[str], None]
) -> Manifest:
    """`new_svm` takes only the base's cross-encoder, as from an earlier stage.

    Without `parsers`, they are the base's, or else those that are installed.
    """
    job.begin()
    backbone, inherited = job.choose_backbone(DEFAULT_BACKBONE), job.inherited.settings
    pairs, dev = (read_pairs(paths, job.texts, job.seed, tell) for paths in (job.files, job.dev))
    held, rest, cut = _divide(pairs, whole=job.adapter.epochs == 0 and not new_svm)
    if not is_varied(held):
        raise InputError(
            f"too little to learn from: of {len(pairs)} pairs the SVM gets {len(held)}, "
            "and it needs two relations and two groups; label more"
        )
    if parsers is None:
        parsers = inherited["parsers"] if job.base else installed_parsers()
    pooling = inherited.get("pooling", "mean") if job.base else trained_pooling(backbone)
    earlier = classifier.load_relation_model(job.base) if job.base and not new_svm else None
    if earlier is None:
        rng = random.Random(job.seed)
        held = list(in_context([*held, *strangers(held, _STRANGERS, rng)], rng))
    rarity = earlier.comparer.rarity if earlier else _rarity(pairs, parsers)
    tell(
        f"pairs: {len(pairs):,}; in the SVM: {len(held):,}; parsers: {', '.join(parsers) or 'none'}"
    )

    if job.adapter.epochs == 0:
        job.keep_from_base()
    else:
        from toikake.relations.training.cross_encoder import train_cross_encoder

        train_cross_encoder(job, backbone, rest)

    device = job.adapter.device
    comparer = classifier.load_comparer(job.draft, backbone, pooling, parsers, rarity, device, 1)
    analyse = cache(comparer.analyse)
    rows = np.array([comparer.features(analyse(p.reference), analyse(p.input)) for p in held])
    stages = list(earlier.stages) if earlier else []
    stages.append(train_stage(rows, held, stages))

    settings = {
        "features": NAMES,
        "pooling": pooling,
        "parsers": list(parsers),
        "pairs": {"read": len(pairs), "svm": len(held)},
        "held_share": cut,
        "epochs": job.adapter.epochs,
        "seed": job.seed,
        "stages": [
            {
                "inherits": stage.inherits,
                "share": stage.share,
                "calibration": stage.svm.save(job.draft / classifier.SVM_FILE.format(number)),
            }
            for number, stage in enumerate(stages)
        ],
    }
    words = json.dumps(asdict(rarity), ensure_ascii=False, separators=(",", ":"))
    (job.draft / classifier.RARITY_FILE).write_text(words, encoding="utf-8")
    manifest = job.describe({"relations": list(RELATIONS)}, settings, backbone)
    scores = pair_scores(judge_pairs(classifier.RelationModel(comparer, stages), dev))
    return job.finish(manifest, scores.get("real") or scores.get("linked", {}))


def _divide(pairs: Sequence[Pair], whole: bool) -> tuple[list[Pair], list[Pair], float]:
    """The SVM's pairs, the cross-encoder's, and the share of groups that divides them.

    Of few pairs, the SVM gets half. Unlinked questions are often related, so it learns from links
    only for want of labels.
    """
    labelled = sum(not pair.linked for pair in pairs) >= min(_ENOUGH, len(pairs) / 2)
    fitting = [pair for pair in pairs if not (labelled and pair.linked)]
    shares = [*sorted(share_of(pair.group) for pair in fitting), 1.0]
    cut = shares[min(_MOST, len(fitting))]
    if not whole:
        cut = min(cut, max(_HELD_SHARE, shares[min(_ENOUGH, len(fitting) // 2)]))
    held = [pair for pair in dict.fromkeys(fitting) if share_of(pair.group) < cut]
    groups = {pair.group for pair in held}
    return held, [pair for pair in pairs if pair.group not in groups], cut


def _rarity(pairs: Sequence[Pair], parsers: Sequence[str]) -> Rarity:
    parse = load_parser(parsers)
    texts = {text for pair in pairs for text in (pair.reference, pair.input)}
    return count_rarity([parse(text, detect_language(text)) for text in texts])
