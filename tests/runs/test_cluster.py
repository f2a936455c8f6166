"""Runs on a Ray cluster."""

import socket

import pytest

from benchmarks.two_nodes import two_nodes


@pytest.fixture
def cluster():
    with two_nodes() as nodes:
        yield nodes


def test_a_run_survives_a_dead_actor_and_resumes_a_killed_local_run(stage, cluster):
    address, env = cluster
    stage.write_posts(2_000)
    whole = stage.run("posts.jsonl", "-o", "whole.jsonl")
    (stage / "kill").write_text("300")
    stage.run("posts.jsonl", "-o", "out.jsonl", "--workers", "1")

    (stage / "die").write_text("1000")
    result = stage.run(
        "posts.jsonl", "-o", "out.jsonl", "--ray", address, "--pause", "0.01", env=env
    )
    assert result.returncode == whole.returncode == 3
    assert result.stdout == ""
    assert not (stage / "die").exists()
    assert min(stage.computed()) > 1
    assert len(stage.loaders()) == len(set(stage.loaders())) >= 2  # once in each actor
    for name in ("{}.jsonl", "{}.jsonl.rejects"):
        assert (stage / name.format("out")).read_bytes() == (
            stage / name.format("whole")
        ).read_bytes()


def test_no_cluster_is_one_line(stage):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        result = stage.run("posts.jsonl", "--ray", f"127.0.0.1:{unanswered.getsockname()[1]}")
    assert result.returncode == 1
    assert result.stderr.startswith("toikake: no Ray cluster answers")
