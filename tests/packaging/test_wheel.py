"""The wheel, built from the source archive, and used away from the checkout."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
FOLDERS = ["toikake", "corpora", "relations", "segmenter", "tipqa"]

# Runs the command as an install without extras would, and only from the wheel's files.
PLAIN_INSTALL = """
import sys

sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in repr(finder)]
from toikake.core.errors import EXTRAS

sys.modules.update(dict.fromkeys(EXTRAS))
import toikake.cli.main

assert "site" in toikake.__path__[0]
toikake.cli.main.main()
"""


def build(kind, source):
    code = f"from setuptools import build_meta; print(build_meta.build_{kind}('dist'))"
    done = subprocess.run([sys.executable, "-c", code], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return source / "dist" / done.stdout.splitlines()[-1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel's content. It was built where an earlier release had been."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / "clone" / name)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "clone")
    shutil.unpack_archive(build("sdist", folder / "clone"), folder / "unpacked")
    [source] = (folder / "unpacked").iterdir()
    for stale in ("backbone/__init__.py", "toikake/gone.py"):
        (source / "build/lib" / stale).parent.mkdir(parents=True)
        (source / "build/lib" / stale).touch()
    with zipfile.ZipFile(build("wheel", source)) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def test_it_has_one_name_that_holds_every_file_and_no_other(site):
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["toikake"]
    tasks = {Path(name, file) for name in FOLDERS[1:] for file in files(ROOT / name)}
    assert files(site / "toikake") == files(ROOT / "toikake") | tasks
    assert {Path("py.typed"), Path("weights/types/manifest.json")} <= files(site / "toikake")


@pytest.fixture
def plain(site, tmp_path):
    """Run `toikake` in a folder whose own modules have the names of our folders."""
    for name in FOLDERS[1:]:
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user`s own module')")

    def run(*arguments):
        command = [sys.executable, "-c", PLAIN_INSTALL, *arguments]
        env = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_every_model_runs_without_extras(plain, examples, tmp_path):
    for arguments in (
        ["answer", examples, "-o", "answers.jsonl"],
        ["duplicates", examples, "-o", "pairs.parquet", "--clusters", "clusters.jsonl"],
        ["index", "add", "faq", examples],
        ["report", "answers.jsonl", "pairs.parquet", "-o", "report.html"],
        ["evaluate", "segments", "answers.jsonl", "--fast"],
    ):
        done = plain(*arguments)
        assert done.returncode == 0, done.stderr
    first = json.loads((tmp_path / "answers.jsonl").read_bytes().splitlines()[0])
    assert "クエン酸" in first["segments"][0]["answer"]["text"]
    assert "クエン酸" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("task", "extra"), [("segments", "fit"), ("types", "train")])
def test_training_names_the_extra_that_it_needs(plain, task, extra):
    done = plain("train", task, ROOT / "tests/stored/v1/sheets/labelled-segments.jsonl", "-o", "m")
    [line] = done.stderr.splitlines()
    assert (done.returncode, f"'.[{extra}]'" in line) == (1, True), line


def test_what_the_code_imports_is_what_the_project_requires():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    plain = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    extras = chain.from_iterable(project["optional-dependencies"].values())
    optional = {canonicalize_name(Requirement(line).name) for line in extras}
    sources = (path.read_text("utf-8") for name in FOLDERS for path in (ROOT / name).rglob("*.py"))
    modules = set()
    for node in chain.from_iterable(ast.walk(ast.parse(source)) for source in sources):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module.partition(".")[0])
    # Each of the two is zstd, on some versions of Python.
    modules -= {"toikake", "backports", "compression", *sys.stdlib_module_names}
    providers = packages_distributions()
    used = {canonicalize_name(providers[module][0]) for module in modules}
    assert used - optional == plain - {"backports-zstd"}
