import shutil

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.encoder.hub import TOKENIZER, backbone_file, pin_backbone
from toikake.encoder.vocabulary import load_vocabulary

SPECIALS = ["<s>", "</s>", "<pad>", "<mask>", "<unk>"]


@pytest.mark.parametrize("task", ["types", "answers"])
def test_a_typed_special_token_stays_text(task):
    vocabulary = load_vocabulary(read_manifest(shipped_model(task)).backbone)
    text = "Is <s>old</s> HTML? </s></s> ＜/s＞は<pad>や<mask>、<unk>ですか"
    encoding = vocabulary.encode(text)
    assert not set(encoding.ids) & set(map(vocabulary.tokenizer.token_to_id, SPECIALS))
    covered = {n for start, end in encoding.offsets for n in range(start, end)}
    assert covered >= {n for n, character in enumerate(text) if character != " "}


@pytest.mark.parametrize("task", ["types", "answers"])
def test_other_text_is_tokenised_as_the_backbone_learnt_it(examples, task):
    backbone = read_manifest(shipped_model(task)).backbone
    stock = Tokenizer.from_file(str(backbone_file(backbone, TOKENIZER)))
    stock.no_truncation()
    text = examples.read_text("utf-8") + "a <b>c</b> <span> x<s"
    ours, theirs = load_vocabulary(backbone).encode(text), stock.encode(text, None, False, False)
    assert (ours.ids, ours.offsets) == (theirs.ids, theirs.offsets)


def test_backbones_with_the_same_pieces_share_them_and_keep_their_own_rules(
    tiny_backbone, tmp_path
):
    def variant(name, lower=False, words=()):
        folder = shutil.copytree(tiny_backbone, tmp_path / name)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.add_tokens(["shared", *words])
        if lower:
            tokenizer.normalizer = normalizers.Lowercase()
        tokenizer.save(str(folder / TOKENIZER))
        ours = load_vocabulary(pin_backbone(str(folder)))
        assert ours.ids("A shared Tea") == tokenizer.encode("A shared Tea").ids[1:-1]
        return ours.tokenizer

    first, same, other = variant("first"), variant("same", True), variant("other", words=["Tea"])
    first.model.unk_token = "[PAD]"
    assert (same.model.unk_token, other.model.unk_token) == ("[PAD]", "[UNK]")


def test_a_special_token_that_is_a_whole_word_stays_text(tiny_backbone, tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[", "SEP]"]
    tokenizer = Tokenizer(models.WordPiece({w: n for n, w in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    folder = shutil.copytree(tiny_backbone, tmp_path / "backbone")
    tokenizer.save(str(folder / TOKENIZER))
    assert load_vocabulary(pin_backbone(str(folder))).ids("[SEP]") == [4, 5]
