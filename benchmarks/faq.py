"""How pure an FAQ's entries are, beside stock clustering of the same posts.

python benchmarks/faq.py $DATA/public/banking77/dev.jsonl.gz [--stock]

Each post has a `body` and the `intent` that people gave it. The stock method is average linkage
on all-MiniLM-L6-v2, cut where its top entries hold as many posts as ours.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import toikake
from toikake.cli.printing import print_scores
from toikake.core.post import as_post

TOP = 50
STOCK = "sentence-transformers/all-MiniLM-L6-v2"


def scores(groups: Iterable[Sequence[str]], posts: int) -> dict[str, float]:
    """Each group is the intents of its members."""
    top = sorted(groups, key=len, reverse=True)[:TOP]
    commonest = [Counter(group).most_common(1)[0] for group in top]
    held = sum(map(len, top))
    return {
        "purity": sum(count for _, count in commonest) / held,
        "posts held": held / posts,
        "intents": len({intent for intent, _ in commonest}),
    }


def stock_scores(texts: list[str], intents: list[str], held: float) -> dict[str, float]:
    from scipy.cluster.hierarchy import fcluster, linkage
    from sentence_transformers import SentenceTransformer

    tree = linkage(SentenceTransformer(STOCK).encode(texts), "average", "cosine")
    for distance in range(5, 200):
        groups = defaultdict(list)
        for label, intent in zip(fcluster(tree, distance / 200, "distance"), intents, strict=True):
            groups[label].append(intent)
        if (found := scores(groups.values(), len(texts)))["posts held"] >= held:
            break
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts")
    parser.add_argument("--stock", action="store_true")
    arguments = parser.parse_args()
    posts = list(map(as_post, toikake.read(arguments.posts)))
    intents = {post.id: post.record["intent"] for post in posts}
    groups = ([intents[one.id] for one in entry.members] for entry in toikake.faq(posts, top=TOP))
    table = {"toikake": scores(groups, len(posts))}
    if arguments.stock:
        texts, held = [post.body for post in posts], table["toikake"]["posts held"]
        table["stock"] = stock_scores(texts, list(intents.values()), held)
    print_scores(table)


if __name__ == "__main__":
    main()
