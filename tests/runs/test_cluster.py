"""A real Ray cluster of two nodes, on the loopback address alone."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

node = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
cluster = Cluster()
cluster.add_node(include_dashboard=False, no_monitor=True, **node)
cluster.add_node(**node)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture
def cluster():
    """The cluster's address, and the environment that a run on it needs."""
    with tempfile.TemporaryDirectory() as home:  # short: Ray puts sockets there
        # Without this file, the head asks cloud metadata services where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        env = {
            **os.environ,
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # or the head reports that they are off
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, keeps Ray to 127.0.0.1
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        command = [sys.executable, "-c", TWO_NODES]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=env, text=True, **pipes) as nodes:
            address = nodes.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, env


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
