"""`v1/` holds files as release 0.1.0 wrote them, from model-written texts. Never rewrite them.

Its models were trained on a few made-up sentences, over the random encoder in `v1/backbone`, which
their manifests name by a relative path. `v1/expected` has what that release got from them.
"""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    """Work in a copy, since opening a file may migrate it."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


@pytest.fixture
def lines():
    return lambda name: [json.loads(line) for line in Path(name).read_bytes().splitlines()]


@pytest.fixture
def assert_holds():
    def check(found, expected, tolerance=0.0, place="record"):
        """`found` has all of `expected`. It may have more keys, and may leave out what is empty."""
        if isinstance(expected, dict):
            for key, value in expected.items():
                if key in found or value not in (None, "", []):
                    check(found[key], value, tolerance, f"{place}.{key}")
        elif isinstance(expected, list):
            assert len(found) == len(expected), place
            for number, pair in enumerate(zip(found, expected, strict=True)):
                check(*pair, tolerance, f"{place}[{number}]")
        elif isinstance(expected, float):
            assert found == pytest.approx(expected, abs=tolerance), place
        else:
            assert found == expected, place

    return check
