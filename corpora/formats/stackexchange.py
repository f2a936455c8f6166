"""Stack Exchange's Posts.xml: questions and answers as rows, in any order."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from toikake.core.errors import RecordError
from toikake.core.records import Fields, Position, Raw
from toikake.corpora.details import known, same_person
from toikake.corpora.formats.xml_elements import cut_elements, parse_attributes, with_stray_text
from toikake.corpora.html_text import html_to_text
from toikake.corpora.reply_join import (
    JOINING,
    Row,
    Thread,
    left_out_row,
    open_join,
    parse_thread,
    post_row,
    reject_row,
    reply_row,
)
from toikake.corpora.sevenzip import NoMemberError
from toikake.corpora.sources import InputFile, Watch, open_source

_QUESTION, _ANSWER = "1", "2"  # other types of row are tag wikis and the like
_DUPLICATE = "3"  # the other type of link is a plain mention
_FABRICATED = ("1000000001", "1000000010")  # planted in every site's dump; no one asked them
_OF_ANSWERS = ("Body", "Score", "CreationDate", "OwnerUserId")
_OF_QUESTIONS = (*_OF_ANSWERS, "Title", "Tags", "AcceptedAnswerId", "ViewCount")
_TAG = re.compile(r"[^<>|]+")  # in <a><b> or |a|b|
_SITE = re.compile(
    r"(?:[a-z0-9]+\.)*(?:mathoverflow\.net"
    r"|(?:stackexchange|stackoverflow|superuser|serverfault|askubuntu|stackapps)\.com)"
)


def read_stackexchange(source: InputFile) -> Iterator[Raw]:
    path = Path(source.name)
    # The rows do not name their site, but the downloaded file or its folder does.
    site = _SITE.match(path.name) or _SITE.match(path.resolve().parent.name)
    parse = partial(_parse, site[0] if site else None)
    with open_join(source.name, source.watch) as join:
        if not join.is_filled:
            source.activity = JOINING
            join.fill(partial(_rows, source.name), cut_elements(source, "row", "posts"))
            for duplicate, original in _duplicate_links(path, source.watch):
                join.add_link(duplicate, original)
        for position, thread in join:
            yield Raw(position.line, parse, thread, sum(map(len, thread)))


def _rows(file: str, cut: tuple[int, str]) -> Iterator[Row]:
    for line, piece in with_stray_text(cut):
        position = Position(file, line)
        try:
            if row := _as_row(position, parse_attributes(piece)):
                yield row
        except RecordError as error:
            yield reject_row(position, str(error))


def _as_row(position: Position, row: dict[str, str]) -> Row | None:
    row_type = row.get("PostTypeId")
    if row_type is None:
        raise RecordError("a row with no PostTypeId; give the site's Posts.xml")
    if row.get("Id") in _FABRICATED:
        return left_out_row("posts that Stack Exchange fabricated")
    if row_type in (_QUESTION, _ANSWER) and row.get("DeletionDate"):
        return left_out_row("deleted posts")
    if row_type == _QUESTION:
        question = {"id": row.get("Id"), **{key: row.get(key, "") for key in _OF_QUESTIONS}}
        return post_row(position, question)
    if row_type == _ANSWER:
        answer = {"id": row.get("Id", ""), **{key: row.get(key, "") for key in _OF_ANSWERS}}
        return reply_row(row.get("ParentId"), answer)
    return None


def _duplicate_links(posts: Path, watch: Watch) -> Iterator[tuple[str, str]]:
    """From the PostLinks table beside the posts, or in the same archive."""
    links = posts.parent / re.sub(r"Posts(?=\.)", "PostLinks", posts.name)
    if not links.is_file() or (links == posts and posts.suffix != ".7z"):
        return
    with suppress(NoMemberError), open_source(links, None, Watch(), "PostLinks.xml") as source:
        rows = map(with_stray_text, cut_elements(source, "row", "postlinks"))
        for _, piece in chain.from_iterable(rows):
            try:
                row = parse_attributes(piece) if "LinkTypeId" in piece else {}
            except RecordError:
                watch.left_out["damaged links"] += 1
                continue
            if row.get("LinkTypeId") == _DUPLICATE and {"PostId", "RelatedPostId"} <= row.keys():
                yield row["PostId"], row["RelatedPostId"]


def _parse(site: str | None, thread: Thread) -> Fields:
    question, answers = parse_thread(thread)
    tags = _TAG.findall(question["Tags"])
    return {
        "id": question["id"],
        "title": question["Title"],
        "body": html_to_text(question["Body"]),
        "topic": ", ".join(tags) or None,
        "tags": tags,
        **_details(question, site and f"https://{site}/q/"),
        **known(views=question["ViewCount"]),
        **({"duplicate_of": question["links"]} if "links" in question else {}),
        "replies": [
            {
                "id": answer["id"],
                "text": html_to_text(answer["Body"], links=True),
                "accepted": answer["id"] == question["AcceptedAnswerId"] != "",
                **_details(answer, site and f"https://{site}/a/"),
                **known(by_asker=same_person(answer["OwnerUserId"], question["OwnerUserId"])),
            }
            for answer in sorted(answers, key=lambda answer: (len(answer["id"]), answer["id"]))
        ],
    }


def _details(row: Fields, address: str | None) -> Fields:
    url = address and f"{address}{row['id']}"
    return known(votes=row["Score"], created=row["CreationDate"], url=url)
