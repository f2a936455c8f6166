"""A backbone's tokenizer, set to neither cut nor pad."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from toikake.core.atomic import atomic_path
from toikake.core.cache import cache_path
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
        """Twice as fast as `encode`, since it keeps no offsets."""
        ids: list[int] = self.tokenizer.encode_batch_fast([text], add_special_tokens=False)[0].ids
        return ids


# A vocabulary's pieces take half a second and 280 MB to load, and backbones of one family have the
# same. By their digest:
_WITH_PIECES: WeakValueDictionary[str, Vocabulary] = WeakValueDictionary()


def load_vocabulary(backbone: Backbone) -> Vocabulary:
    return _load(backbone_file(backbone, TOKENIZER).absolute())


@loaded_once
def _load(path: Path) -> Vocabulary:
    try:
        content = path.read_bytes()
        pieces, rest = _pieces_and_rest(content)
        if other := _WITH_PIECES.get(pieces):
            tokenizer = Tokenizer.from_buffer(rest.encode())
            tokenizer.model = other.tokenizer.model
            added = other.tokenizer.get_added_tokens_decoder()
            tokenizer.add_tokens([added[id] for id in sorted(added)])
        else:
            tokenizer = Tokenizer.from_buffer(content)
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path}: damaged ({error}); {SUPPORTED}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    specials = tokenizer.encode("").ids
    if len(specials) < 2:
        raise ModelError(f"{path}: sets no tokens around a text, as BERT's [CLS] and [SEP]")
    _keep_typed_specials_as_text(tokenizer, specials)
    vocabulary = _WITH_PIECES[pieces] = Vocabulary(tokenizer, specials[0], specials[-1])
    return vocabulary


def _pieces_and_rest(content: bytes) -> tuple[str, str]:
    """The digest of a tokenizer's pieces, and the tokenizer without them."""
    path = cache_path("tokenizer", [content], ".txt")
    if not path.exists():
        fields = json.loads(content)
        # How a special token would be matched is of no account: none is.
        added = [(t["id"], t["content"]) if t["special"] else t for t in fields["added_tokens"]]
        pieces = json.dumps([fields["model"], added], sort_keys=True)
        empty = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
        rest = json.dumps(fields | {"model": empty, "added_tokens": []})
        with atomic_path(path) as scratch:
            scratch.write_text(f"{hashlib.sha256(pieces.encode()).hexdigest()}\n{rest}")
    digest, _, rest = path.read_text().partition("\n")
    return digest, rest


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
