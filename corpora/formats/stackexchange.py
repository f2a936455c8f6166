"""Stack Exchange's Posts.xml: questions and answers as rows, in any order."""

import re
from collections.abc import Iterator

from toikake.core.errors import RecordError
from toikake.core.records import Fields, Position, Raw
from toikake.corpora.formats.xml_elements import cut_rows, parse_attributes
from toikake.corpora.html_text import html_to_text
from toikake.corpora.reply_join import JOINING, Thread, Threads, open_threads, parse_thread
from toikake.corpora.sources import Source

_QUESTION, _ANSWER = "1", "2"  # other types of row are tag wikis and the like
_KEPT = ("Title", "Body", "Tags", "AcceptedAnswerId", "CreationDate")
_TAG = re.compile(r"[^<>|]+")  # in <a><b> or |a|b|


def read_stackexchange(source: Source) -> Iterator[Raw]:
    with open_threads(source.name, source.watch) as threads:
        if not threads.is_filled:
            source.activity = JOINING
            for number, (line, piece) in enumerate(cut_rows(source, "posts"), 1):
                if number > threads.last_number:
                    position = Position(source.name, line)
                    try:
                        _add_row(threads, number, position, parse_attributes(piece))
                    except RecordError as error:
                        threads.add_reject(number, position, str(error))
        for position, thread in threads:
            yield Raw(position.line, _parse, thread, sum(map(len, thread)))


def _add_row(threads: Threads, number: int, position: Position, row: dict[str, str]) -> None:
    row_type = row.get("PostTypeId")
    if row_type is None:
        raise RecordError("a row with no PostTypeId; give the site's Posts.xml")
    if row_type in (_QUESTION, _ANSWER) and row.get("DeletionDate"):
        threads.leave_out(number, "deleted posts")
    elif row_type == _QUESTION:
        threads.add_post(
            number, position, {"id": row.get("Id"), **{k: row.get(k, "") for k in _KEPT}}
        )
    elif row_type == _ANSWER:
        reply = {"id": row.get("Id", ""), "Body": row.get("Body", "")}
        threads.add_reply(number, row.get("ParentId"), reply)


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
