"""One feature from Python. Prints the median milliseconds of one record, and records a second."""

import json
import statistics
import sys
import time
from functools import partial

import toikake

_ALONE = 30  # records


def in_spacy(fast: bool):
    import spacy

    nlp = spacy.blank("xx")
    nlp.add_pipe("toikake", config={"fast": fast})
    return lambda posts: list(nlp.pipe(f"{post['title']}\n{post['body']}" for post in posts))


def calls(name: str, index: toikake.Index):
    """For one record, if that means anything, and for many, if there is a call for them."""
    if name.startswith("spacy"):
        return None, in_spacy(name.endswith("fast"))
    if name in ("segment", "fast"):
        fast = name == "fast"
        return partial(toikake.segment, fast=fast), partial(toikake.segment_many, fast=fast)
    return {
        "classify": (lambda record: toikake.classify(record["question"]), None),
        "relate": (lambda record: toikake.relate(record["reference"], record["input"]), None),
        "duplicates": (None, lambda posts: toikake.duplicates(posts).pairs()),
        "add": (lambda post: index.add([post]), index.add),
        "search": (lambda record: index.search(record["question"]), None),
        "answer": (toikake.answer, None),
        "faq": (None, partial(toikake.faq, top=10)),
        "pairs": (None, toikake.export_pairs),
    }[name]


def seconds(call, given) -> float:
    started = time.perf_counter()
    call(given)
    return time.perf_counter() - started


def main(name: str, path: str, folder: str) -> None:
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        records = list(map(json.loads, lines))
    one, many = calls(name, toikake.Index(folder))
    if many:
        list(many(records[-3:]) or ())  # loads the models
        total = seconds(lambda given: list(many(given) or ()), records)
    times = (
        [seconds(one, record) for record in records[: _ALONE + 1 if many else None]] if one else []
    )
    rate = len(records) / total if many else 1 / statistics.mean(times[1:])
    print(json.dumps([times and 1000 * statistics.median(times[1:]), rate]))


if __name__ == "__main__":
    main(*sys.argv[1:])
