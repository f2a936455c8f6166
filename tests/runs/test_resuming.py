import gzip
import os
import resource
import signal

import pytest

from toikake.core.errors import CallError
from toikake.runs.journal import open_journal

RUN = ("posts.jsonl", "--workers", "1", "-o")


def killed(stage, *arguments):
    (stage / "kill").write_text("220")
    assert stage.run(*arguments).returncode == -signal.SIGKILL


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet", "out.jsonl.gz"])
def test_a_killed_run_ends_as_an_unbroken_one(stage, name):
    unbroken = stage.run(*RUN, f"whole-{name}")
    killed(stage, *RUN, name)
    assert not (stage / name).exists()
    with (stage / f"{name}.unfinished/results").open("ab") as results:
        results.write(b'{"half a line')

    resumed = stage.run(*RUN, name)
    assert resumed.returncode == 3
    assert min(stage.computed()) > 20
    assert resumed.stderr.split(";")[-1] == unbroken.stderr.split(";")[-1]
    for file in (name, f"{name}.rejects"):
        assert (stage / file).read_bytes() == (stage / f"whole-{file}").read_bytes()
    assert not (stage / f"{name}.unfinished").exists()


@pytest.mark.parametrize("change", ["input", "option", "reading", "lost results"])
def test_old_work_is_not_reused_after_a_change(stage, change):
    killed(stage, *RUN, "out.jsonl")
    posts = stage / "posts.jsonl"
    if change == "input":  # with the same size and modification time
        before = posts.stat()
        posts.write_text(posts.read_text().replace(" 1", " 9"))
        os.utime(posts, ns=(before.st_atime_ns, before.st_mtime_ns))
    if change == "lost results":
        (stage / "out.jsonl.unfinished/results").write_text("")
    options = {"option": ["--mark", "new"], "reading": ["--columns", "title=body"]}
    stage.run(*RUN, "out.jsonl", *options.get(change, []))
    assert len(stage.computed()) == len((stage / "out.jsonl").read_bytes().splitlines()) == 294


def test_a_sink_goes_on(stage):
    killed(stage, "posts.jsonl", "--sink", "--workers", "1")
    assert stage.run("posts.jsonl", "--sink", "--workers", "1").returncode == 3
    assert min(stage.computed()) > 20
    assert (stage / "stored").read_text().split() == [str(n) for n in range(1, 301) if n % 50]
    assert not list(stage.folder.glob("*.unfinished"))


def test_an_earlier_output_stands_until_the_new_one_is_whole(stage):
    (stage / "out.jsonl").write_text("old")
    (stage / "out.jsonl").chmod(0o600)
    killed(stage, *RUN, "out.jsonl")
    assert (stage / "out.jsonl").read_text() == "old"
    (stage / "out.jsonl.rejects").write_text("old")
    stage.write_posts(10)
    assert stage.run(*RUN, "out.jsonl").returncode == 0
    assert (stage / "out.jsonl").stat().st_mode & 0o777 == 0o600
    assert not (stage / "out.jsonl.rejects").exists()


def test_a_full_disk_ends_cleanly_and_the_run_goes_on(stage):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    stage.write_posts(5_000)
    full = stage.run(*RUN, "out.jsonl", preexec_fn=limit_files)
    assert (full.returncode, len(full.stderr.splitlines())) == (1, 1)
    assert not (stage / "out.jsonl").exists()
    stage.run(*RUN, "out.jsonl")
    assert min(stage.computed()) > 1
    assert (stage / "out.jsonl").read_text("utf-8") == stage.run("posts.jsonl").stdout


def test_a_truncated_archive_leaves_nothing_under_the_final_name(stage):
    stage.write_posts(5_000)
    (stage / "p.jsonl.gz").write_bytes(gzip.compress((stage / "posts.jsonl").read_bytes())[:-99])
    result = stage.run("p.jsonl.gz", "-o", "out.jsonl")
    assert result.returncode == 1
    assert result.stderr.startswith("toikake: p.jsonl.gz: truncated")
    assert not (stage / "out.jsonl").exists()
    assert len(stage.run("p.jsonl.gz").stdout.splitlines()) > 4_500


def test_two_runs_do_not_share_an_output(tmp_path):
    folder = tmp_path / "out.unfinished"
    with open_journal(folder, "a"):
        with pytest.raises(CallError, match="in use by another run"), open_journal(folder, "a"):
            pass
        assert folder.exists()
