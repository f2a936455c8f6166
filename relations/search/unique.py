"""The posts without those that are redundant, and with all of their replies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from toikake.core.merging import add_results
from toikake.core.post import Post, post_source
from toikake.core.records import Fields
from toikake.relations.search.collection import Collection


def unique_posts(posts: Collection, keepers: Mapping[int, AbstractSet[int]]) -> Iterator[Fields]:
    """Those of several inputs say which they are from, as their ids may be the same."""
    joining: dict[int, list[Any]] = defaultdict(list)
    sources = set()
    for position, stored in enumerate(posts.records()):
        sources.add(stored.source.key)
        for kept in keepers.get(position, ()):
            joining[kept] += stored.get("replies") or ()
    for position, stored in enumerate(posts.records()):
        if position in keepers:
            continue
        record: Fields = stored
        if len(sources - {""}) > 1:
            name = post_source(Post(record=stored, source=stored.source)).name
            record = add_results(stored, {"source": name})
        replies = list(record.get("replies") or ()) if joining.get(position) else []
        texts = {reply["text"] for reply in replies}
        for reply in joining.get(position, ()):
            if reply["text"] not in texts:
                texts.add(reply["text"])
                replies.append(reply)
        yield record | {"replies": replies} if replies else record
