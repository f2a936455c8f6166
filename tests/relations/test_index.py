import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import toikake
from toikake.core.models import model_backbone, shipped_model
from toikake.core.post import Post
from toikake.relations.graph import GRAPH_FILE, Finder, refresh_graph
from toikake.relations.questions import PostQuestions, Question
from toikake.relations.store import STORE_FILE, Store

RUST = "How do I remove rust from a bike chain?"
VISA = "Do Canadians need a visa for Brazil?"


def test_add_replace_search_and_remove(tmp_path):
    with toikake.Index(tmp_path / "index") as index:
        index.add(
            [{"id": "a", "body": f"{VISA} {RUST}", "replies": ["Oil it."]}, {"id": 7, "body": VISA}]
        )
        [match] = index.search("What is the best way to remove rust from a bicycle chain?")
        assert (match.id, match.segment, match.text, match.relation) == ("a", 1, RUST, "equivalent")
        assert index.search("How do I remove rust?")[0].relation == "specific"
        assert index.search("What should I do?") == []
        assert index.post("a").replies[0].text == "Oil it."

        index.add([{"id": "a", "body": VISA}])
        assert (len(index), index.search(RUST)) == (2, [])
        assert index.remove(["7", "nobody"]) == ["nobody"]
        assert [match.id for match in index.search(VISA)] == ["a"]
        with pytest.raises(toikake.RecordError, match="empty"):
            index.search(" ")


def test_a_post_is_searched_by_each_of_its_questions(command, write, tmp_path):
    toikake.Index(tmp_path / "index").add([RUST, VISA])
    posts = write([{"title": RUST, "body": f"Also, {VISA}"}, {"body": f"{VISA} {RUST}"}])
    _, results, _ = command("index", "search", tmp_path / "index", posts, "--workers", 1)
    assert [[match["id"] for match in result["matches"]] for result in results] == [[1, 2], [2, 1]]
    assert [match["asked"] for match in results[1]["matches"]] == [VISA, RUST]


def test_the_commands_keep_posts_that_have_no_id(command, write, tmp_path):
    folder, one = tmp_path / "index", ["--workers", 1]
    for body in (RUST, VISA, VISA):
        status, _, err = command("index", "add", folder, write([{"body": body}]), *one)
    assert (status, err.split()[-1]) == (0, "2")
    assert "replaced by id: 1" in err
    assert command("index", "remove", folder, 1)[0] == 0
    assert command("index", "remove", folder, write([{"id": 1}]))[0] == 3
    questions = write([{"question": RUST}, {"question": VISA}, {"question": ""}])
    status, results, err = command("index", "search", folder, questions, *one)
    assert [[match["text"] for match in result["matches"]] for result in results] == [[], [VISA]]
    assert status == 3
    assert "`question` is empty" in err


def test_another_model_is_refused_by_name(command, write, tmp_path):
    other = shutil.copytree(shipped_model("relations"), tmp_path / "tuned")
    manifest = json.loads((other / "manifest.json").read_text())
    (other / "manifest.json").write_text(json.dumps({**manifest, "data": ["mine"]}))
    toikake.Index(tmp_path / "index").add([RUST])
    for action in ("search", "add"):
        given = write([{"question": RUST}])
        status, _, err = command("index", action, tmp_path / "index", given, "--model", other)
        assert status == 1
        assert "model shipped (" in err
        assert f"not {other} (" in err


def test_an_index_outlives_the_shipped_model_that_filled_it(tmp_path):
    toikake.Index(tmp_path).add([RUST])
    with closing(Store(tmp_path)) as store:
        store.note("model", "an earlier release's")
    assert toikake.Index(tmp_path).search(RUST)[0].text == RUST
    # Stored vectors are this backbone's, so another would need a migration.
    backbone = model_backbone(shipped_model("relations"))
    assert (backbone.revision[:8], backbone.layers) == ("e8f8c211", 12)


def test_what_is_no_index_is_refused(tmp_path):
    with pytest.raises(toikake.InputError, match="no index"):
        toikake.Index(tmp_path).search(RUST)
    Store(tmp_path, create=True).close()
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(toikake.InputError, match="format 99"):
        Store(tmp_path)
    (tmp_path / STORE_FILE).write_text("not a database, though long enough to be taken for one")
    with pytest.raises(toikake.InputError, match=STORE_FILE):
        Store(tmp_path)


def vector(number):
    values = np.random.default_rng(number).normal(size=16).astype("f4")
    return values / np.linalg.norm(values)


def fill(folder, numbers):
    posts = [
        (
            Post(body=str(n), id=n),
            PostQuestions(n, (Question(0, 0, str(n), str(n)),), (vector(n),), 0),
        )
        for n in numbers
    ]
    with closing(Store(folder, create=True)) as store:
        store.add(posts, "model", "identity")
        refresh_graph(store)


def findable(folder, numbers):
    with closing(Store(folder)) as store, store.transaction():
        finder = Finder(store)
        return [n for n in numbers if finder.nearest(vector(n), 3)[0][1] == str(n)]


def test_the_graph_may_lag_hold_removed_keys_or_be_lost(tmp_path):
    fill(tmp_path, range(800))
    fill(tmp_path, range(800, 810))
    assert findable(tmp_path, range(810)) == list(range(810))
    for gone in (50, 250):  # the second builds the graph again
        store = Store(tmp_path)
        store.remove(range(gone))
        refresh_graph(store)
        assert findable(tmp_path, range(810)) == list(range(gone, 810))
    whole = (tmp_path / GRAPH_FILE).read_bytes()
    for damaged in (b"", whole[:100], whole[:-2000]):
        (tmp_path / GRAPH_FILE).write_bytes(damaged)
        assert findable(tmp_path, [300, 805]) == [300, 805]
    fill(tmp_path, [])
    assert (tmp_path / GRAPH_FILE).read_bytes() == whole


def test_two_writers_lose_nothing(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda start: fill(tmp_path, range(start, start + 300)), range(0, 1200, 300)))
    assert findable(tmp_path, range(1200)) == list(range(1200))


KILLED_WRITER = """
import os, runpy, sys
from pathlib import Path
from toikake.relations.store import Store
note = Store.note
Store.note = lambda self, key, value: os._exit(9) if key == sys.argv[3] else note(self, key, value)
runpy.run_path(sys.argv[1])["fill"](Path(sys.argv[2]), range(600, 1200))
"""


@pytest.mark.parametrize(("dying_at", "kept"), [("revision", 600), ("graph", 1200)])
def test_a_killed_writer_loses_nothing_committed(tmp_path, dying_at, kept):
    fill(tmp_path, range(600))
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, __file__, tmp_path, dying_at])
    assert killed.returncode == 9
    assert findable(tmp_path, range(1200)) == list(range(kept))
    fill(tmp_path, [1200])
    assert findable(tmp_path, range(1201)) == [*range(kept), 1200]


def test_usearch_is_not_loaded_before_onnx_runtime():
    code = "import relations.neighbours, onnxruntime"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
