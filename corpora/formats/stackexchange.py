"""Stack Exchange's Posts.xml: questions and answers as rows, in any order."""

import re
from collections.abc import Iterator

from toikake.core.errors import RecordError
from toikake.core.records import Fields, Position, Raw
from toikake.corpora.formats.xml_elements import cut_rows, parse_attributes
from toikake.corpora.html_text import html_to_text
from toikake.corpora.reply_join import JOINING, ReplyJoin, Thread, open_join, parse_thread
from toikake.corpora.sources import InputFile

_QUESTION, _ANSWER = "1", "2"  # other types of row are tag wikis and the like
_KEPT = ("Title", "Body", "Tags", "AcceptedAnswerId", "CreationDate")
_TAG = re.compile(r"[^<>|]+")  # in <a><b> or |a|b|


def read_stackexchange(source: InputFile) -> Iterator[Raw]:
    with open_join(source.name, source.watch) as join:
        if not join.is_filled:
            source.activity = JOINING
            for number, (line, piece) in enumerate(cut_rows(source, "posts"), 1):
                if number > join.last_number:
                    position = Position(source.name, line)
                    try:
                        _add_row(join, number, position, parse_attributes(piece))
                    except RecordError as error:
                        join.add_reject(number, position, str(error))
        for position, thread in join:
            yield Raw(position.line, _parse, thread, sum(map(len, thread)))


def _add_row(join: ReplyJoin, number: int, position: Position, row: dict[str, str]) -> None:
    row_type = row.get("PostTypeId")
    if row_type is None:
        raise RecordError("a row with no PostTypeId; give the site's Posts.xml")
    if row_type in (_QUESTION, _ANSWER) and row.get("DeletionDate"):
        join.leave_out(number, "deleted posts")
    elif row_type == _QUESTION:
        join.add_post(number, position, {"id": row.get("Id"), **{k: row.get(k, "") for k in _KEPT}})
    elif row_type == _ANSWER:
        reply = {"id": row.get("Id", ""), "Body": row.get("Body", "")}
        join.add_reply(number, row.get("ParentId"), reply)


def _parse(thread: Thread) -> Fields:
    question, answers = parse_thread(thread)
    tags = _TAG.findall(question["Tags"])
    return {
        "id": question["id"],
        "title": question["Title"],
        "body": html_to_text(question["Body"]),
        "topic": ", ".join(tags) or None,
        "tags": tags,
        "created": question["CreationDate"] or None,
        "replies": [
            {
                "id": answer["id"],
                "text": html_to_text(answer["Body"]),
                "accepted": answer["id"] == question["AcceptedAnswerId"] != "",
            }
            for answer in sorted(answers, key=lambda answer: (len(answer["id"]), answer["id"]))
        ],
    }
