"""Making scores probabilities, on posts that the models were not trained on."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from toikake.encoder.int8 import Array
from toikake.segmenter.model.spans import Place, SpanCalibration, candidates, logit
from toikake.segmenter.training.gold import GoldPost

_FEWEST = 50  # outcomes of each kind; with fewer, a fit is worse than none


def fit_calibration(
    posts: Iterable[GoldPost],
    places_of: Callable[[GoldPost], Sequence[Place]],
    otherwise: SpanCalibration,
) -> SpanCalibration:
    inputs, outcomes = [], []
    for post in posts:
        gold = {span[:2] for span in post.spans}
        for span in candidates(post.units, places_of(post), SpanCalibration()):
            inputs.append([logit(span.score), span.end - span.start > 1])
            outcomes.append(span[:2] in gold)
    if min(outcomes.count(True), outcomes.count(False)) < _FEWEST:
        return otherwise
    fitted = LogisticRegression(C=10).fit(inputs, outcomes)
    slope, several = fitted.coef_[0].round(4).tolist()
    return SpanCalibration(slope, round(float(fitted.intercept_[0]), 4), several)


def fit_temperature(labelled_logits: Sequence[tuple[Array, int]], otherwise: float) -> float:
    """The divisor of the logits under which the labels are likeliest."""
    if len(labelled_logits) < _FEWEST:
        return otherwise
    logits, labels = map(np.array, zip(*labelled_logits, strict=True))

    def loss(temperature: float) -> float:
        return float(-log_softmax(logits / temperature, axis=1)[range(len(labels)), labels].mean())

    return round(float(minimize_scalar(loss, bounds=(0.3, 5), method="bounded").x), 3)
