import shutil

import numpy as np
import pytest
import torch

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, Manifest, read_manifest, write_manifest
from toikake.encoder.hub import INT8_FAMILIES, TORCH_FAMILIES, pin_backbone
from toikake.encoder.network import Head, Network
from toikake.encoder.runtime import load_transformer
from toikake.encoder.training import Schedule, fit

IDS, MARKS = [2, 20, 31, 42, 53, 3], [0, 1, 1, 0, 0, 1]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOIKAKE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def network_on(folder, seed=0):
    torch.manual_seed(seed)
    return Network(pin_backbone(str(folder)), {"a": Head(1, 3)}, marks=2, rank=4)


def saved(network, path):
    for value in network.trainable().values():
        torch.nn.init.normal_(value, std=0.1)
    network.eval().save_adapter(path)
    return path


@pytest.mark.parametrize("family", INT8_FAMILIES + TORCH_FAMILIES)
def test_the_cpu_runtime_gives_what_torch_does(tiny_backbone, tmp_path, family):
    from transformers import AutoConfig, AutoModelForMaskedLM

    folder = shutil.copytree(tiny_backbone, tmp_path / family)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2, "vocab_size": 110}
    sizes |= {"intermediate_size": 64, "embedding_size": 32, "pad_token_id": 1}
    AutoModelForMaskedLM.from_config(AutoConfig.for_model(family, **sizes)).save_pretrained(folder)
    network = network_on(folder)
    model = load_transformer(saved(network, tmp_path / "adapter"), pin_backbone(str(folder)))
    hidden = network([IDS, IDS * 3], [MARKS, MARKS * 3])[0, : len(IDS)]
    ours = model.encode(IDS, MARKS)
    assert np.abs(ours - hidden.detach().numpy()).mean() < 0.03
    expected = network.heads["a"](torch.from_numpy(ours)).detach().numpy()
    assert model.head("a", ours) == pytest.approx(expected, abs=0.01)


def test_the_cache_is_keyed_by_content(tiny_backbone, tmp_path, cache):
    for seed in (0, 1, 0):
        adapter = saved(network_on(tiny_backbone, seed), tmp_path / "adapter")
        load_transformer(adapter, pin_backbone(str(tiny_backbone)))
    assert sorted(path.suffix for path in cache.glob("[ew]*")) == [".npy", ".onnx", ".onnx"]


def test_a_changed_backbone_is_refused(tiny_backbone, tmp_path):
    folder = shutil.copytree(tiny_backbone, tmp_path / "copy")
    backbone = pin_backbone(str(folder))
    (folder / "model.safetensors").write_bytes(b"other")
    with pytest.raises(ModelError, match="changed since"):
        load_transformer(None, backbone)


def test_a_stopped_training_ends_as_an_unbroken_one(tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr("toikake.encoder.training._CHECKPOINT_SECONDS", 0)
    steps = []

    def loss(network, token):
        return network.heads["a"](network([[2, token]], [[0, 1]])).float().pow(2).mean()

    def train(name, stop=None, seed=0):
        def on_step(step, total, value):
            steps.append(step)
            if step == stop:
                raise KeyboardInterrupt

        steps.clear()
        network = network_on(tiny_backbone)
        fit(network, range(10, 16), loss, Schedule(seed=seed), tmp_path / name, on_step)
        return torch.cat([value.flatten() for value in network.trainable().values()])

    unbroken = train("a")
    with pytest.raises(KeyboardInterrupt):
        train("b", stop=3)
    assert torch.equal(train("b"), unbroken)
    assert steps == [4, 5, 6]
    train("b", seed=1)
    assert steps == [1, 2, 3, 4, 5, 6]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_refused(tiny_backbone):
    with pytest.raises(ModelError, match="--device cpu"):
        load_transformer(None, pin_backbone(str(tiny_backbone)), "cuda")


@pytest.mark.parametrize(("skipped", "version"), [((), 1), ((2,), 2)])
def test_only_skipped_layers_need_the_later_manifest(tmp_path, skipped, version):
    write_manifest(tmp_path, Manifest("answers", Backbone("name", "revision", 3, skipped)))
    manifest = read_manifest(tmp_path)
    assert (manifest.format, manifest.backbone.skipped) == (version, skipped)
    assert ("skipped" in (tmp_path / "manifest.json").read_text()) == bool(skipped)
