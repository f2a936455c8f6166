import random

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn_crfsuite import CRF

from toikake.core.errors import ModelError
from toikake.segmenter.model.crf import Weights, load_crfs, save_crfs
from toikake.segmenter.training.crf import Tagging, train_crfs


@pytest.fixture
def data():
    rng = random.Random(0)
    sequences = [[["any", rng.choice("xyz")] for _ in range(6)] for _ in range(40)]
    sequences[0][0].append("a name that one post has")

    def tags(labels):
        return [[rng.choice(labels) if "x" in item else "a" for item in s] for s in sequences]

    taggings = [
        Tagging("abc", tags("abc"), l1=0, l2=1),
        Tagging(["a", "unseen", "d"], tags("ad"), l1=0, l2=1),
    ]
    return sequences, [str(number) for number in range(40)], taggings


def test_marginals_are_crfsuites(data, tmp_path):
    sequences, _, taggings = data
    sequences[0][0].pop()
    train_crfs(*data, tmp_path / "crfs")
    long = [*(item for sequence in sequences for item in sequence), ["unknown"]] * 5
    theirs = [
        CRF(c1=0, c2=1, max_iterations=100, all_possible_transitions=True)
        .fit(sequences, tagging.tags)
        .predict_marginals_single(long)
        for tagging in taggings
    ]
    rows, ends = load_crfs(tmp_path / "crfs").marginals([sequences[1], [], long, sequences[2]])
    assert ends == [6, 6, 6 + len(long), 12 + len(long)]
    for ours, first, second in zip(rows[6:-6].tolist(), *theirs, strict=True):
        expected = [first["a"], first["b"], first["c"], second["a"], 0, second["d"]]
        assert ours == pytest.approx(expected, abs=0.005)


def test_a_feature_needs_several_posts(data, tmp_path):
    train_crfs(*data, tmp_path / "crfs")
    names = load_file(tmp_path / "crfs")["features"].tobytes().decode().split("\0")
    assert set(names) == {"any", "x", "y", "z"}


def test_names_of_the_same_bytes_are_told_apart(tmp_path):
    states = np.array([[9, 0], [0, 9]], np.float32)
    weights = Weights(states, np.zeros((2, 2), np.float32), np.zeros(2, np.float32))
    save_crfs(tmp_path / "crfs", ["if", "晩"], [weights])
    marginals, _ = load_crfs(tmp_path / "crfs").marginals([[["if"], ["晩"], ["unknown"]]])
    assert [round(first, 2) for first, _ in marginals] == [1, 0, 0.5]


def test_a_finished_crf_is_not_trained_again(data, tmp_path, monkeypatch):
    sequences, sources, taggings = data
    train_crfs(sequences, sources, taggings[:1], tmp_path / "crfs")
    fits, fit = [], CRF.fit
    monkeypatch.setattr(CRF, "fit", lambda crf, x, y: fits.append(y) or fit(crf, x, y))
    train_crfs(*data, tmp_path / "crfs")
    assert fits == [taggings[1].tags]


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "crfs").write_bytes(b"")
    with pytest.raises(ModelError, match="crfs: unreadable"):
        load_crfs(tmp_path / "crfs")
