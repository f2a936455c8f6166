import bz2
import gzip
import io
import lzma
from pathlib import Path

import py7zr
import pytest

from toikake.api.reading import read as read_posts
from toikake.core.errors import CallError, InputError
from toikake.core.records import IDS, QUESTIONS
from toikake.corpora.finding import find_files
from toikake.corpora.sources import zstd

LINES = b"".join(b'{"id": %d, "body": "Why %d?"}\n' % (n, n**9) for n in range(3_000))
SITE = b'<posts><row Id="1" PostTypeId="1" Title="Why?" /></posts>'


def seven_zip(members):
    file = io.BytesIO()
    with py7zr.SevenZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(content, name)
    return file.getvalue()


def long_window(content):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    return compressor.compress(content) + compressor.flush()


PACKERS = {
    "p.jsonl.gz": gzip.compress,
    "p.jsonl.bz2": bz2.compress,
    "p.jsonl.xz": lzma.compress,
    "p.jsonl.zst": zstd.compress,
    "RS_2024-01.zst": long_window,
    "misnamed.jsonl": gzip.compress,
    "p.7z": lambda content: seven_zip({"p.jsonl": content}),
}


@pytest.mark.parametrize("name", PACKERS)
def test_archives_whole_truncated_and_damaged(read, name):
    packed = PACKERS[name](LINES)
    assert read(name, packed) == read("plain.jsonl", LINES)
    damaged = [] if name.endswith(".zst") else [packed[:99] + bytes(99) + packed[198:]]
    for content in (packed[:-3], packed[: len(packed) // 2], *damaged):
        with pytest.raises(InputError, match=f"{name}: truncated or damaged"):
            read(name, content)


def test_an_empty_archive_is_an_error_and_an_empty_file_is_not(read):
    assert read("p.jsonl", "") == read("p.csv", "") == read("p.txt", "") == []
    with pytest.raises(InputError, match="truncated"):
        read("p.jsonl.gz", "")


def test_a_site_as_downloaded(read):
    others = {"Badges.xml": b"<badges />", "Users.xml": b"<users />"}
    assert read("tea.7z", seven_zip({**others, "Posts.xml": SITE}))[0]["title"] == "Why?"
    with pytest.raises(InputError, match=r"no one Posts\.xml"):
        read("tea.7z", seven_zip(others))


def test_a_site_with_an_archive_for_each_table(read):
    links = b'<postlinks><row PostId="1" RelatedPostId="7" LinkTypeId="3" /></postlinks>'
    tables = {"Badges": b"<badges />", "PostLinks": links, "Posts": SITE}
    for name, content in tables.items():
        Path(f"stackoverflow.com-{name}.7z").write_bytes(seven_zip({f"{name}.xml": content}))
    [post] = read(".")
    assert (post["url"], post["duplicate_of"]) == ("https://stackoverflow.com/q/1", ["7"])
    assert read("*.7z") == [post]
    whole = seven_zip({f"{name}.xml": content for name, content in tables.items()})
    assert read("stackoverflow.com.7z", whole) == [post]


@pytest.mark.parametrize(
    ("name", "content"), [("p.csv", "id,body\n"), ("p.json", '{"items": []}'), ("p.json", "[]")]
)
def test_input_without_a_post_is_no_success(read, name, content):
    [reject] = read(name, content)
    assert reject.startswith(f"{name}:1: no post in it")


def test_folders_and_globs(read):
    for name in (
        "d/b.txt",
        "d/a/x.txt",
        "d/.hid.txt",
        "d/README.txt",
        "d/o.unfinished/r.txt",
        "d/c.png",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    assert read("d") == [{"id": 1, "body": "d/a/x.txt"}, {"id": 2, "body": "d/b.txt"}]
    assert find_files(["d"]).passed_over == (Path("d/README.txt"), Path("d/c.png"))
    assert find_files(["d/**/[bxr].txt", "d/b.txt"]).files == (Path("d/a/x.txt"), Path("d/b.txt"))
    with pytest.raises(CallError, match="no such file"):
        read("d/*.csv")


def test_a_site_folder_gives_its_posts_alone(read):
    Path("Posts.xml").write_bytes(SITE)
    Path("Users.xml").write_text("<users />")
    assert [post["title"] for post in read(".")] == ["Why?"]


def test_plain_text(read):
    text = "Why?\r\n\r\nHow, then?\r\n"
    assert read("p.txt", text) == [{"id": 1, "body": "Why?\n\nHow, then?"}]
    assert [post["body"] for post in read("p.txt", format="lines")] == ["Why?", "How, then?"]
    assert read("p.txt", kind=QUESTIONS) == [{"question": "Why?"}, {"question": "How, then?"}]
    assert read("ids", "7\n8", IDS) == [{"id": "7"}, {"id": "8"}]
    assert "--format lines" in read("p.txt", text * 20_000)[0]
    assert read("q.label", "NUM:dist How far ?", QUESTIONS) == [
        {"question": "How far ?", "label": "NUM:dist"}
    ]


@pytest.mark.parametrize(
    "text", ["[Help] Why?", "{x} is what?", "<b> means what?", "Question\nWhy?"]
)
def test_text_that_starts_like_a_format_is_text(read, text):
    assert read("post", text) == [{"id": 1, "body": text}]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.png", b"\x89PNG\r\n", "unknown format"),
        ("p", bytes(range(8)) * 99, "unknown format"),
        ("p.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"),
        ("p.tar", b"p".ljust(257, b"\0") + b"ustar\x0000", "unpack it"),
    ],
)
def test_other_files_are_refused(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_reading_from_python(tmp_path):
    path, rejects = tmp_path / "p.csv", []
    path.write_text("1,Why?\n2\n")
    posts = read_posts(path, columns={"id": 1, "body": 2}, on_reject=rejects.append)
    assert list(posts) == [{"id": "1", "body": "Why?"}]
    assert [reject.position.line for reject in rejects] == [2]
    with pytest.raises(InputError, match=r"p\.csv:2"):
        list(read_posts(path, columns={"id": 1, "body": 2}))
