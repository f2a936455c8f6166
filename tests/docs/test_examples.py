"""The manual's examples run, and its commands, options and links exist.

Every `sh` and `python` block of a page runs in order, in a folder with a copy of `examples/`.
A block does not run if it mentions `$DATA` or stands under `<!-- not run: REASON -->`. A `text`
block under `<!-- output -->` is what the block before it prints, but for spacing and the
last digits of scores.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import toikake
from toikake.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^(?:<!-- ([^\n]*?) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FRACTION = re.compile(r"\d+\.\d+")
TOLERANCE = 0.03  # processors round int8 differently, and a page may show two digits

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


class Block(NamedTuple):
    note: str
    language: str
    code: str


def blocks(page):
    return [Block(*found) for found in BLOCK.findall(page.read_text())]


def commands(group=None, names=()):
    """Each command's words, with the command."""
    group = group or typer.main.get_command(app)
    if not hasattr(group, "commands"):
        yield names, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*names, name))


def options(command):
    return {name for parameter in command.params for name in parameter.opts if name[0] == "-"}


def run(block, namespace):
    if block.language == "python":
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(block.code, namespace)
        return printed.getvalue()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    shell = ["bash", "-e", "-o", "pipefail", "-c", block.code]
    done = subprocess.run(shell, capture_output=True, text=True, env={**os.environ, "PATH": path})
    assert done.returncode == 0, f"{block.code}\n{done.stderr}"
    return done.stdout


def assert_printed(printed, shown):
    """Words and whole numbers are the same, and a fraction is within TOLERANCE."""
    assert FRACTION.sub("0.0", printed).split() == FRACTION.sub("0.0", shown).split()
    fractions = [[float(found) for found in FRACTION.findall(text)] for text in (printed, shown)]
    assert fractions[0] == pytest.approx(fractions[1], abs=TOLERANCE)


@pytest.mark.parametrize("printed", ["end 47, score 0.5", "end 48, score 0.9", "end 47, score 1"])
def test_another_number_is_another_output(printed):
    assert_printed("end 47,\n score 0.9071", "end 47, score 0.9")
    with pytest.raises(AssertionError):
        assert_printed(printed, "end 47, score 0.9")


@every_page
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace, printed = {"__name__": "example"}, None
    for block in blocks(page):
        if block.note == "output":
            assert_printed(printed, block.code)
        elif block.language in ("sh", "python"):
            is_run = not block.note.startswith("not run: ") and "$DATA" not in block.code
            printed = run(block, namespace) if is_run else None


@every_page
def test_commands_and_options_exist(page):
    known = {names: options(command) | {"--help"} for names, command in commands()}
    script = "\n".join(block.code for block in blocks(page) if block.language == "sh")
    calls = re.findall(
        r"(?:^|[|;&] *|do +)\s*toikake ([a-z][^|;\n]*)", script.replace("\\\n", ""), re.M
    )
    for call in calls:
        words = shlex.split(call, comments=True)
        allowed = known.get(tuple(words[:1])) or known.get(tuple(words[:2]))
        assert allowed, call
        assert {w.partition("=")[0] for w in words if re.match(r"--?[a-z]", w)} <= allowed, call


@every_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", BLOCK.sub("", target.read_text()), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_is_complete():
    reference = (ROOT / "docs" / "reference.md").read_text()
    wanted = [f"`{' '.join(names)}" for names, _ in commands()]
    wanted += [f"`{name}" for _, command in commands() for name in options(command)]
    wanted += [f"`{name}" for name in toikake.__all__]
    assert sorted({name for name in wanted if name not in reference}) == []
