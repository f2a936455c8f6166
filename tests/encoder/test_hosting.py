"""toikake inside someone else's program: its threads, its forks, its container and its privacy."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import toikake
from toikake.core import cpus, native
from toikake.core.errors import ModelError
from toikake.core.models import loaded_once, shipped_model
from toikake.encoder import int8, runtime, vocabulary
from toikake.encoder.hub import pin_backbone

WATCH_THE_IMPORT = """
import os, sys

class Watch:
    def find_spec(self, name, *more):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)  # short of loading it

sys.meta_path.insert(0, Watch())
"""

IMPORTED_FIRST = """
import onnxruntime
onnxruntime.disable_telemetry_events = lambda: print("off")
import toikake.encoder.runtime
"""

FORKS = """
import multiprocessing, os, sys, datasets, toikake
from toikake.encoder import runtime

runtime.core_limit = lambda: 2  # a pool of threads, on any machine
post = {"body": "How do I descale a kettle?", "replies": [{"text": "Boil vinegar in it."}]}

def kind(_=None):
    return toikake.segment(post).segments[0].type

def work():
    with_index = index.search(post["body"])[0].id, toikake.answer(post).to_dict()
    return kind(), toikake.relate(post["body"], "What is rust?").relation, with_index

index = toikake.Index("index")
index.add([post])
expected = work()
for child_works in (True, False):  # as gunicorn's workers, which end by sys.exit
    if not (child := os.fork()):
        sys.exit(child_works and work() != expected)
    assert os.waitpid(child, 0)[1] == 0
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(kind, range(2)) == [expected[0]] * 2
rows = datasets.Dataset.from_dict({"n": [1, 2]}).map(lambda row: {"kind": kind()}, num_proc=2)
assert list(rows["kind"]) == [expected[0]] * 2
assert work() == expected
print("done")
"""

FORK_DURING_A_LOAD = """
import os, threading
from toikake.core.models import loaded_once

parent, loading, forked = os.getpid(), threading.Event(), threading.Event()

@loaded_once
def load():
    loading.set()
    return os.getpid() != parent or forked.wait()

threading.Thread(target=load).start()
loading.wait()
if not (child := os.fork()):
    os._exit(not load())
forked.set()
print(os.waitpid(child, 0)[1])
"""

FORK_AFTER_PYTORCH = """
import os, sys, torch
from toikake.encoder.hub import pin_backbone
from toikake.encoder.runtime import load_transformer

model = load_transformer(None, pin_backbone({folder!r}), "cpu-fp32")
torch.set_num_threads(2)
encode = lambda: model.encode([5] * 500, [0] * 500)
encode()
if not (child := os.fork()):
    os._exit(len(encode()) != 500)
print(os.waitpid(child, 0)[1])
"""

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")


@pytest.fixture
def python(tmp_path):
    def run(code, env=None):
        """What a program prints. If it hangs, its children end with it."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", code]
        with subprocess.Popen(command, cwd=tmp_path, env=env, process_group=0, **pipes) as process:
            try:
                out, err = process.communicate(timeout=300)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        assert process.returncode == 0, err
        return out.strip()

    return run


@pytest.mark.parametrize(
    "code", ["import toikake; toikake.segment('Why?')", "import toikake.encoder.int8"]
)
def test_onnx_runtimes_telemetry_is_off_before_its_import(python, code):
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert python(WATCH_THE_IMPORT + code, env) == "1"


def test_it_is_turned_off_where_the_program_imported_it_first(python):
    assert python(IMPORTED_FIRST) == "off"


@needs_fork
def test_a_child_forked_after_a_first_call_works_and_ends(python):
    assert python(FORKS) == "done"


@needs_fork
def test_a_child_forked_during_a_load_does_not_wait_for_it(python):
    assert python(FORK_DURING_A_LOAD) == "0"


@needs_fork
def test_a_child_forked_after_pytorch_ran_works(python, tiny_backbone):
    assert python(FORK_AFTER_PYTORCH.format(folder=str(tiny_backbone))) == "0"


def at_once(work):
    together = threading.Barrier(6)
    with ThreadPoolExecutor(6) as threads:
        return list(threads.map(lambda _: (together.wait(), work())[1], range(6)))


def test_six_threads_load_once():
    load = loaded_once(lambda: time.sleep(0.05) or object())
    assert len(set(at_once(load))) == 1


def test_six_first_calls_open_one_session(monkeypatch, tmp_path):
    opened, open_session = [], int8._session
    monkeypatch.setattr(int8, "_session", lambda *a: opened.append(a) or open_session(*a))
    unloaded = shutil.copytree(shipped_model("types"), tmp_path / "types")
    results = at_once(lambda: toikake.segment("How do I descale a kettle?", models=unloaded))
    assert len(opened) == 1
    assert [result.to_dict() for result in results] == [results[0].to_dict()] * 6


def test_six_threads_share_one_vocabulary(tiny_backbone, tmp_path):
    backbone = pin_backbone(str(shutil.copytree(tiny_backbone, tmp_path / "unloaded")))
    assert len(set(map(id, at_once(lambda: vocabulary.load_vocabulary(backbone))))) == 1


@pytest.fixture
def container(tmp_path, monkeypatch):
    """A machine of 64 cores, and this process's control groups."""

    def limit(membership, files):
        for name, content in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(cpus, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cpus, "_GROUPS", tmp_path)
    return limit


def version_1(quota):
    return {"cpu/cpu.cfs_quota_us": quota, "cpu/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/1f", version_1(50_000), 1),
        ("2:cpu:/\n0::/", version_1(-1), 64),
    ],
)
def test_a_containers_quota_is_found(container, membership, files, cores):
    container(membership, files)
    assert cpus.available_cores() == cores


def test_a_model_keeps_within_the_quota(container, tiny_backbone, monkeypatch):
    from threadpoolctl import threadpool_info, threadpool_limits

    container("0::/", {"cpu.max": "100000 100000"})
    sessions, open_session = [], int8._session
    monkeypatch.setattr(
        int8, "_session", lambda *a: sessions.append(open_session(*a)) or sessions[0]
    )
    with threadpool_limits(2):
        runtime.load_transformer(None, pin_backbone(str(tiny_backbone))).encode([2, 3], [0, 0])
        assert {library["num_threads"] for library in threadpool_info()} == {1}
    assert sessions[0].get_session_options().intra_op_num_threads == 1


def test_a_backbone_and_its_cache_may_lie_outside_ascii(tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setenv("TOIKAKE_CACHE", str(tmp_path / "山田 太郎" / "キャッシュ"))
    backbone = pin_backbone(str(shutil.copytree(tiny_backbone, tmp_path / "山田 太郎" / "モデル")))
    assert runtime.load_transformer(None, backbone).encode([2, 3], [0, 0]).shape == (2, 32)


def test_on_windows_a_c_library_gets_the_short_name(tmp_path, monkeypatch):
    (home := tmp_path / "山田").mkdir()
    assert native.native_path(home) == home.as_posix() or sys.platform == "win32"
    monkeypatch.setattr(native.sys, "platform", "win32")
    monkeypatch.setattr(native, "_short_name", {home: Path("C:/Users/5C71~1")}.get)
    assert native.native_path(home / "new.model") == "C:/Users/5C71~1/new.model"
    monkeypatch.setattr(native, "_short_name", lambda path: path)
    with pytest.raises(ModelError, match="path in ASCII"):
        native.native_path(home)
