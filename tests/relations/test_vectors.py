import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from toikake.relations.search import vectors
from toikake.relations.search.profiles import Profile
from toikake.relations.search.store import Store
from toikake.relations.search.vectors import GRAPH_FILES, VectorFinder, refresh_graph


def vector(number):
    values = np.random.default_rng(number).normal(size=16).astype("f4")
    return values / np.linalg.norm(values)


@pytest.fixture(autouse=True)
def short_lag(monkeypatch):
    monkeypatch.setattr(vectors, "_LAG", 100)


def fill(folder, numbers):
    with closing(Store(folder, create=True)) as store:
        with store.transaction(write=True):
            for n in numbers:
                store.insert(str(n), "", "", Profile((), (), {}, {}, "", np.array([vector(n)] * 2)))
        refresh_graph(store)


def findable(folder, numbers):
    with closing(Store(folder)) as store, store.transaction():
        finder, ids = VectorFinder(store, 96), dict(store.run("SELECT key, id FROM posts"))
        return [n for n in numbers if ids[finder.nearest(vector(n), 3)[0][1]] == str(n)]


def test_the_graph_may_lag_hold_removed_keys_or_be_lost(tmp_path):
    folder = tmp_path / "索引"
    fill(folder, range(400))
    fill(folder, range(400, 410))
    assert findable(folder, range(410)) == list(range(410))
    for start, end in [(0, 30), (30, 150)]:  # the second builds the graph again
        with closing(Store(folder)) as store:
            with store.transaction(write=True):
                for number in range(start, end):
                    store.delete(number + 1)
            refresh_graph(store)
        assert findable(folder, range(410)) == list(range(end, 410))
    [graph] = folder.glob(GRAPH_FILES)
    whole = graph.read_bytes()
    for damaged in (b"", whole[:100], whole[:-2000]):
        graph.write_bytes(damaged)
        assert findable(folder, [200, 405]) == [200, 405]
    fill(folder, [])
    assert [path.read_bytes() for path in folder.glob(GRAPH_FILES)] == [whole]


def test_a_mapped_graph_is_never_written_over(tmp_path):
    fill(tmp_path, range(200))
    [first] = tmp_path.glob(GRAPH_FILES)
    fill(tmp_path, range(200, 400))
    assert [path.name != first.name for path in tmp_path.glob(GRAPH_FILES)] == [True]


def test_two_writers_lose_nothing(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda start: fill(tmp_path, range(start, start + 80)), range(0, 320, 80)))
    assert findable(tmp_path, range(320)) == list(range(320))


KILLED_WRITER = """
import os, runpy, sys
from pathlib import Path
from toikake.relations.search import store, vectors
vectors._LAG, note = 100, store.Store.note
store.Store.note = lambda it, key, to: os._exit(9) if key == sys.argv[3] else note(it, key, to)
runpy.run_path(sys.argv[1])["fill"](Path(sys.argv[2]), range(200, 400))
"""


@pytest.mark.parametrize(("dying_at", "kept"), [("revision", 200), ("graph", 400)])
def test_a_killed_writer_loses_nothing_committed(tmp_path, dying_at, kept):
    fill(tmp_path, range(200))
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, __file__, tmp_path, dying_at])
    assert killed.returncode == 9
    assert findable(tmp_path, range(400)) == list(range(kept))
    fill(tmp_path, [400])
    assert findable(tmp_path, range(401)) == [*range(kept), 400]


def test_usearch_is_not_loaded_before_onnx_runtime():
    code = "import toikake.relations.search.vectors, onnxruntime"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
