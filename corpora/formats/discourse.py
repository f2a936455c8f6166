"""A Discourse topic, as /t/ID.json gives it."""

from typing import Any

from toikake.core.errors import RecordError
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.corpora.details import known, same_person
from toikake.corpora.html_text import html_to_text

_REGULAR_POST = "1"  # the other types are staff notes and notices such as "now pinned"
_LIKE = 2  # among a post's actions


def topic_post(topic: Fields) -> Fields:
    first, *others = _posts(topic)
    if str(first.get("post_number", 1)) != "1":
        raise RecordError(
            "a later page of a Discourse topic; save it whole from /t/ID.json?print=true"
        )
    category, missing = topic.get("category_id"), _missing(topic)
    return {
        "id": topic.get("id"),
        "title": text_field(topic, "title"),
        "body": html_to_text(text_field(first, "cooked")),
        "topic": None if category is None else str(category),
        **known(created=topic.get("created_at"), views=topic.get("views")),
        **_details(first),
        "replies": [
            {
                "id": post.get("id"),
                "text": html_to_text(text_field(post, "cooked"), links=True),
                "accepted": bool(post.get("accepted_answer")),
                **_details(post),
                **known(by_asker=same_person(_author(post), _author(first))),
            }
            for post in others
            if str(post.get("post_type", _REGULAR_POST)) == _REGULAR_POST
            and not any(post.get(key) for key in ("hidden", "deleted_at", "user_deleted"))
        ],
        **({"missing_replies": missing} if missing else {}),
    }


def _posts(topic: Fields) -> list[Fields]:
    stream = topic.get("post_stream")
    posts: Any = stream.get("posts") if isinstance(stream, dict) else None
    if not (isinstance(posts, list) and posts and all(isinstance(post, dict) for post in posts)):
        raise RecordError("no `post_stream.posts`; save a Discourse topic from /t/ID.json")
    return posts


def _missing(topic: Fields) -> int:
    """The plain address gives only the first 20 posts, but the ids of all."""
    ids = topic["post_stream"].get("stream")
    total = len(ids) if isinstance(ids, list) else topic.get("posts_count")
    return max(0, total - len(_posts(topic))) if isinstance(total, int) else 0


def _details(post: Fields) -> Fields:
    likes = post.get("like_count")
    if isinstance(actions := post.get("actions_summary"), list):
        counts = [
            a.get("count", 0) for a in actions if isinstance(a, dict) and a.get("id") == _LIKE
        ]
        likes = counts[0] if counts else 0
    return known(votes=likes, created=post.get("created_at"), url=post.get("post_url"))


def _author(post: Fields) -> object:
    return post.get("user_id") or post.get("username")
