"""Reddit's submissions, and its comments as a file of replies."""

import html
import re

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.corpora.details import is_gone, known

_ESCAPES = re.compile("&(?:amp;#x200B|amp;nbsp|amp|lt|gt);")


def is_submission(record: Fields) -> bool:
    return "subreddit" in record and "selftext" in record and "body" not in record


def is_comment(record: Fields) -> bool:
    return "body" in record and str(record.get("link_id")).startswith("t3_")


def submission_post(submission: Fields) -> Fields:
    if "title" not in submission:
        raise RecordError("no `title`, so not a Reddit submission; give comments with --replies")
    return {
        "id": submission.get("id"),
        "title": _text(submission, "title"),
        "body": _text(submission, "selftext"),
        "topic": submission.get("subreddit"),
        **{key: submission[key] for key in ("created_utc", "permalink") if key in submission},
        **_details(submission),
        **known(views=submission.get("view_count")),
    }


def comment_row(comment: Fields) -> Fields:
    row = {"post": comment["link_id"].removeprefix("t3_"), "text": _text(comment, "body")}
    return comment | row | _details(comment) | known(by_asker=comment.get("is_submitter"))


def _details(record: Fields) -> Fields:
    url = record.get("permalink")
    if isinstance(url, str) and url.startswith("/"):
        url = f"https://www.reddit.com{url}"
    return known(votes=record.get("score"), created=record.get("created_utc"), url=url)


def _text(record: Fields, key: str) -> str:
    """Reddit escapes &, < and >, and its editor fills empty paragraphs with an entity."""
    if is_gone(text := text_field(record, key)):
        return ""
    return _ESCAPES.sub(lambda m: "" if len(m[0]) > 5 else html.unescape(m[0]), text)
