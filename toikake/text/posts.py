"""A post as one text."""

from toikake.core.post import Post


def whole_text(post: Post) -> str:
    return "\n".join(part for part in (post.title, post.body) if part)
