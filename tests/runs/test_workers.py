import signal

import pytest

SLOW = ("posts.jsonl", "-o", "out.jsonl", "--workers", "2", "--pause", "0.005")


@pytest.fixture
def expected(stage):
    stage.write_posts(1_200)
    return stage.run("posts.jsonl", "--workers", "1").stdout


def test_workers_give_the_same_bytes(stage, expected):
    assert stage.run(*SLOW).returncode == 3
    assert (stage / "out.jsonl").read_text("utf-8") == expected
    assert len({process for process, event in stage.log() if event != "load"}) == 2
    assert len(stage.loaders()) == 2


def test_a_small_input_starts_no_worker(stage):
    stage.run("-", "--workers", "8", input="Why?")
    assert len(stage.loaders()) == 1


@pytest.mark.parametrize(
    ("event", "status", "message"),
    [
        ("die", 1, "toikake: a worker died at posts.jsonl:"),
        ("interrupt", 130, "stopped after "),
        ("kill", -signal.SIGKILL, ""),
    ],
)
def test_a_stopped_run_leaves_no_worker_and_goes_on(stage, expected, event, status, message):
    (stage / event).write_text("400")
    stopped = stage.run(*SLOW)
    assert stopped.returncode == status
    assert stopped.stderr.startswith(message)
    assert len(stopped.stderr.splitlines()) == bool(message)
    stage.run(*SLOW[:3])
    assert min(stage.computed()) > 1
    assert (stage / "out.jsonl").read_text("utf-8") == expected
