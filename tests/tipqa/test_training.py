import random
import re
import subprocess
import sys

import pytest

import toikake
from toikake.core.manifest import ADAPTER_FILE, read_manifest
from toikake.encoder.runtime import read_adapter
from toikake.tipqa.evaluation.gold import read_gold
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.training.non_answers import NonAnswers

WORDS = ["oak", "elm", "fir", "ash", "yew", "bay"]
FACTS = [
    ("Which year?", f"The {word} fell in 19{n}4, they say.", f"19{n}4")
    for n, word in enumerate(WORDS)
]
TIP = "Soak it in warm water for an hour."
TIPS = [(f"How to clean {word}?", f"Hello there. {TIP} Good luck!", TIP) for word in WORDS]


@pytest.fixture
def train(command, squad, tiny_backbone, tmp_path):
    def run(name, *options, backbone=("--backbone", tiny_backbone)):
        files = squad(FACTS, "facts.json"), squad(TIPS, "tips.json")
        status, _, err = command(
            "train", "answers", *files, *backbone, "-o", tmp_path / name, *options
        )
        assert status == 0, err
        return tmp_path / name

    return run


def test_a_mixed_reader_learns_both_styles_and_runs_in_int8(train):
    model = train("mixed", "--epochs", 40, "--learning-rate", 0.01)
    for question, context, expected in (FACTS[0], TIPS[0]):
        assert toikake.answer(question, context, models=model).answer.text == expected


@pytest.mark.parametrize(("regime", "file"), [("factoid", "facts.json"), ("tip", "tips.json")])
def test_a_regime_learns_from_its_own_files(train, regime, file):
    manifest = read_manifest(train(regime, "--regime", regime))
    assert manifest.settings["regime"] == regime
    assert [name.rpartition("/")[2] for name in manifest.data] == [file]


def test_training_is_seeded(train):
    first, again, other = (
        (train(name, "--seed", seed) / ADAPTER_FILE).read_bytes()
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert first == again != other


def test_a_later_stage_keeps_what_its_base_knew(train):
    base = train("base", "--regime", "factoid", "--epochs", 40, "--learning-rate", 0.01)
    model = train("next", "--regime", "tip", "--base", base, backbone=())
    manifest = read_manifest(model)
    assert (manifest.settings["regime"], len(manifest.data)) == ("mixed", 2)
    question, context, expected = FACTS[0]
    assert toikake.answer(question, context, models=model).answer.text == expected


def test_a_regime_without_data_is_refused(command, squad, tmp_path):
    status, _, err = command("train", "answers", squad(FACTS), "--regime", "tip", "-o", tmp_path)
    assert (status, "no answered question for the tip regime" in err) == (1, True)


def test_labels_are_joined_to_their_texts_and_sampled(write, labelled):
    post = labelled()
    labels = write([{"id": "a", "segments": post.pop("segments")}], "labels.jsonl")
    texts = [write([post])]
    [file] = read_gold([str(labels)], texts)
    assert [gold.answer_text for gold in file.questions] == [
        "クエン酸を入れて沸かすと取れます。",
        "",
    ]
    assert len(read_gold([f"{labels}:1"], texts)[0].questions) == 1


def test_non_answers_are_fitted_to_the_question(write):
    texts = NonAnswers([write([{"text": "Re {subject}: we got “{question}”."}])])
    gold = GoldQuestion("1", "How to clean oak?", TIP, ((0, len(TIP)),))
    [shown] = texts.instead(gold, random.Random(0))
    assert re.fullmatch(r"Re (clean|oak|clean oak): we got “How to clean oak\?”\.", shown.context)
    assert shown.answers == ()
    assert texts.before(gold, random.Random(0)).answer_text == TIP
    assert texts.instead(GoldQuestion("2", "どう洗いますか？", TIP, ()), random.Random(0)) == []


def test_held_out_threads_teach_whom_to_believe_and_which_reply_to_prefer(train, write, tmp_path):
    """The replies are alike to the reader, so only what the site knows can tell them apart."""

    def thread(n):
        replies = [{"text": TIP, "by_asker": True}, {"text": TIP}, {"text": TIP, "accepted": True}]
        replies[1]["votes"], replies[2]["votes"] = 0, 9
        answers = [{"reply": reply, "start": 0, "end": len(TIP)} for reply in (1, 2)]
        segment = {"field": "body", "start": 0, "end": 17, "answers": answers}
        return {"body": f"How to clean oak? It is {n}.", "replies": replies, "segments": [segment]}

    dev, model = write(list(map(thread, range(45))), "dev.jsonl"), tmp_path / "fitted"
    options = ["--base", train("base"), "--epochs", 0, "--dev", dev, "-o", model]
    subprocess.run(
        [sys.executable, "-m", "toikake", "train", "answers", dev, *map(str, options)], check=True
    )
    post = {"body": "How to clean oak?", "replies": thread(0)["replies"]}
    [ranked] = toikake.answer(post, top=3, fast=True, models=model).ranked
    assert [found.reply for found in ranked] == [2, 1]
    assert read_manifest(model).scores["calibration error, thread"] < 0.1


def test_a_reader_that_skips_a_layer_learns_back_what_its_base_knew(train):
    base = train("base", "--epochs", 40, "--learning-rate", 0.01)
    options = "--base", base, "--skip-layer", 1, "--epochs", 40, "--learning-rate", 0.01
    model = train("smaller", *options, backbone=())
    assert read_manifest(model).backbone.used == [1]
    assert not any(".layer.0." in name for name in read_adapter(model))
    for question, context, expected in (FACTS[0], TIPS[0]):
        assert toikake.answer(question, context, models=model).answer.text == expected


@pytest.mark.parametrize("numbers", [(0,), (3,), (1, 2)])
def test_only_some_of_its_own_layers_can_be_skipped(
    command, squad, tiny_backbone, tmp_path, numbers
):
    options = ["--backbone", tiny_backbone, *(f"--skip-layer={number}" for number in numbers)]
    status, _, err = command("train", "answers", squad(FACTS), *options, "-o", tmp_path / "model")
    assert status != 0
    assert "but not all, of 1 to 2" in err
