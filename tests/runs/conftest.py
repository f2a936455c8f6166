import json
import subprocess
import sys
from pathlib import Path

import pytest


class Stage:
    """A folder in which the toy command runs, with posts.jsonl, whose every 50th line is bad."""

    def __init__(self, folder):
        self.folder = folder
        self.write_posts(300)

    def __truediv__(self, name):
        return self.folder / name

    def write_posts(self, count):
        posts = (
            json.dumps({"body": f"質問 {n}？"}) if n % 50 else "{" for n in range(1, count + 1)
        )
        (self / "posts.jsonl").write_text("\n".join(posts))

    def start(self, *arguments, **settings):
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, Path(__file__).with_name("toy.py"), "toy", *arguments],
            cwd=self.folder,
            encoding="utf-8",
            start_new_session=True,
            **{**streams, **settings},
        )

    def run(self, *arguments, input=None, **settings):
        """Returns once every process that holds its pipes is gone, workers included."""
        (self / "log").write_text("")
        process = self.start(*arguments, **settings)
        try:
            out, err = process.communicate(input, timeout=600)
        finally:
            process.kill()
        assert "Traceback" not in (err or "")
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def log(self):
        """The process and the event of each line."""
        return [line.split() for line in (self / "log").read_text().splitlines()]

    def computed(self):
        return [int(event) for _, event in self.log() if event != "load"]

    def loaders(self):
        return [process for process, event in self.log() if event == "load"]


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path)
