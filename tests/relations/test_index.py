import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import toikake
from toikake.core.models import shipped_model
from toikake.relations.search.store import STORE_FILE

RUST = "How do I remove rust from a bike chain?"
VISA = "Do Canadians need a visa for Brazil?"
ONE = ["--workers", 1]


def found(matches):
    return [match.id for match in matches if match.found]


def test_add_replace_search_and_remove(tmp_path):
    with toikake.Index(tmp_path / "index") as index:
        index.add(
            [{"id": "a", "body": f"{VISA} {RUST}", "replies": ["Oil it."]}, {"id": 7, "body": VISA}]
        )
        best, other = index.search("What is the best way to remove rust from a bicycle chain?")
        assert (best.id, best.segment, best.text, best.relation) == ("a", 1, RUST, "equivalent")
        assert (best.reply, best.found, other.found) == ("Oil it.", True, False)
        assert index.search("How do I remove rust?")[0].relation == "specific"
        assert index.search("What should I do?") == []
        assert index.post("a").replies[0].text == "Oil it."

        index.add([{"id": "a", "body": VISA}])
        assert (len(index), index.search(RUST).found) == (2, False)
        assert index.remove(["7", "nobody"]) == ["nobody"]
        assert [match.id for match in index.search(VISA)] == ["a"]
        with pytest.raises(toikake.RecordError, match="empty"):
            index.search(" ")


def test_a_removed_post_leaves_no_word_behind(tmp_path):
    with toikake.Index(tmp_path) as index:
        index.add([RUST, "Who is Quuxberg?", VISA])
        index.remove(2)
    assert b"quuxberg" not in (tmp_path / STORE_FILE).read_bytes().lower()


def test_a_post_is_searched_by_each_of_its_questions(command, write, tmp_path):
    toikake.Index(tmp_path / "index").add([RUST, VISA])
    _, [result], _ = command(
        "index", "search", tmp_path / "index", write([{"body": f"{VISA} {RUST}"}]), *ONE
    )
    assert {match["id"]: match["asked"] for match in result["matches"]} == {1: RUST, 2: VISA}
    assert result["found"]


def test_the_commands_keep_posts_that_have_no_id(command, write, tmp_path):
    folder = tmp_path / "index"
    for body in (RUST, VISA, VISA):
        status, _, err = command("index", "add", folder, write([{"body": body}]), *ONE)
    assert (status, err.split()[-1]) == (0, "2")
    assert "replaced by id: 1" in err
    assert command("index", "remove", folder, 1)[0] == 0
    assert command("index", "remove", folder, write([{"id": 1}]))[0] == 3
    questions = write([{"question": RUST}, {"question": VISA}, {"question": ""}])
    status, results, err = command("index", "search", folder, questions, *ONE)
    assert [(r["found"], r["matches"][0]["text"]) for r in results] == [(False, VISA), (True, VISA)]
    assert status == 3
    assert "`question` is empty" in err


@pytest.mark.parametrize("calls", [[["a.jsonl", "b.jsonl"]], [["a.jsonl"], ["b.jsonl"]]])
def test_two_sources_may_hold_one_id(command, write, tmp_path, monkeypatch, calls):
    monkeypatch.chdir(tmp_path)
    write([{"id": 1, "body": RUST}], "a.jsonl")
    write([{"id": 1, "body": VISA}], "b.jsonl")
    for files in calls:
        assert command("index", "add", "index", *files, *ONE)[0] == 0
    edited = write([{"id": 1, "body": "Why is the sea salty?"}], "a.jsonl")  # by another path
    assert "replaced by id: 1" in command("index", "add", "index", edited, *ONE)[2]
    with toikake.Index("index") as index:
        assert (len(index), index.search(VISA)[0].to_dict()["source"]) == (2, "b.jsonl")
        assert index.post(1, source="a.jsonl").body == "Why is the sea salty?"
        status, _, err = command("index", "remove", "index", 1)
        assert (status, len(index)) == (2, 2)
        assert "a.jsonl" in err
        assert command("index", "remove", "index", 1, "--source", "a.jsonl")[0] == 0
        assert index.post(1).body == VISA


def test_posts_read_in_python_keep_their_sources(write, tmp_path):
    files = [write([{"id": 1, "body": body}], f"{n}.jsonl") for n, body in enumerate([RUST, VISA])]
    with toikake.Index(tmp_path / "index") as index:
        for file in [*files, *files]:
            index.add(toikake.read(file))
        assert [post.body for post in index] == [RUST, VISA]


def test_a_users_own_keys_survive_a_search(command, write, tmp_path):
    toikake.Index(tmp_path / "index").add([RUST])
    given = write([{"question": RUST, "found": "on the forum"}])
    _, [result], _ = command("index", "search", tmp_path / "index", given, *ONE)
    assert (result["found"], result["original_found"]) == (True, "on the forum")


def test_another_embedder_is_refused_by_name(command, write, tmp_path):
    other = shutil.copytree(shipped_model("search"), tmp_path / "mine")
    manifest = json.loads((other / "manifest.json").read_text())
    manifest["backbone"]["layers"] = 3
    (other / "manifest.json").write_text(json.dumps(manifest))
    toikake.Index(tmp_path / "index").add([RUST])
    for action in ("search", "add"):
        given = write([{"question": RUST}])
        status, _, err = command("index", action, tmp_path / "index", given, "--model", other)
        assert status == 1
        assert f"model shipped, not {other}" in err


def test_what_is_no_index_is_refused(tmp_path):
    with pytest.raises(toikake.InputError, match="no index"):
        toikake.Index(tmp_path).search(RUST)
    with toikake.Index(tmp_path) as index:
        index.add([])
        assert index.search(RUST) == []
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(toikake.InputError, match="format 99"):
        len(toikake.Index(tmp_path))
    (tmp_path / STORE_FILE).write_text("not a database, though long enough to be taken for one")
    with pytest.raises(toikake.InputError, match=STORE_FILE):
        len(toikake.Index(tmp_path))


def test_threads_share_an_index_and_see_what_another_writer_adds(tmp_path):
    with toikake.Index(tmp_path) as index, ThreadPoolExecutor(6) as pool:
        index.add([{"id": "rust", "body": RUST}])
        assert list(map(found, pool.map(index.search, [RUST, VISA] * 6))) == [["rust"], []] * 6
        toikake.Index(tmp_path).add([{"id": "visa", "body": VISA}])
        assert list(map(found, pool.map(index.search, [VISA] * 6))) == [["visa"]] * 6
        assert found(pickle.loads(pickle.dumps(index)).search(VISA)) == ["visa"]


FULL_DISK = """
import resource, signal, sys
from toikake.cli.main import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="has no limit on a file's size")
def test_a_full_disk_is_one_line_and_loses_nothing(write, tmp_path):
    toikake.Index(tmp_path / "index").add([{"id": "rust", "body": RUST}])
    posts = write([{"id": "big", "body": VISA, "notes": "x" * 300_000}])
    arguments = ["index", "add", tmp_path / "index", posts, "--workers", "1"]
    done = subprocess.run([sys.executable, "-c", FULL_DISK, *arguments], capture_output=True)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, line.startswith("toikake: ")) == (1, True)
    assert found(toikake.Index(tmp_path / "index").search(RUST)) == ["rust"]
