import csv
import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from toikake.core.errors import CallError, InputError
from toikake.core.records import PAIRS, QUESTIONS

ROWS = [
    ["ID", "タイトル", "本文"],
    ["1", "ケトル", "白い塊が付きました～。\nどうすれば取れますか？"],
    ["2", "", ' "E4"－とは, 何;ですか'],
]
POSTS = [dict(zip(["id", "title", "body"], row, strict=True)) for row in ROWS[1:]]


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAVED = {
    "clean.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "excel.csv": table().encode("cp932"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "tabs.csv": table(delimiter="\t").encode("utf-16"),
    "tabs.tsv": table(delimiter="\t"),
    "semicolons.csv": "sep=;\r\n" + table(delimiter=";"),
    "gaps.csv": table([[], ROWS[0], ["", "", ""], ROWS[1], [], ROWS[2], ["", " "]]),
    "title.csv": table([["質問", "", ""], ["2024年", "総務課", ""], [], *ROWS]),
    "margin.csv": table([["", *row, ""] for row in ROWS]),
    "crlf.csv": table(lineterminator="\n").replace("\n", "\r\n"),
    "joined.csv": table([*ROWS[:2], ROWS[0], ROWS[2]]),
    "spaced.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "english.csv": table([[" Id", "Title ", "Question"], *ROWS[1:]]),
    "no-suffix": table(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_saved_gives_the_clean_result(read, name):
    assert read(name, SAVED[name]) == POSTS


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_the_sample_that_decides_the_encoding_cuts_no_character(read, encoding):
    body = "上の棚にある本は何ですか😀"[: None if encoding != "cp932" else -1] * 500
    posts = read("p.csv", table([["本文"], *[[body]] * 100]).encode(encoding))
    assert [post["body"] for post in posts] == [body] * 100


@pytest.mark.parametrize(
    "text", ["café?", "What’s £5?", "(´・ω・`)？", "½ é", "ｗｗｗ", "\x1b[31mé\0?"]
)
def test_short_utf8_is_never_taken_for_something_else(read, text):
    assert read("p.txt", text) == [{"id": 1, "body": text}]


def test_encoding_overrides(read):
    content = "body\nГде?\n".encode("cp1251")
    assert read("p.csv", content, encoding="cp1251")[0]["body"] == "Где?"
    assert "--encoding" in read("p.csv", content, encoding="utf-8")[0]
    with pytest.raises(CallError, match="no encoding is named"):
        read("p.csv", encoding="base64")


def test_bad_rows_spoil_only_themselves(read):
    items = read("p.csv", 'id,body\n1,"never closed\n2,fine\n3,a,b\n4\n5,"two\nlines"\n,"cut')
    assert [item[:8] if isinstance(item, str) else item["body"] for item in items] == [
        *("p.csv:2:", "fine", "p.csv:4:", "p.csv:5:", "two\nlines", "p.csv:8:")
    ]


def test_quotes_that_never_close_do_not_take_quadratic_time(read):
    with pytest.raises(InputError, match="never close"):
        read("p.csv", "id,body\n" + "1,x\n" * 20 + 'a","\n' * 20_000)


def test_a_tsv_need_not_quote(read):
    posts = read("p.tsv", 'id\tbody\n1\t"Hi" means?\n2\t"Open\n3\tA "b"\n')
    assert [post["body"] for post in posts] == ['"Hi" means?', '"Open', 'A "b"']


def test_stray_quotes_in_a_tsv_swallow_no_rows(read):
    posts = read("p.dat", '1\t"Open\n2\tWhy?\n3\tIs it 5"\n', columns={"id": "1", "body": "2"})
    assert [post["body"] for post in posts] == ['"Open', "Why?", 'Is it 5"']


def test_headings(read):
    content = (
        "Question,Details,Category,Best Answer,Answer 2,Answers,Votes\nWhy?,More,Tea,So.,No.,2,5\n"
    )
    replies = [{"text": "So.", "accepted": True}, {"text": "No."}]
    post = {"id": 1, "title": "Why?", "body": "More", "topic": "Tea", "replies": replies}
    assert read("p.csv", content) == [{**post, "Votes": "5", "votes": 5}]
    assert read("q.csv", "質問\nなぜ\n", QUESTIONS) == [{"question": "なぜ"}]
    assert read("q.csv", "Reference;Input\na;b\n", PAIRS) == [{"reference": "a", "input": "b"}]


def test_unknown_headings_name_the_fix(read):
    with pytest.raises(CallError, match=r"p.csv:1: no `title` or `body` .*\(x, y\).*--columns"):
        read("p.csv", "x,y\n1,Why?\n")
    assert read("p.csv", columns={"body": "Y", "id": "x"}) == [{"id": "1", "body": "Why?"}]
    with pytest.raises(CallError, match="no column `z`"):
        read("p.csv", columns={"body": "y", "title": "z"})
    with pytest.raises(CallError, match="FIELD is one of"):
        read("p.csv", columns={"y": "body"})


@pytest.mark.parametrize("rows", [ROWS, ROWS[1:]], ids=["headings", "none"])
def test_columns_by_number(read, rows):
    columns = {"id": "1", "title": "2", "body": "3"}
    assert read("p.tsv", table(rows, delimiter="\t"), columns=columns) == POSTS


def test_one_telling_word_in_the_data_is_no_heading(read):
    content = "1\t質問\tなぜ\n2\t質問\tどこ\n"
    assert [post["body"] for post in read("p.tsv", content, columns={"body": "3"})] == [
        "なぜ",
        "どこ",
    ]


def test_replies_in_a_second_file(read):
    Path("a.tsv").write_text(
        "71\t2\tさあ\t0\n72\t1\t酢\t1\n73\t9\t迷子\t0\n74\n75\t1\t重曹\t0\n", "cp932"
    )
    columns = {"id": "1", "post": "2", "text": "3", "accepted": "4"}
    first, second, reject = read("q.csv", table(), replies=Path("a.tsv"), reply_columns=columns)
    assert first["replies"] == [
        {"id": "72", "text": "酢", "accepted": True},
        {"id": "75", "text": "重曹", "accepted": False},
    ]
    assert second == {**POSTS[1], "replies": [{"id": "71", "text": "さあ", "accepted": False}]}
    assert reject.startswith("a.tsv:4: ")
    Path("b.jsonl").write_text('{"question_id": 2, "answer": "So."}')
    assert read("q.csv", replies=Path("b.jsonl"))[1]["replies"][0]["text"] == "So."


def test_openliveq(read):
    row = 'OLQ-0001\t1\t77\t"題...\t抜粋\t済\t2016\t1\t9\t家事 > 掃除\t本文？\t&gt;酢&copy=です\n'
    post, reject = read("questions.tsv", row + "OLQ-0001\t2\t78\t題\n")
    assert [post[key] for key in ("id", "title", "body", "topic")] == [
        "77",
        '"題...',
        "本文？",
        "家事 > 掃除",
    ]
    assert post["replies"] == [{"text": ">酢&copy=です", "accepted": True}]
    assert reject.startswith("questions.tsv:2: 4 of OpenLiveQ's 12")


def test_workbook(read):
    first = [1, "ケトル", ROWS[1][2].replace("\n", "_x000D_\n")]
    sheets = (
        [["メモ"], ["総務課"]],
        [["一覧"], [], ROWS[0], first],
        [ROWS[0], [2.0, None, ROWS[2][2]]],
    )
    assert read("p.xlsx", workbook(*sheets)) == POSTS
    assert read("p.xlsx", workbook([ROWS[0], [*ROWS[1], "済"]])) == [{**POSTS[0], "4": "済"}]
    with pytest.raises(CallError, match="--columns"):
        read("p.xlsx", workbook(sheets[0]))
    with pytest.raises(InputError, match="truncated"):
        read("p.xlsx", workbook(*sheets)[:-50])


def test_parquet(read):
    row = {
        "Question": "Why?",
        "answers": ["So."],
        "at": datetime.date(2020, 1, 2),
        "x": float("nan"),
    }
    parquet.write_table(pyarrow.Table.from_pylist([row]), "p.parquet")
    [post] = read("p.parquet")
    assert [post[key] for key in ("body", "replies", "at", "x")] == [
        "Why?",
        ["So."],
        "2020-01-02",
        None,
    ]
    with pytest.raises(InputError, match="truncated"):
        read("p.parquet", Path("p.parquet").read_bytes()[:-9])


@pytest.mark.parametrize("first", ["ticket", ""])
@pytest.mark.parametrize("key", ["3", "C"])
def test_a_row_of_data_is_not_taken_for_the_headings(read, first, key):
    rows = f"A,Bug,Login,It fails.\nB,Bug,Export,It hangs.\n{key},Question,Category,Rename one?\n"
    posts = read("p.csv", f"{first},kind,area,body\n{rows}")
    assert [post["body"] for post in posts] == ["It fails.", "It hangs.", "Rename one?"]
    with pytest.raises(CallError, match="--columns"):
        read("p.csv", f"{first},kind,area,words\n{rows}")
    assert len(read("p.csv", rows, columns={"body": "4"})) == 3


def test_a_title_that_names_a_field_is_still_a_title(read):
    assert read("p.csv", "Subject:,Our FAQ\n\nid,body\n1,Why?\n") == [{"id": "1", "body": "Why?"}]


ENGLISH = ["What’s the fee for a café’s terrace?", "Is “takeaway” taxed?", "It’s £5 – isn’t it?"]
JAPANESE = ["住民票はどこで取れますか？", "土曜日も開いていますか？", "手数料はいくらですか？"]


@pytest.mark.parametrize("text", [*ENGLISH, "I don’t know why it won’t start."])
def test_cp1252_is_not_taken_for_japanese(read, text):
    assert read("p.csv", table([["body"], [text]]).encode("cp1252"))[0]["body"] == text


@pytest.mark.parametrize("damage", [b"caf\xe9?", "何".encode()[:-1]])
def test_a_damaged_character_garbles_no_other_row(read, damage):
    def damaged(texts):
        return "\n".join(["body", *texts, ""]).encode() + damage + b"\n"

    *posts, reject = read("p.csv", damaged(JAPANESE))
    assert ([post["body"] for post in posts], reject[:8]) == (JAPANESE, "p.csv:5:")
    with pytest.raises(InputError, match=r"p\.csv:5: .*--encoding utf-8"):
        read("p.csv", damaged(ENGLISH[:1] * 3))
    assert read("p.csv", encoding="utf-8")[-1].startswith("p.csv:5:")


def test_damaged_cp932_names_the_option_that_finds_the_line(read):
    content = "\n".join(["本文", *JAPANESE]).encode("cp932")[:-1] + b"\n"
    with pytest.raises(InputError, match="--encoding"):
        read("p.csv", content)
    assert read("p.csv", encoding="cp932")[-1].startswith("p.csv:4:")


def test_utf8_after_a_long_stretch_of_ascii(read):
    assert read("p.csv", "body\n" + f"{'x' * 9999}\n" * 110 + "café\n")[-1]["body"] == "café"


def test_jira(read):
    headings = ["Summary", "Issue key", "Reporter Id", "Description", "Comment", "Comment"]
    comments = ["12/Mar/24 1:05 PM;u2;Reboot; then retry.", "13/Mar/24 9:00 AM;u1;Thanks."]
    [post] = read("p.csv", table([headings, ["No start", "OPS-1", "u1", "Why?", *comments]]))
    assert (post["id"], post["title"], post["body"]) == ("OPS-1", "No start", "Why?")
    assert post["replies"] == [
        {"text": "Reboot; then retry.", "created": "2024-03-12T13:05:00", "by_asker": False},
        {"text": "Thanks.", "created": "2024-03-13T09:00:00", "by_asker": True},
    ]


@pytest.mark.parametrize(
    ("headings", "replies"),
    [
        ("Comment,Comment", ["a", "b"]),
        ("Answer,Answer", ["a", "b"]),
        ("Replies,回答", ["a", "b"]),
        ("Answer,Comment", ["a"]),
        ("Comment,Staff", []),
    ],
)
def test_every_column_of_replies(read, headings, replies):
    [post] = read("p.csv", f"body,{headings}\nWhy?,a,b\n")
    assert [reply["text"] for reply in post.get("replies", ())] == replies


def test_an_id_stays_a_whole_number(read):
    parquet.write_table(pyarrow.table({"id": [101.0], "body": ["Why?"]}), "p.parquet")
    assert repr(read("p.parquet")[0]["id"]) == "101"
    assert repr(read("p.jsonl", '{"id": 101.0, "body": "Why?"}')[0]["id"]) == "101"
    assert [post["id"] for post in read("p.csv", "id,body\n101.0,a\n,b\n")] == ["101", 2]
    assert [post["id"] for post in read("p.csv", "id,body\n1.0,a\n1.1,b\n")] == ["1.0", "1.1"]


@pytest.mark.parametrize(
    ("typed", "post"), [("12.0", 0), ("１２", 0), ("1.20E+01", 0), ("12e0", 1)]
)
def test_a_reply_finds_its_post_however_the_id_is_spelt(read, typed, post):
    Path("a.csv").write_text(f"post,text\n{typed},So.\n", "utf-8")
    posts = read("q.csv", "id,body\n12,Why?\n12e0,How?\n", replies=Path("a.csv"))
    assert [len(one["replies"]) for one in posts] == [post == 0, post == 1]


def rewritten(book, *pairs):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for before, after in pairs:
                text = text.replace(before, after)
            new.writestr(name, text)
    return file.getvalue()


def test_strict_open_xml(read):
    pairs = [
        (f"schemas.openxmlformats.org/{part}/2006", f"purl.oclc.org/ooxml/{part}")
        for part in ("spreadsheetml", "officeDocument", "drawingml")
    ]
    strict = rewritten(workbook(ROWS), *pairs, ("<workbook ", '<workbook conformance="strict" '))
    assert read("p.xlsx", strict) == POSTS


def test_a_formula_without_its_value(read):
    book = workbook([["title", "body", "n"], ["a", "=A2", 1], ["b", "c", "=1+1"], ["d", '=""', 1]])
    reject, post, empty = read("p.xlsx", rewritten(book, ('<c r="B4">', '<c r="B4" t="str">')))
    assert ":2: `body` is a formula with no saved value" in reject
    assert (post["n"], empty["body"]) == ("=1+1", "")


def test_rows_of_units_and_totals_are_no_posts(read):
    posts = read("p.csv", "id,body,wait,by\n,,days\n1,Why?,2\n2,,3\nTotal,,5\n")
    assert [post["id"] for post in posts] == ["1", "2"]


@pytest.mark.parametrize(
    ("cell", "created"),
    [
        *(
            (cell, "2024-01-22")
            for cell in ("22/01/2024", "1/22/2024", "22.01.2024", "Jan 22, 2024", "2024年1月22日")
        ),
        ("45313", "2024-01-22"),
        ("1706745600000", "2024-02-01T00:00:00+00:00"),
        ("22-Jan-24 12:05 AM", "2024-01-22T00:05:00"),
        ("2024-01-22 03:04:05+09:00", "2024-01-22T03:04:05+09:00"),
        *((cell, None) for cell in ("01/02/2024", "24/01/22", "31/02/2024", "20240122", "soon")),
    ],
)
def test_a_date_is_never_guessed(read, cell, created):
    [post] = read("p.tsv", f"body\t投稿日\nWhy?\t{cell}\n")
    assert (post.get("created"), post["投稿日"]) == (created, cell)


@pytest.mark.parametrize("cell", ["1200", "1,200", "1.200", "1 200", "1.2E+03", "１２００"])
def test_counts(read, cell):
    assert read("p.tsv", f"body\tView Count\nWhy?\t{cell}\n")[0]["views"] == 1200


def test_a_column_map_overwrites_no_column(read):
    post = {"id": "A", "body": "Why?", "original_id": "1"}
    assert read("p.csv", "id,key,body\n1,A,Why?\n", columns={"id": "key"}) == [post]
    content = '{"id": "1", "key": "A", "body": "Why?"}'
    assert read("p.jsonl", content, columns={"id": "key"}) == [{**post, "key": "A"}]
