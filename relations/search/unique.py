"""The posts without those that are redundant, and with all of their replies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from toikake.core.records import Fields


def unique_posts(
    records: Callable[[], Iterable[Fields]], keepers: Mapping[int, AbstractSet[int]]
) -> Iterator[Fields]:
    """`records` gives the posts as `post_fields` does, and is read twice."""
    joining: dict[int, list[Any]] = defaultdict(list)
    for position, record in enumerate(records()):
        for kept in keepers.get(position, ()):
            joining[kept] += record.get("replies") or ()
    for position, record in enumerate(records()):
        if position in keepers:
            continue
        replies = list(record.get("replies") or ()) if joining.get(position) else []
        texts = {reply["text"] for reply in replies}
        for reply in joining.get(position, ()):
            if reply["text"] not in texts:
                texts.add(reply["text"])
                replies.append(reply)
        yield record | {"replies": replies} if replies else record
