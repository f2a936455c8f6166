"""Finding backbones, with a server on the loopback address in the hub's place."""

import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, file_digest, read_manifest
from toikake.core.models import shipped_model
from toikake.encoder import hub
from toikake.encoder.runtime import load_transformer

COMMIT = "c0" * 20


@pytest.fixture
def folder(tiny_backbone, tmp_path):
    return shutil.copytree(tiny_backbone, tmp_path / "copies" / "maker" / "tiny")


@pytest.fixture
def pin_from_hub(folder, tmp_path):
    """Pin `maker/tiny` in a new process: how that ended, and the requests that the hub got."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append((self.path, self.headers["user-agent"]))
            file = folder / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("Content-Length", str(len(content)))
            self.send_header(*("ETag", file.stem) if content else ("X-Error-Code", "EntryNotFound"))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    def pin():
        asked.clear()
        env = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        env |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        code = "from toikake.encoder.hub import pin_backbone as p; print(p('maker/tiny').revision)"
        command = [sys.executable, "-c", code]
        return subprocess.run(command, env=env, capture_output=True, text=True), list(asked)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield pin
        server.shutdown()


def test_a_download_is_announced_and_then_the_hub_is_left_alone(pin_from_hub):
    first, asked = pin_from_hub()
    assert first.stdout == f"{COMMIT}\n", first.stderr
    assert "downloading model.safetensors of maker/tiny" in first.stderr
    assert all("/maker/tiny/" in path and "torch" not in agent for path, agent in asked), asked
    again, asked = pin_from_hub()
    assert (again.stdout, again.stderr, asked) == (first.stdout, "", [])


def test_a_hub_model_without_safetensors_names_what_is_supported(pin_from_hub, folder):
    (folder / hub.WEIGHTS).rename(folder / "pytorch_model.bin")
    assert f"has no model.safetensors; {hub.SUPPORTED}" in pin_from_hub()[0].stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (hub.CONFIG, json.dumps({"model_type": "t5", "num_layers": 2}), "model_type is t5"),
        (hub.CONFIG, "<html>", "damaged"),
        (hub.WEIGHTS, None, "missing"),
        (hub.WEIGHTS, "version https://git-lfs.github.com/spec/v1", "damaged"),
        (hub.TOKENIZER, None, "missing"),
        (hub.TOKENIZER, "{", "damaged"),
    ],
)
def test_an_unsupported_folder_names_what_is_supported(folder, name, content, cause):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(ModelError, match=f"{cause}.*safetensors.*xlm-roberta"):
        load_transformer(None, hub.pin_backbone(str(folder)))


@pytest.mark.parametrize("task", ["types", "relations", "answers"])
def test_the_shipped_backbones_are_pinned(task):
    backbone = read_manifest(shipped_model(task)).backbone
    assert hub.pin_backbone(backbone.name, backbone.layers) == backbone
    assert hub.PINS[backbone.name].commit == backbone.revision


def test_a_local_copy_stands_in_for_the_hub_if_its_weights_are_the_same(folder, monkeypatch):
    monkeypatch.setitem(hub.PINS, "maker/tiny", hub.Pin(COMMIT, file_digest(folder / hub.WEIGHTS)))
    monkeypatch.setattr(hub, "_download", lambda *file: "downloaded")
    backbone = Backbone("maker/tiny", COMMIT, 2)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TOIKAKE_BACKBONES", str(folder.parents[1]))
        assert hub.pin_backbone("maker/tiny") == backbone
    monkeypatch.chdir(folder.parents[1])
    assert load_transformer(None, backbone).encode([2, 3], [0, 0]).shape == (2, 32)
    assert hub.backbone_file(replace(backbone, revision="1" * 40), hub.CONFIG) == "downloaded"
    monkeypatch.setitem(hub.PINS, "maker/tiny", hub.Pin(COMMIT, "another digest"))
    assert hub.backbone_file(backbone, hub.CONFIG) == "downloaded"
