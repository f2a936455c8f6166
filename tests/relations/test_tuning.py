import pytest

import toikake
from toikake.relations.training import tuning

pytest.importorskip("peft")

# A made-up jargon: each thing has one name in questions, and another in replies.
THINGS = {"kettle": "zorb", "piano": "quill", "tent": "marn", "drill": "vex", "sofa": "plume"}
ROOMS = {"attic": "A7", "cellar": "K2", "garage": "P9", "porch": "D4", "loft": "X1"}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


@pytest.fixture
def index(tmp_path):
    with toikake.Index(tmp_path / "index") as opened:
        opened.add(
            {"title": f"{thing} in the {room} on {day}?", "replies": [f"{code} {place} {day}"]}
            for thing, code in THINGS.items()
            for room, place in ROOMS.items()
            for day in DAYS
        )
        yield opened


def test_tuning_learns_the_archives_words_and_is_kept_only_if_better(index, monkeypatch):
    untuned = index.searcher()
    tuned = tuning.tune_index(index, 300, 0, lambda *step: None)
    assert tuned.after["MRR@10"] > tuned.before["MRR@10"] + 0.05
    assert index.searcher().tuned.parent == index.folder
    with pytest.raises(toikake.InputError, match="tuned meanwhile"):
        index.put([], untuned)
    index.add([{"id": "new", "title": "Why is the sea salty?"}])
    assert (len(index), index.search("What makes the sea salty?")[0].id) == (126, "new")

    files = {path.name: path.read_bytes() for path in index.folder.iterdir()}
    monkeypatch.setattr(tuning, "_batches", lambda pairs, *_: [pairs[:2]])  # which teach nothing
    assert not tuning.tune_index(index, 100, 0, lambda *step: None).is_kept
    assert {path.name: path.read_bytes() for path in index.folder.iterdir()} == files


def test_an_archive_with_nothing_to_learn_from_is_refused(command, tmp_path):
    toikake.Index(tmp_path).add(["Why is the sea salty?"])
    status, _, err = command("index", "tune", tmp_path)
    assert (status, "0 replies, titled bodies and duplicate links" in err) == (1, True)


def test_a_search_model_learns_what_its_labels_call_relevant(command, write, tmp_path, monkeypatch):
    monkeypatch.setattr("toikake.relations.training.monotone._BATCH", 4)
    things = [*THINGS, *ROOMS]
    posts = [{"archive": "a", "id": t, "title": f"How do I clean a {t}?"} for t in things]
    # To this user, any question on a thing is answered by the post on it.
    queries = [
        {"archive": "a", "question": frame.format(t), "same_as": [t]}
        for t in things[1:]
        for frame in ("Where can I buy a {}?", "Who invented the {}?", "How heavy is a {}?")
    ]
    model, query = tmp_path / "model", "Who sells a cheap kettle?"
    assert command("train", "search", write(posts + queries), "-o", model)[0] == 0
    found = []
    for name, models in [("shipped", ()), ("own", model)]:
        with toikake.Index(tmp_path / name, models) as index:
            index.add(posts)
            found.append([match.id for match in index.search(query) if match.found])
    assert found == [[], ["kettle"]]
