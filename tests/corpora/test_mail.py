import base64
import gzip
from pathlib import Path

import pytest

from toikake.core.post import as_post


def mail(number, text, follows=(), sender="ann", headers=""):
    references = " ".join(f"<{one}@x>" for one in follows)
    head = (
        f"From: {sender} <{sender}@example.com>\nSubject: Kettle {number}\n"
        f"Message-ID: <{number}@x>\n"
        f"Date: {number} Jan 2024 09:00:00 +0900\nReferences: {references}\n{headers}\n"
    )
    return head.encode() + (text if isinstance(text, bytes) else text.encode()) + b"\n"


MAILS = [
    mail(3, "Thanks.", follows=[2]),
    mail(1, "How do I descale it?\nFrom what I read, it is hard."),
    mail(4, "Is it insured?", sender="cy"),
    mail(2, "Use vinegar.", follows=[1], sender="bo"),
]
POSTS = [
    {
        "id": "1@x",
        "title": "Kettle 1",
        "body": "How do I descale it?\nFrom what I read, it is hard.",
        "created": "2024-01-01T09:00:00+09:00",
        "replies": [
            {
                "id": f"{n}@x",
                "text": text,
                "created": f"2024-01-0{n}T09:00:00+09:00",
                "by_asker": own,
            }
            for n, text, own in [(2, "Use vinegar.", False), (3, "Thanks.", True)]
        ],
    },
    {
        "id": "4@x",
        "title": "Kettle 4",
        "body": "Is it insured?",
        "created": "2024-01-04T09:00:00+09:00",
        "replies": [],
    },
]
MBOX = b"".join(b"From - Mon Jan  1 00:00:00 2024\n" + one + b"\n" for one in [*MAILS, MAILS[0]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.mbox", MBOX),
        ("m.mbox", MBOX.replace(b"From what", b">From what")),
        ("Inbox", MBOX.replace(b"\n", b"\r\n")),
        ("m.mbox.gz", gzip.compress(MBOX)),
    ],
    ids=range(4),
)
def test_an_mbox_is_its_threads(read, name, content):
    assert read(name, content) == POSTS


def test_a_folder_of_eml_files(read):
    for number, content in enumerate(MAILS):
        Path(f"{number}.eml").write_bytes(content)
    assert read(".") == POSTS


def test_a_maildir_with_its_sent_folder(read):
    for folder in ("cur", "new", "tmp", ".Sent/cur", ".Sent/new"):
        Path("box", folder).mkdir(parents=True)
    names = ["cur/1.host:2,S", "cur/2.host:2,RS", "new/3.host", ".Sent/cur/4.host:2,S", "tmp/5"]
    for name, content in zip(names, [*MAILS, mail(5, "Half wr")], strict=True):
        Path("box", name).write_bytes(content)
    assert read("box") == POSTS
    assert {as_post(post).source.name for post in read("box")} == {"box"}


ALTERNATIVES = """--b
Content-Type: text/html

<p>Why&nbsp;so?</p><blockquote>Earlier</blockquote>
--b
Content-Type: text/plain
Content-Disposition: attachment

a log
--b--"""


@pytest.mark.parametrize(
    ("kind", "content", "text"),
    [
        ("text/plain; charset=ISO-2022-JP", "なぜ".encode("iso2022_jp"), "なぜ"),
        ("text/plain; charset=ISO-2022-JP", b"\x1b$B-!-j|b\x1b(I1\x1b(B", "①㈱髙ｱ"),
        ("text/plain", "なぜ".encode("iso2022_jp"), "なぜ"),
        ("text/plain; charset=Shift_JIS", "①は？".encode("cp932"), "①は？"),
        ("text/plain; charset=iso-8859-1", b"It\x92s?", "It’s?"),
        ("text/plain; format=flowed", "> a \n> b\nWhy \nso?\n-- \nAnn", "> a b\nWhy so?\n-- \nAnn"),
        ("text/plain; format=flowed; delsp=yes", "な \nぜ", "なぜ"),
        ("multipart/mixed; boundary=b", ALTERNATIVES, "Why\xa0so?\n\n> Earlier"),
    ],
)
def test_text(read, kind, content, text):
    assert read("m.eml", mail(1, content, headers=f"Content-Type: {kind}\n"))[0]["body"] == text


def test_subjects(read):
    words = [base64.b64encode(word.encode("iso2022_jp")).decode() for word in ("転出", "届")]
    encoded = "\n ".join(f"=?ISO-2022-JP?B?{word}?=" for word in words)
    for subject in (f"[a] {encoded}", "[a] 転出届"):
        assert read("m.eml", f"Subject: {subject}\n\nx")[0]["title"] == "[a] 転出届"


def test_a_bad_mail_spoils_only_itself(read):
    reject, *posts = read("m.mbox", b"From a 0:00:00 2024\n" + mail(9, b"caf\xe9") + MBOX)
    assert reject.startswith("m.mbox:1: its text is not valid utf-8")
    assert posts == POSTS
