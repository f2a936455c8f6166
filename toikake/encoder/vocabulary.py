"""A backbone's tokenizer, set to neither cut nor pad."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from toikake.core.manifest import Backbone
from toikake.encoder.hub import TOKENIZER, backbone_file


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
    return _load(backbone_file(backbone, TOKENIZER))


@cache  # tasks share one copy: it takes a second and 250 MB to load
def _load(path: Path) -> Vocabulary:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a "</s>" that a user typed stays text
    specials = tokenizer.encode("").ids
    return Vocabulary(tokenizer, start=specials[0], separator=specials[-1])
