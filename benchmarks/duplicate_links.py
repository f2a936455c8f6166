"""How many of the duplicates that a Stack Exchange site's users marked are found.

python benchmarks/duplicate_links.py DUMP...
"""

import json
import sys
from pathlib import Path

import toikake
from toikake.corpora.reading import read_fields
from toikake.relations.defaults import THRESHOLD
from toikake.relations.labels import EQUIVALENT, GENERAL, SPECIFIC
from toikake.relations.pair_files import LINKS_FILE, read_links


def found_links(dump: Path) -> dict[str, object]:
    posts = list(read_fields(dump))
    ids = {post["id"] for post in posts}
    marked = [(a, b) for a, b, relation in read_links(dump / LINKS_FILE) if relation == EQUIVALENT]
    links = {frozenset(link) for link in marked if ids.issuperset(link)}  # some dangle
    found = toikake.duplicates(posts, also=[GENERAL, SPECIFIC])
    judged = {frozenset([link.a.id, link.b.id]) for link in found.links}
    counts: dict[str, object] = {"marked": len(marked), "with both posts": len(links)}
    counts["judged"] = len(links & judged)
    for threshold in (THRESHOLD, 0.2):
        pairs = found.cut(threshold).pairs()
        equivalent = [pair for pair in pairs if pair.relation == EQUIVALENT]
        for name, some in ((EQUIVALENT, equivalent), ("entailing", pairs)):
            reported = {frozenset([pair.a.id, pair.b.id]) for pair in some}
            counts[f"{name} at {threshold}"] = f"{len(links & reported)} among {len(reported)}"
    return counts


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(Path(argument).name, json.dumps(found_links(Path(argument))), flush=True)
