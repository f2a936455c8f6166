"""Whether a written answer says what the gold answer says, by natural-language inference."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean

import torch
import transformers

from toikake.core.manifest import Backbone
from toikake.core.models import loaded_once
from toikake.core.progress import progress_bar
from toikake.encoder.hub import CONFIG, WEIGHTS, backbone_file
from toikake.encoder.vocabulary import load_vocabulary

MODEL = Backbone(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    12,
)

_ENTAILMENT = 0  # of its three labels
_PART_TOKENS = 250  # two of them fit what the model was trained on
_BATCH_TOKENS = 2_000

Part = tuple[int, ...]


def same_meaning(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each two texts, the mean of the probabilities that either follows from the other.

    An answer that leaves something out, or adds something, so gets about a half.
    """
    parted = [(_parts(one), _parts(other)) for one, other in pairs]
    both_ways = {
        way for one, other in parted for way in (*product(one, other), *product(other, one))
    }
    chances = dict(_entailment(sorted(both_ways, key=lambda way: (len(way[0] + way[1]), way))))

    def follows(premise: list[Part], claim: list[Part]) -> float:
        return fmean(max(chances[given, part] for given in premise) for part in claim)

    return [(follows(one, other) + follows(other, one)) / 2 for one, other in parted]


def _parts(text: str) -> list[Part]:
    ids = load_vocabulary(MODEL).ids(text)
    count = max(1, -(-len(ids) // _PART_TOKENS))
    return [tuple(ids[len(ids) * n // count : len(ids) * (n + 1) // count]) for n in range(count)]


def _entailment(ways: list[tuple[Part, Part]]) -> Iterator[tuple[tuple[Part, Part], float]]:
    """Of each premise and claim. The shortest come first, so that a batch has little padding."""
    vocabulary, done = load_vocabulary(MODEL), 0
    start, separator = vocabulary.start, vocabulary.separator
    with progress_bar("meaning") as update:
        while done < len(ways):
            batch = ways[done : done + _BATCH_TOKENS // (sum(map(len, ways[done])) + 30)]
            rows = [
                torch.tensor([start, *one, separator, *other, separator]) for one, other in batch
            ]
            ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            with torch.inference_mode():
                logits = _model()(ids, attention_mask=ids > 0).logits
            yield from zip(batch, logits.softmax(-1)[:, _ENTAILMENT].tolist(), strict=True)
            done += len(batch)
            update(done / len(ways), f"{done:,} of {len(ways):,} inferences")


@loaded_once
def _model() -> transformers.PreTrainedModel:
    transformers.logging.disable_progress_bar()
    backbone_file(MODEL, CONFIG)
    model: transformers.PreTrainedModel = (
        transformers.AutoModelForSequenceClassification.from_pretrained(
            backbone_file(MODEL, WEIGHTS).parent, use_safetensors=True, dtype=torch.float32
        )
    )
    return model
