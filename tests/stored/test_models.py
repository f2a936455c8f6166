from pathlib import Path

import pytest

from toikake.core.manifest import read_manifest
from toikake.segmenter.model.tagger import load_tagger

SEGMENT = ["segment", "inputs/site.jsonl"]
RELATE = ["relate", "inputs/pairs.jsonl"]


@pytest.mark.parametrize(
    ("expected", "arguments", "models"),
    [
        ("sentences", [*SEGMENT, "--fast"], ["sentences", "segments"]),
        ("segments-adapted", [*SEGMENT, "--fast"], ["sentences", "segments-adapted"]),
        ("segments-ja", ["segment", "inputs/repairs.jsonl", "--fast"], ["segments-ja"]),
        ("types", SEGMENT, ["sentences", "segments", "types"]),
        ("classify", ["classify", "inputs/questions.jsonl"], ["types"]),
        ("relations", [*RELATE, "--explain"], ["relations"]),
        ("relations-adapted", RELATE, ["relations-adapted"]),
        ("answers", ["answer", "inputs/contexts.jsonl"], ["answers"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_gives_what_it_gave(command, lines, assert_holds, expected, arguments, models):
    options = [f"--model=models/{name}" for name in models]
    status, results, errors = command(*arguments, *options, "--workers", 1)
    assert status == 0, errors
    # Processors round int8 differently.
    assert_holds(results, lines(f"expected/{expected}.jsonl"), tolerance=0.03)


@pytest.mark.parametrize(
    ("base", "rough", "format"), [("models/segments-ja", False, 1), ("shipped", True, 2)]
)
def test_an_adapted_crf_reads_the_words_of_its_base(command, write, base, rough, format):
    def labelled(thing):
        told, asked = f"{thing}が壊れました。", f"{thing}はどこで直せますか？"
        span = {"field": "body", "start": len(told), "end": len(told + asked), "type": "location"}
        return {"body": told + asked, "segments": [span]}

    posts = write(map(labelled, ["時計", "傘", "鞄", "ミシン", "ラジオ", "眼鏡"]))
    assert command("train", "segments", posts, "--base", base, "-o", "new")[0] == 0
    tagger = load_tagger("ja", Path("new"))
    assert (tagger.rough_words, tagger.base.rough_words) == (rough, rough)
    assert read_manifest(Path("new")).format == format
