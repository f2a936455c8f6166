"""GitHub's issues and discussions, from `gh --json`, the REST API or GraphQL."""

from typing import Any

from toikake.core.merging import add_results
from toikake.core.post import text_field
from toikake.core.records import Fields
from toikake.corpora.details import known, same_person

_LISTS = ("issues", "discussions", "pullRequests", "search")
_SINGLES = ("issue", "discussion", "pullRequest")
_TELLING_KEYS = {"reactionGroups", "authorAssociation", "author_association", "upvoteCount"}


def is_issue(record: Fields) -> bool:
    """`gh` and GraphQL give only the fields that were asked for, so any of several will do."""
    if "replies" in record or "title" not in record:
        return False
    comments = record.get("comments")
    return (
        ("number" in record and not {"createdAt", "html_url", "labels"}.isdisjoint(record))
        or ("number" in record and "github" in str(record.get("url")))
        or ("number" in record and isinstance(comments, list | dict))
        or not _TELLING_KEYS.isdisjoint(record)
        or (isinstance(comments, dict) and not {"nodes", "edges"}.isdisjoint(comments))
        or any(not _TELLING_KEYS.isdisjoint(one) or _login(one) for one in _nodes(comments)[:1])
    )


def issues_in(document: Fields) -> list[Fields] | None:
    """Those of a GraphQL response; None if the document is none."""
    data = document.get("data")
    for holder in (_at(data, "repository"), data, document):
        if not isinstance(holder, dict) or "title" in holder or "body" in holder:
            continue
        lists = [holder[key] for key in _LISTS if isinstance(holder.get(key), dict | list)]
        singles = [holder[key] for key in _SINGLES if isinstance(holder.get(key), dict)]
        if holder is not document and (lists or singles):
            return [issue for one in lists for issue in _nodes(one)] + singles
        if holder is document and lists:
            return [issue for one in lists for issue in _nodes(one)] or None
    return None


def issue_post(issue: Fields) -> Fields:
    """Its own keys pass through, as those of any JSON record do."""
    comments = [
        one for top in _nodes(issue.get("comments")) for one in (top, *_nodes(top.get("replies")))
    ]
    answer = issue.get("answer") if isinstance(issue.get("answer"), dict) else None
    if answer and answer.get("body") and not any(_is_same(answer, one) for one in comments):
        comments.append(answer)
    total = _at(issue, "comments", "totalCount") or issue.get("comments")
    missing = total - len(_nodes(issue.get("comments"))) if isinstance(total, int) else 0
    added = {
        **_details(issue),
        "replies": [
            {
                "id": comment.get("id"),
                "text": _body(comment),
                "accepted": bool(comment.get("isAnswer") or (answer and _is_same(answer, comment))),
                **_details(comment),
                **known(by_asker=same_person(_login(comment), _login(issue))),
            }
            for comment in comments
            if not comment.get("isMinimized")  # hidden by a maintainer, as spam or off the topic
        ],
        **({"missing_replies": missing} if missing > 0 else {}),
    }
    defaults = {"id": issue.get("number"), "body": _body(issue)}
    if category := _at(issue, "category", "name"):
        defaults["topic"] = category
    new = {key: value for key, value in added.items() if issue.get(key) != value}
    return add_results(defaults | issue, new)


def _body(record: Fields) -> str:
    return text_field(record, "body") or text_field(record, "bodyText")


def _details(record: Fields) -> Fields:
    votes = record.get("upvoteCount", _at(record, "reactions", "+1"))
    if votes is None and isinstance(groups := record.get("reactionGroups"), list):
        thumbs = next((group for group in groups if _at(group, "content") == "THUMBS_UP"), None)
        votes = _at(thumbs, "users", "totalCount") or _at(thumbs, "reactors", "totalCount") or 0
    return known(
        votes=votes,
        created=record.get("createdAt") or record.get("created_at"),
        url=record.get("html_url") or record.get("url"),
    )


def _is_same(answer: Fields, comment: Fields) -> bool:
    return any(answer.get(k) and answer[k] == comment.get(k) for k in ("id", "url", "body"))


def _login(record: Fields) -> Any:
    return _at(record, "author", "login") or _at(record, "user", "login")


def _nodes(connection: object) -> list[Fields]:
    """The items of a plain list, or of GraphQL's `nodes` or `edges`."""
    if isinstance(edges := _at(connection, "edges"), list):
        connection = [_at(edge, "node") for edge in edges]
    items = _at(connection, "nodes") or connection
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
