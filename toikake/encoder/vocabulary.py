"""A backbone's tokenizer, set to neither cut nor pad."""

import re
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone
from toikake.core.models import loaded_once
from toikake.encoder.hub import SUPPORTED, TOKENIZER, backbone_file


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    start: int  # [CLS] or <s>
    separator: int  # [SEP] or </s>

    def encode(self, text: str) -> Encoding:
        """The tokens of `text`, with their offsets and without special tokens."""
        return self.tokenizer.encode(text, add_special_tokens=False)

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self.encode(text).ids
        return ids


def load_vocabulary(backbone: Backbone) -> Vocabulary:
    return _load(backbone_file(backbone, TOKENIZER).absolute())


@loaded_once  # tasks share one copy: it takes a second and 250 MB to load
def _load(path: Path) -> Vocabulary:
    try:
        tokenizer = Tokenizer.from_buffer(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{path}: damaged ({error}); {SUPPORTED}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    specials = tokenizer.encode("").ids
    if len(specials) < 2:
        raise ModelError(f"{path}: sets no tokens around a text, as BERT's [CLS] and [SEP]")
    _keep_typed_specials_as_text(tokenizer, specials)
    return Vocabulary(tokenizer, start=specials[0], separator=specials[-1])


def _keep_typed_specials_as_text(tokenizer: Tokenizer, specials: list[int]) -> None:
    """A vocabulary may hold "</s>" as an ordinary piece too, so a typed one is cut after "<"."""
    tokenizer.encode_special_tokens = True
    added = tokenizer.get_added_tokens_decoder()
    ids = {*specials, *(id for id, token in added.items() if token.special)}
    names = sorted(name for name in map(tokenizer.id_to_token, ids) if name and len(name) > 1)
    if names:
        openings = "|".join(f"{re.escape(name[0])}(?={re.escape(name[1:])})" for name in names)
        cut = pre_tokenizers.Split(Regex(openings), "merged_with_previous")
        earlier = [tokenizer.pre_tokenizer] if tokenizer.pre_tokenizer is not None else []
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*earlier, cut])
