"""Reddit submissions and Discourse topics, which arrive as JSON records."""

import html
import re
from typing import Any

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields, Format
from toikake.corpora.html_text import html_to_text

_REDDIT_ESCAPES = re.compile("&(?:amp;#x200B|amp;nbsp|amp|lt|gt);")
_REGULAR_POST = 1  # Discourse's other types are staff notes and notices such as "now pinned"


def forum_post(record: Fields, format: Format | None) -> Fields:
    """The post in a forum's record. Any other record is given back as it is."""
    if record.get("kind") == "t3" and isinstance(record.get("data"), dict):
        record = record["data"]
    if format == "discourse" or (not format and "post_stream" in record):
        return _discourse_post(record)
    is_submission = "subreddit" in record and "selftext" in record and "body" not in record
    if format == "reddit" or (not format and is_submission):
        return _reddit_post(record)
    return record


def _reddit_post(submission: Fields) -> Fields:
    if "title" not in submission:
        raise RecordError("no `title`, so not a Reddit submission; comments are not read")
    body = text_field(submission, "selftext")
    return {
        "id": submission.get("id"),
        "title": _reddit_text(text_field(submission, "title")),
        "body": "" if body in ("[removed]", "[deleted]") else _reddit_text(body),
        "topic": submission.get("subreddit"),
        **{key: submission[key] for key in ("created_utc", "permalink") if key in submission},
    }


def _reddit_text(text: str) -> str:
    """Reddit escapes &, < and >, and its editor fills empty paragraphs with an entity."""
    return _REDDIT_ESCAPES.sub(lambda m: "" if len(m[0]) > 5 else html.unescape(m[0]), text)


def _discourse_post(topic: Fields) -> Fields:
    stream = topic.get("post_stream")
    posts: Any = stream.get("posts") if isinstance(stream, dict) else None
    if not (isinstance(posts, list) and posts and all(isinstance(post, dict) for post in posts)):
        raise RecordError("no `post_stream.posts`; save a Discourse topic from /t/ID.json")
    first, *others = posts
    if first.get("post_number", 1) != 1:
        raise RecordError(
            "a later page of a Discourse topic; save it whole from /t/ID.json?print=true"
        )
    category = topic.get("category_id")
    return {
        "id": topic.get("id"),
        "title": text_field(topic, "title"),
        "body": html_to_text(text_field(first, "cooked")),
        "topic": None if category is None else str(category),
        "replies": [
            {
                "id": post.get("id"),
                "text": html_to_text(text_field(post, "cooked")),
                "accepted": bool(post.get("accepted_answer")),
            }
            for post in others
            if post.get("post_type", _REGULAR_POST) == _REGULAR_POST
            and not any(post.get(key) for key in ("hidden", "deleted_at", "user_deleted"))
        ],
    }
