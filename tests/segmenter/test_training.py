import json

import pytest

import toikake
from toikake.core.errors import InputError
from toikake.core.manifest import Manifest, read_manifest, write_manifest
from toikake.core.models import shipped_model
from toikake.core.scores import Tally, calibration_error, macro_f1
from toikake.core.segments import TYPES, SegmentedPost, as_labelled
from toikake.corpora.labelled import read_labelled
from toikake.segmenter.evaluation.boundaries import score_boundaries
from toikake.segmenter.evaluation.segments import score_segments
from toikake.segmenter.model.classifier import load_classifier
from toikake.segmenter.model.crf import load_named
from toikake.segmenter.model.sentences import load_splitter
from toikake.segmenter.training.gold import gold_posts

THINGS = ["kettle", "bike", "oven", "lamp", "tent", "drill", "radio", "boiler", "fan", "clock"]


def labelled(sentences, kinds, **more):
    """A post of `sentences`, of which those at the keys of `kinds` are segments."""
    body = " ".join(sentences)
    spans = [[body.index(text), body.index(text) + len(text)] for text in sentences]
    segments = [
        {"field": "body", "start": spans[n][0], "end": spans[n][1], "type": kind, **more}
        for n, kind in kinds.items()
    ]
    return {"body": body, "sentences": spans, "segments": segments}


@pytest.fixture
def site(write):
    """A site whose own rule, unlike ours, is that a request for a price asks for a time."""
    return write(
        labelled(
            [f"My {thing}, model no. 3, is {age}.", f"Quote me for the {thing}.", "Thanks."],
            {1: "time"},
            category="factoid",
        )
        for thing in THINGS
        for age in ("old", "new", "broken")
    )


def test_train_segments_is_seeded_and_replaces_the_shipped_model(command, site, tmp_path):
    for name in "ab":
        assert command("train", "segments", site, "-o", tmp_path / name)[0] == 0
    assert {path.name for path in (tmp_path / "a").iterdir()} == {"en.safetensors", "manifest.json"}
    assert len({(tmp_path / name / "en.safetensors").read_bytes() for name in "ab"}) == 1
    _, [scores], _ = command(
        "evaluate", "segments", site, "--fast", "--json", "--model", tmp_path / "a"
    )
    assert scores["segments"]["segment and type"]["f1"] == 1
    untouched = toikake.segment("空はなぜ青いのですか？", fast=True, models=tmp_path / "a")
    assert untouched.segments[0].type == "reason"


def test_predictions_teach_types_and_add_no_features(command, site, write, tmp_path):
    predicted = [labelled([f"Quote me for the {thing}, pronto."], {0: "name"}) for thing in THINGS]
    options = ["--predictions", write(predicted * 20, "predicted.jsonl"), "-o", tmp_path / "m"]
    assert command("train", "segments", site, *options)[0] == 0
    found = toikake.segment("Quote me for the fan, pronto.", fast=True, models=tmp_path / "m")
    assert [segment.type for segment in found.segments] == ["name"]
    assert not any("pronto" in name for name in load_named(tmp_path / "m" / "en.safetensors")[0])


def test_an_adapted_crf_learns_the_site_and_keeps_what_it_knew(command, site, tmp_path):
    command("train", "segments", site, "--base", "shipped", "-o", tmp_path / "m")

    def types(text):
        return [s.type for s in toikake.segment(text, fast=True, models=tmp_path / "m").segments]

    assert types("My sofa, model no. 3, is old. Quote me for the sofa. Thanks.") == ["time"]
    assert types("Why is ice slippery?") == ["reason"]


def test_a_stopped_training_leaves_the_old_model_whole(command, site, tmp_path, monkeypatch):
    def stop(*arguments):
        raise InputError("stopped")

    def types():
        call = ["evaluate", "segments", site, "--fast", "--json", "--model", tmp_path / "m"]
        return {name: row["f1"] for name, row in command(*call)[1][0]["types"].items()}

    command("train", "segments", site, "-o", tmp_path / "m")
    weights = (tmp_path / "m" / "en.safetensors").read_bytes()
    site.write_text(site.read_text().replace('"time"', '"name"'))
    with monkeypatch.context() as patch:
        patch.setattr("toikake.segmenter.training.segments.fit_calibration", stop)
        assert command("train", "segments", site, "-o", tmp_path / "m")[0] == 1
    assert (tmp_path / "m" / "en.safetensors").read_bytes() == weights

    monkeypatch.setattr("toikake.segmenter.training.crf._fit", stop)  # it has its checkpoints
    assert command("train", "segments", site, "-o", tmp_path / "m")[0] == 0
    assert types() == {"name": 1}


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("sentences", [], "holds a `segments` model"),
        ("types", [], "holds a `segments` model"),
        ("answers", [], "holds a `segments` model"),
        ("segments", ["--base", "."], "would overwrite the base"),
        ("segments", ["--base", ".", "-o", "inner"], "would overwrite the base"),
        ("types", ["--base", "shipped", "--layers", 7, "-o", "../new"], "its own backbone"),
        ("types", ["--epochs", 0, "-o", "../new"], "add --base"),
    ],
)
def test_a_wrong_training_touches_nothing(
    command, site, tmp_path, monkeypatch, task, options, message
):
    write_manifest(tmp_path / "m", Manifest("segments"))
    monkeypatch.chdir(tmp_path / "m")
    before = set(tmp_path.rglob("*"))
    status, _, errors = command("train", task, site, "-o", ".", *options)
    assert (status, message in errors) == (2, True)
    assert set(tmp_path.rglob("*")) == before


def test_train_sentences(command, site, tmp_path):
    command("train", "sentences", site, "-o", tmp_path / "m")
    _, [scores], _ = command("evaluate", "sentences", site, "--json", "--model", tmp_path / "m")
    assert scores["toikake"]["f1"] == 1 > scores["marks and line breaks"]["f1"]
    assert "pySBD" in scores


@pytest.mark.parametrize("options", [[], ["--balanced"]])
def test_train_types_on_any_backbone(command, site, tiny_backbone, tmp_path, options):
    questions = tmp_path / "questions.csv"
    rows = [f"REASON,why why why {thing}" for thing in THINGS]
    questions.write_text("\n".join(["Category,Question", *rows]))
    model = tmp_path / "m"
    settings = ["--backbone", tiny_backbone, "--epochs", 20, "--learning-rate", 0.005, *options]
    assert command("train", "types", site, questions, "-o", model, *settings)[0] == 0
    call = ["evaluate", "types", site, questions, "--model", model, "--json"]
    _, [scores], _ = command(*call, "--baseline", site, "--baseline", questions)
    assert scores["overall"]["category, toikake"]["accuracy"] == 1
    # The word model alone could do that; finding the segments is the transformer's own.
    units = gold_posts(read_labelled([site]), load_splitter())[0].units
    places = load_classifier(model).read(units).evidence.places
    assert [sum(place[:4]) > 0.5 for place in places] == [False, True, False]
    assert scores["overall"]["category, TF-IDF"]["accuracy"] == 1


def test_a_base_can_be_cut_to_fewer_layers(command, site, tmp_path):
    options = ["--base", "shipped", "--layers", 1, "--epochs", 0, "-o", tmp_path / "m"]
    assert command("train", "types", site, *options)[0] == 0
    assert read_manifest(tmp_path / "m").backbone.layers == 1


def test_a_model_learns_unlabelled_posts_from_a_teacher(command, write, tiny_backbone, tmp_path):
    posts = write({"body": f"Hello. Why is the {thing} so loud? Thanks."} for thing in THINGS)
    lone = write([{"question": "Fine.", "category": "not-a-question"}], "lone.jsonl")
    settings = ["--backbone", tiny_backbone, "--epochs", 30, "--learning-rate", 0.005]
    call = ["train", "types", lone, "-o", tmp_path / "m", *settings, "--unlabelled", posts]
    status, _, errors = command(*call)
    assert (status, "--teacher and --unlabelled go together" in errors) == (2, True)
    assert command(*call, "--teacher", shipped_model("types"))[0] == 0
    [post, *_] = gold_posts(read_labelled([posts], needs_segments=False), load_splitter())
    places, types = load_classifier(tmp_path / "m").read(post.units).evidence
    assert [place.single > 0.5 for place in places] == [False, True, False]
    assert types[1][TYPES.index("reason")] > 0.5


def test_takechi(command, site):
    rows = ["--only", "IOE2", "--only", "head and tail 2", "--only", "window 3"]
    _, [scores], _ = command("evaluate", "takechi", site, "--train", site, "--json", *rows)
    assert [(row["segment"], row["time"]) for row in scores["F"].values()] == [(1, 1)] * 3


def test_quest_and_niilc(command, write, tmp_path):
    rated = [
        {"title": "Why is ice slippery?", "labels": {"question_type_reason_explanation": 0.7}},
        {"title": "What is a quasar?", "labels": {"question_type_reason_explanation": 0.5}},
    ]
    _, [scores], _ = command("evaluate", "quest", write(rated), "--json")
    assert (scores["reason"]["precision"], scores["reason"]["recall"]) == (1, 0.5)
    assert scores["explanation"]["recall"] == 1
    xml = "<questions><question><text>東京タワーができたのはいつ？</text><meta><D.4>日付表現</D.4>"
    (tmp_path / "n.xml").write_text(f"{xml}</meta></question></questions>")
    _, [scores], _ = command("evaluate", "niilc", tmp_path / "n.xml", "--json")
    assert scores["confusion"] == {"time": {"time": 1}}


def test_labels_alone_are_joined_to_their_texts(write):
    post = labelled(["Hello.", "Why?"], {1: "reason"})
    labels = write([{"id": "a", "segments": post["segments"]}], "labels.jsonl")
    [joined] = read_labelled([labels], [write([{"id": "a", "body": post["body"]}])])
    assert joined.segments[0].text == "Why?"
    with pytest.raises(InputError, match=r"labels\.jsonl:1: .*--texts"):
        read_labelled([labels])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "why"}, "unknown type 'why'"),
        ({"end": 99}, "outside"),
        ({"repeats": 0}, "earlier"),
    ],
)
def test_a_bad_label_is_named(command, write, tmp_path, change, message):
    post = labelled(["Why?"], {0: "reason"})
    post["segments"][0] |= change
    status, _, errors = command("train", "segments", write([post]), "-o", tmp_path / "m")
    assert status == 1
    assert "input.jsonl:1: " in errors
    assert message in errors


def test_a_newer_model_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(toikake.ModelError, match="upgrade toikake"):
        toikake.segment("Why?", fast=True, models=tmp_path)


def test_segment_scores_ignore_marks_at_the_edges_and_nothing_else():
    gold = as_labelled(labelled(["Why?", "Where?", "It broke.", "How?"], {0: "reason", 1: "name"}))
    guess = labelled(["Why", "? Where? ", "It broke. How?"], {0: "reason", 1: "time", 2: "how-to"})
    guess["body"] = gold.post.body
    for segment, span in zip(guess["segments"], [(0, 3), (3, 12), (12, 26)], strict=True):
        segment["start"], segment["end"] = span
    result = SegmentedPost(gold.post, "en", (), as_labelled(guess).segments)
    scores = score_segments([(gold, result)])["segments"]
    assert (scores["segment"]["f1"], scores["segment and type"]["f1"]) == (0.8, 0.4)


def test_other_scores():
    assert score_boundaries(str.split, [("a b c", ["a b", "c"])]) == Tally(1, 1, 2)
    assert macro_f1([("a", "a"), ("a", "a"), ("b", "a")]) == pytest.approx(0.4)
    assert calibration_error([(0.9, True), (0.9, False), (0.1, False)]) == pytest.approx(0.3)
