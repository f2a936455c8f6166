"""What a Ray head would ask of other hosts. Its HTTP client is replaced, so nothing is sent."""

import asyncio
import os
import socket
import subprocess
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest
import requests

MANUAL = Path(__file__).parents[2] / "docs" / "dumps.md"


@pytest.fixture
def hosts_asked(tmp_path, monkeypatch):
    """Run the part of a head that reports usage. A head has it even without a dashboard."""
    from ray._common.usage import usage_lib
    from ray.dashboard.modules.usage_stats.usage_stats_head import UsageStatsHead

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RAY_USAGE_STATS_REPORT_URL")
    monkeypatch.setattr(usage_lib, "is_ray_init_cluster", lambda client: False)
    monkeypatch.setattr(socket, "getaddrinfo", mock.Mock(side_effect=OSError))
    send = mock.Mock(side_effect=requests.ConnectionError)
    monkeypatch.setattr(requests.Session, "send", send)

    class Head(UsageStatsHead):
        gcs_client = None

        def __init__(self):
            self.usage_stats_enabled = False  # --disable-usage-stats
            self.client = usage_lib.UsageReportClient()

        def _is_passive_gcs(self):
            return False

    def start_head():
        asyncio.run(Head().run())
        return {urlsplit(call.args[0].url).hostname for call in send.call_args_list}

    return start_head


def test_turning_statistics_off_is_not_enough(hosts_asked):
    assert {"metadata.google.internal", "usage-stats.ray.io"} <= hosts_asked()


def test_the_manuals_recipe_asks_no_host(hosts_asked):
    before, _, after = MANUAL.read_text("utf-8").partition("\nray start --head")
    assert "--disable-usage-stats" in after.partition("\n")[0]
    steps = [line for line in before.rpartition("```sh")[2].splitlines() if line[:4] != "ray "]
    shell = ["bash", "-ec", "\n".join([*steps, "env -0"])]
    variables = subprocess.run(shell, capture_output=True, text=True, check=True).stdout
    with mock.patch.dict(os.environ, [v.split("=", 1) for v in variables.split("\0") if v]):
        assert hosts_asked() == set()
