import json
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.corpora.annotation.sheet import code_point_offset, utf16_offset
from toikake.relations.pair_files import read_pairs


@pytest.fixture
def imported(command, write):
    return lambda records: command("import", write(records, "corrected.jsonl"), "--approved")


def region(text, part, label, /, **more):
    span = {"start": text.index(part), "end": text.index(part) + len(part), "labels": [label]}
    return {"id": part, "from_name": "label", "type": "labels", "value": span | more}


def test_accepted_predictions_come_back_unchanged(tool, export, imported, result):
    status, [labelled], _ = imported(tool.accept(export(tool, [result])))
    del result["sentences"]
    assert (status, labelled) == (0, result)


def test_pairs_come_back(tool, export, imported, write):
    side = {"id": 1, "text": "Wide 😀?"}
    pair = {"a": side, "b": {"id": 2, "text": "Narrow?"}, "relation": "specific", "score": 0.6}
    accepted = tool.accept(export(tool, [pair], "--task", "relations"))
    _, labelled, _ = imported(accepted)
    readable = accepted if tool.name == "label-studio" else labelled
    assert [pair.relation for pair in read_pairs([write(readable)])] == ["specific"]
    assert labelled == [{"reference": "Wide 😀?", "input": "Narrow?", "relation": "specific"}]


def test_answers_come_back(tool, export, imported, result):
    result["replies"] = [{"text": "😀 Use vinegar."}, {"text": "No idea.", "accepted": True}]
    answers = [{"reply": 0, "start": 2, "end": 14, "score": 0.5}, None]
    result["segments"] = [
        {**segment, "answer": answer}
        for segment, answer in zip(result["segments"][::2], answers, strict=True)
    ]
    _, labelled, _ = imported(tool.accept(export(tool, [result], "--task", "answers")))
    assert [(p["body"], p["replies"][0]["text"], p["segments"][0]["answer"]) for p in labelled] == [
        ("Is it safe?", "No idea.", None),
        ("How to descale?", "😀 Use vinegar.", [2, 14]),
    ]


def test_a_new_segment_is_trimmed_and_given_a_core(label_studio, export, imported, result):
    [task] = label_studio.accept(export(label_studio, [result]))
    marked = "\nIt is furred 𠮷. \nAny ideas? Is it safe?"
    task["annotations"] = [{"result": [region(task["data"]["text"], marked, "reason")]}]
    _, [post], _ = imported([task])
    [segment] = post["segments"]
    assert post["body"][segment["start"] : segment["end"]].startswith("It is")
    assert post["body"][slice(*segment["core"])] == "Any ideas?"
    assert (segment["type"], segment["category"]) == ("reason", None)


def test_only_the_latest_submitted_annotation_counts(label_studio, export, imported, result):
    [task] = label_studio.accept(export(label_studio, [result]))
    accepted = task["annotations"][0]
    untouched, skipped, emptied = (deepcopy(task) for _ in range(3))
    untouched["annotations"] = []
    skipped["annotations"] = [{**accepted, "was_cancelled": True}]
    emptied["annotations"] = [
        {"result": [], "updated_at": "2025-02-01"},
        {**accepted, "updated_at": "2025-01-01"},
    ]
    status, posts, errors = imported([untouched, skipped, emptied])
    assert (status, [post["segments"] for post in posts]) == (0, [[]])
    assert "left out, not annotated: 2" in errors


def test_an_old_label_studio_counted_utf16_units(imported):
    text = "😀😀 Why?\nHow? Bye."
    old = region(text, "Why?\nHow?", "reason", start=5, end=14, text="Why?\\nHow?")
    _, [post], _ = imported([{"data": {"text": text}, "annotations": [{"result": [old]}]}])
    assert (post["segments"][0]["start"], post["segments"][0]["end"]) == (3, 12)


def test_a_plain_doccano_project(imported):
    _, [post], _ = imported([{"id": 1, "text": "😀😀 Why? Bye.", "label": [[5, 9, "reason"]]}])
    assert (post["segments"][0]["start"], post["segments"][0]["end"]) == (3, 7)


def test_a_doccano_example_that_nobody_checked_is_no_label(doccano, export, command, write, result):
    [untouched] = doccano.accept(export(doccano, [result]))
    types = untouched["entities"][:3]
    without_overlaps = {**untouched, "entities": types, "relations": []}
    of_another_member = {**untouched, "entities": [], "relations": []}
    of_a_plain_project = {"id": 9, "text": "Why?", "label": []}
    retyped = {**without_overlaps, "entities": [{**types[0], "label": "name"}, *types[1:]]}
    shortened = {**without_overlaps, "entities": types[:1]}
    unchecked = [untouched, without_overlaps, of_another_member, of_a_plain_project]
    path = write([*unchecked, retyped, shortened], "all.jsonl")
    status, posts, errors = command("import", path)
    assert status == 0
    assert [[segment["type"] for segment in post["segments"]] for post in posts] == [
        ["name", "how-to", "yes-no"],
        ["how-to"],
    ]
    assert "give --approved): 4" in errors
    status, _, errors = command("evaluate", "segments", path, "--fast")
    assert status == 1
    assert "all.jsonl:1: nothing shows that anybody checked" in errors


def test_a_doccano_pair_counts_once_its_relation_is_changed(doccano, export, command, write):
    pair = {"reference": "Wide?", "input": "Narrow?", "relation": "specific"}
    [example] = doccano.accept(export(doccano, [pair], "--task", "relations"))
    _, pairs, _ = command("import", write([example, {**example, "label": ["related"]}]))
    assert pairs == [{**pair, "relation": "related"}]


def test_a_doccano_example_without_its_proposal_opens(doccano, export, command, write, result):
    [example] = doccano.accept(export(doccano, [result]))
    del example["toikake"]["proposed"]
    assert command("import", write([example]))[1][0]["segments"] == result["segments"]


def test_a_doccano_arrow_from_a_category_and_backwards(doccano, export, imported, result):
    [example] = doccano.accept(export(doccano, [result]))
    last = next(e["id"] for e in example["entities"] if e["label"] == "category: factoid")
    example["relations"] = [{"from_id": 0, "to_id": last, "type": "repeats"}]
    _, [post], _ = imported([example])
    assert [segment["repeats"] for segment in post["segments"]] == [None, None, 0]


@pytest.mark.parametrize(
    ("regions", "message"),
    [
        ([("descale?\n\n👨", "name")], "from the title into the body"),
        ([("Any ideas?", "name"), ("ideas? Is", "time")], "two segments overlap at 'ideas?'"),
        ([("Any ideas?", "howto")], "unknown type 'howto'"),
        ([("\n\n", "name")], "marks no text"),
    ],
)
def test_bad_labels_are_named(label_studio, export, imported, result, regions, message):
    [good] = label_studio.accept(export(label_studio, [result]))
    results = [region(good["data"]["text"], *one) for one in regions]
    status, posts, errors = imported([{**good, "annotations": [{"result": results}]}, good])
    assert (status, len(posts)) == (3, 1)
    assert "corrected.jsonl:1: " in errors
    assert message in errors


def test_what_would_mislead_is_rejected(doccano, export, imported, result):
    path = export(doccano, [result])
    [example] = doccano.accept(path)
    for record, message in [
        (doccano.read(path)[0], "predictions, not corrections"),
        ({**example, "text": "A" + example["text"]}, "was edited"),
        ({**example, "toikake": {**example["toikake"], "format": 2}}, "upgrade toikake"),
        ({**example, "entities": [{"id": 1}]}, "not as doccano exports it"),
        ({"text": "Why?", "annotation_id": 1, "label": []}, "export as JSON"),
        (result, "not from Label Studio"),
    ]:
        status, posts, errors = imported([record])
        assert (status, posts) == (3, [])
        assert message in errors


def test_the_loop_teaches_a_site_its_own_way_of_asking(tool, export, command, tmp_path):
    """On this site, `Wanted: …` asks for a place."""
    things = [f"{size} {thing}" for size in ("big", "old", "red") for thing in "abcdefghijklmno"]

    def corrected(name, some):
        posts = []
        for thing in some:
            asks = f"Wanted: the {thing} box."
            span = {"field": "body", "start": 7, "end": 7 + len(asks), "type": "location"}
            posts.append({"body": f"Hello. {asks} Thanks.", "lang": "en", "segments": [span]})
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(tool.accept(export(tool, posts))))
        assert command("import", path, "--approved", "-o", path.with_suffix(".jsonl"))[0] == 0
        return path.with_suffix(".jsonl") if tool.name == "doccano" else path

    train, test, model = (
        corrected("train", things[8:]),
        corrected("test", things[:8]),
        tmp_path / "m",
    )
    assert command("train", "segments", train, "--base", "shipped", "-o", model)[0] == 0
    before, after = (
        command("evaluate", "segments", test, "--fast", "--json", *given)[1][0]["segments"]
        for given in ([], ["--model", model])
    )
    assert before["segment and type"]["f1"] < 0.3
    assert after["segment and type"]["f1"] > 0.8


@given(st.text(), st.data())
def test_offsets_convert_both_ways(text, data):
    offset = data.draw(st.integers(0, len(text)))
    assert code_point_offset(text, utf16_offset(text, offset)) == offset
