import json
import os
import pty
from contextlib import suppress
from pathlib import Path

import pytest

from toikake.cli.main import main


def test_posts_in_equal_posts_out_plus_rejects(stage):
    lines = (
        '{"body": "Why?"}\n{"body": 7}\n{"body": "bug"}\n{"\\u001b[2J\\n": 1}\n{"title": "How?"}'
    )
    result = stage.run("-", input=lines)
    assert result.returncode == 3
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == [1, 5]
    *rejects, summary = result.stderr.splitlines()
    assert [reject[:10] for reject in rejects] == ["<stdin>:2:", "<stdin>:3:", "<stdin>:4:"]
    assert "\x1b" not in result.stderr
    assert summary.startswith("5 posts in ")
    assert summary.endswith("2 done, 3 rejected; characters: 4")


def test_a_live_pipe_is_answered_before_it_closes(stage):
    with stage.start("-") as process:
        print('{"body": "Why?"}', file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["body"] == "Why?"


def test_a_closed_pipe_ends_quietly(stage):
    (stage / "p.txt").write_text("Why is that so?\n" * 50_000)
    with stage.start("p.txt", "--format", "lines") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_one_line(stage):
    with Path("/dev/full").open("w") as full:
        result = stage.run("-", input="Why?", stdout=full)
    assert (result.returncode, result.stderr) == (1, "toikake: No space left on device\n")


def on_a_terminal(stage, stream, *arguments, **settings):
    ours, theirs = pty.openpty()
    stage.run(*arguments, **{stream: theirs}, **settings, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
        while block := screen.read(4096):
            shown += block
    return shown.decode()


def test_text_reaches_a_terminal_as_text(stage):
    shown = on_a_terminal(stage, "stdout", "-", input="[red]a[/red] :cat: \x9b2J\u202e")
    assert "[red]a[/red] :cat: \ufffd2J\ufffd" in shown


def test_a_terminal_gets_a_progress_bar(stage):
    assert "100%" in on_a_terminal(stage, "stderr", "posts.jsonl", "-o", "out.jsonl")


def test_appending_to_the_input_is_refused(stage):
    with (stage / "posts.jsonl").open("a") as posts:
        assert stage.run("posts.jsonl", stdout=posts).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.jsonl", "missing.jsonl: no such file"),
        ("posts.jsonl -o posts.jsonl", "both input and output"),
        ("posts.jsonl -o link.jsonl", "both input and output"),
        (". -o posts.jsonl", "both input and output"),
        ("posts.jsonl -o .", "a folder"),
        ("posts.jsonl -o out.xlsx", ".xlsx is not written"),
        ("posts.jsonl --to parquet", "give -o FILE"),
        ("posts.jsonl --columns body", "FIELD=COLUMN"),
        ("posts.jsonl --encoding klingon", "no encoding is named"),
        ("posts.jsonl --ray local -o out.jsonl", "HOST:PORT"),
    ],
)
def test_a_wrong_call_is_one_line_and_changes_nothing(stage, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(stage.folder)
    Path("link.jsonl").symlink_to("posts.jsonl")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match="2"):
        main(["segment", "--fast", *arguments.split()])
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
