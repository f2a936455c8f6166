"""The JSON records of sites: which site's a record is, and the post that it holds."""

from collections.abc import Callable
from typing import Any

from toikake.core.records import Fields, Format
from toikake.corpora.formats import discourse, github, reddit


def parse_forum_record(
    format: Format | None, as_reply: bool, inner: tuple[Callable[[Any], Fields], Any]
) -> Fields:
    """Without a `format`, its keys tell. A record of no known site is given back as it is."""
    parse, content = inner
    record = parse(content)
    if record.get("kind") in ("t1", "t3") and isinstance(record.get("data"), dict):
        record = record["data"]
    if as_reply:
        return reddit.comment_row(record) if reddit.is_comment(record) else record
    if format == "discourse" or (not format and "post_stream" in record):
        return discourse.topic_post(record)
    if format == "reddit" or (not format and reddit.is_submission(record)):
        return reddit.submission_post(record)
    if format == "github" or (not format and github.is_issue(record)):
        return github.issue_post(record)
    return record
