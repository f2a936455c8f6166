from itertools import permutations
from pathlib import Path

import pytest

from toikake.core.errors import InputError
from toikake.core.post import as_post
from toikake.core.records import POSTS, ReadOptions
from toikake.corpora.formats import stackexchange, xml_elements
from toikake.corpora.reading import scan
from toikake.corpora.sources import Watch

ROWS = [
    '<row Id="1" PostTypeId="1" AcceptedAnswerId="10" Title="Is a &lt;b&gt; café?" '
    'Body="&lt;p&gt;Why&#xA;so?&lt;/p&gt;" Tags="&lt;tea&gt;&lt;c++&gt;" />',
    '<row Id="9" PostTypeId="2" ParentId="1" Body="&lt;p&gt;No.&lt;/p&gt;" />',
    '<row Id="10" PostTypeId="2" ParentId="1" Body="a > b" />',
]
POST = {
    "id": "1",
    "title": "Is a <b> café?",
    "body": "Why so?",
    "topic": "tea, c++",
    "tags": ["tea", "c++"],
    "replies": [
        {"id": "9", "text": "No.", "accepted": False},
        {"id": "10", "text": "a > b", "accepted": True},
    ],
}


def dump(*rows):
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', "<posts>", *rows, "</posts>"])


@pytest.mark.parametrize("rows", list(permutations(ROWS)), ids=range(6))
def test_replies_are_joined_in_any_order(read, rows):
    assert read("Posts.xml", dump(*rows)) == [POST]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + dump(*ROWS).replace("\n", "\r\n"),
        dump(*ROWS).encode("utf-16"),
        dump(*ROWS).replace("utf-8", "ISO-8859-1").encode("latin-1"),
        dump(*ROWS).replace("\n", ""),
        dump(*ROWS).replace('" ', '"\n  '),
        dump(*ROWS).replace(" />", "></row>"),
        dump(*ROWS).replace("&lt;tea&gt;&lt;c++&gt;", "|tea|c++|"),
        dump('<!-- <row Id="3" PostTypeId="1" /> -->', *ROWS, "<!-- end -->"),
        "\n".join(ROWS),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("block", [7, 1 << 16])
def test_every_spelling_of_a_dump(read, monkeypatch, content, block):
    monkeypatch.setattr(xml_elements, "BLOCK", block)
    assert read("site.xml", content) == [POST]


def test_control_characters_are_kept(read):
    [post] = read(
        "Posts.xml", dump('<row Id="1" PostTypeId="1" Title="a&#2;" Body="a&#x0E;b\x01" />')
    )
    assert (post["title"], post["body"]) == ("a\x02", "a\x0eb\x01")


def test_a_bad_row_spoils_only_itself(read):
    reject, post = read("Posts.xml", dump('<row Id="5" PostTypeId="1" Body="cut', *ROWS))
    assert reject.startswith("Posts.xml:3: not valid XML")
    assert post == POST


def test_what_is_left_of_a_row_is_not_passed_over(read):
    post, reject = read("Posts.xml", dump(*ROWS, 'd="5" PostTypeId="1" Title="Lost?" />'))
    assert (post, reject[:12]) == (POST, "Posts.xml:6:")
    with pytest.raises(InputError, match="never closes"):
        read("Posts.xml", dump(ROWS[0], "<!--", *ROWS[1:]))


def test_entities_are_not_expanded(read):
    Path("secret").write_text("secret")
    doctype = '<!DOCTYPE posts [<!ENTITY a "aaa"><!ENTITY b SYSTEM "secret">]>'
    rows = [f'<row Id="5" PostTypeId="1" Body="&{name};" />' for name in "ab"]
    *rejects, post = read("Posts.xml", dump(*rows, *ROWS).replace("<posts>", doctype + "<posts>"))
    assert ["entities are not expanded" in reject for reject in rejects] == [True, True]
    assert post == POST


@pytest.mark.parametrize("cut", [len("</posts>"), 20])
def test_a_truncated_dump_is_an_error(read, cut):
    with pytest.raises(InputError, match=r"Posts.xml:5: truncated"):
        read("Posts.xml", dump(*ROWS)[:-cut])


def test_what_is_left_out_is_counted(tmp_path):
    deleted = '<row Id="2" PostTypeId="1" DeletionDate="2020-01-01" Title="Gone?" />'
    orphan = '<row Id="3" PostTypeId="2" ParentId="2" Body="x" />'
    path, watch = tmp_path / "Posts.xml", Watch()
    path.write_text(dump(deleted, orphan, '<row Id="4" PostTypeId="5" />', *ROWS), "utf-8")
    assert [entry.fields() for entry in scan((path,), POSTS, ReadOptions(), watch)] == [POST]
    assert watch.left_out == {"deleted posts": 1, "replies without their post": 1}


def test_a_stopped_join_goes_on(tmp_path, monkeypatch):
    path, parsed = tmp_path / "Posts.xml", []
    path.write_text(dump(*ROWS), "utf-8")

    def parse(piece):
        parsed.append(piece)
        if len(parsed) == 3:
            raise KeyboardInterrupt
        return xml_elements.parse_attributes(piece)

    def posts():
        return [e.fields() for e in scan((path,), POSTS, ReadOptions(), Watch(scratch=tmp_path))]

    monkeypatch.setattr(stackexchange, "parse_attributes", parse)
    monkeypatch.setattr("toikake.corpora.reply_join.COMMIT_SECONDS", 0)
    monkeypatch.setattr("toikake.corpora.reply_join._BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        posts()
    assert posts() == posts() == [POST]
    assert len(parsed) == 4


def test_other_xml_is_refused(read):
    with pytest.raises(InputError, match=r"XML of <users>.*Posts\.xml"):
        read("Users.xml", '<users><row Id="1" /></users>')
    assert "no post in it" in read("Posts.xml", "<posts />")[0]


def test_fabricated_posts_are_left_out(read):
    planted = '<row Id="1000000001" PostTypeId="1" Title="Why?" />'
    reply = '<row Id="1000000010" PostTypeId="2" ParentId="1" Body="So." />'
    assert read("Posts.xml", dump(*ROWS, planted, reply)) == [POST]


def test_what_the_site_knows(read):
    Path("tea.stackexchange.com").mkdir()
    Path("tea.stackexchange.com/PostLinks.xml").write_text(
        '<postlinks><row PostId="1" RelatedPostId="7" LinkTypeId="3" />'
        '<row PostId="1" RelatedPostId="8" LinkTypeId="1" /></postlinks>'
    )
    rows = dump(
        '<row Id="1" PostTypeId="1" Score="-2" ViewCount="30" OwnerUserId="5" Title="Why?" '
        'CreationDate="2020-01-02T03:04:05.060" />',
        '<row Id="2" PostTypeId="2" ParentId="1" Score="4" OwnerUserId="5" />',
        '<row Id="3" PostTypeId="2" ParentId="1" Score="0" OwnerUserId="6" />',
        '<row Id="4" PostTypeId="2" ParentId="1" />',
    )
    post = as_post(*read("tea.stackexchange.com/Posts.xml", rows))
    assert (post.votes, post.views, post.created) == (-2, 30, "2020-01-02T03:04:05.060")
    assert (post.url, post.duplicate_of) == ("https://tea.stackexchange.com/q/1", ("7",))
    assert [(r.votes, r.by_asker) for r in post.replies] == [(4, True), (0, False), (None, None)]
    assert post.replies[0].url == "https://tea.stackexchange.com/a/2"


def test_yahoo(read):
    document = """<vespaadd><document type="wisdom"><uri>42</uri>
        <subject>Why do cats purr?</subject>
        <content>Mine does.&lt;br /&gt;&#xa;Is 1 &amp;lt; 2?</content>
        <bestanswer>Joy.</bestanswer>
        <nbestanswers><answer_item><![CDATA[<document> Fear.]]></answer_item>
        <answer_item>Joy.</answer_item></nbestanswers>
        <cat>Cats</cat><maincat>Pets</maincat><subcat>Cats</subcat></document></vespaadd>"""
    bare = "<vespaadd><document><uri>43</uri><subject>Eh?</subject></document></vespaadd>"
    bad = bare.replace("Eh?", "&x;")
    first, reject, last = read("Full.xml", f"<ystfeed>\n{document}\n{bad}\n{bare}</ystfeed>")
    assert first == {
        "id": "42",
        "title": "Why do cats purr?",
        "body": "Mine does.\nIs 1 < 2?",
        "topic": "Pets > Cats",
        "replies": [{"text": "Joy.", "accepted": True}, {"text": "Fear.", "accepted": False}],
    }
    assert reject.startswith("Full.xml:9: ")
    assert last == {"id": "43", "title": "Eh?", "body": "", "topic": None, "replies": []}
