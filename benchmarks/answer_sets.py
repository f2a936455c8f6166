"""`answer` on two sets that people labelled: which replies are Good, and key sentences.

python benchmarks/answer_sets.py $DATA/public [--model DIR]
"""

import argparse
import gzip
import json
from pathlib import Path

import toikake
from toikake.cli.printing import print_scores
from toikake.core.scores import calibration_error, mean


def records(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def good_replies(threads: list[dict], models: list[str]) -> dict[str, dict]:
    """A thread's choice is the reply that answers the first of its questions that has an answer."""
    chosen, given = [], []
    for thread in threads:
        found = [one for one in toikake.answer(thread, models=models).answers if one]
        chosen.append(found[0].reply if found else None)
        given += [(one.score, thread["labels"][one.reply] == "Good") for one in found]
    longest = [
        max(range(len(t["replies"])), key=lambda index, t=t: len(t["replies"][index]["text"]))
        for t in threads
    ]
    table = {}
    for name, picks in (("toikake", chosen), ("first", [0] * len(threads)), ("longest", longest)):
        labels = [(t["labels"], pick) for t, pick in zip(threads, picks, strict=True)]
        table[name] = {
            "Good where there is one": mean(
                pick is not None and own[pick] == "Good" for own, pick in labels if "Good" in own
            ),
            "choices that are Good": mean(
                own[pick] == "Good" for own, pick in labels if pick is not None
            ),
        }
    table["toikake"]["answers that are Good"] = mean(good for _, good in given)
    table["toikake"]["calibration error"] = calibration_error(given)
    return table


def key_sentences(answers: list[dict], models: list[str]) -> dict[str, dict]:
    scores: dict[str, list[float]] = {"toikake": [], "whole reply": []}
    for record in answers:
        found = toikake.answer(record["question"], record["context"], models=models).answer
        key = {offset for span in record["key"] for offset in range(*span)}
        spans = range(found.start, found.end) if found else (), range(len(record["context"]))
        for own, span in zip(scores.values(), spans, strict=True):
            size = len(key) + len(span)
            own.append(2 * len(key.intersection(span)) / size if size else 1.0)
    return {name: {"overlap F1": mean(own)} for name, own in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds semeval-replies/ and sosum/")
    parser.add_argument("--model", action="append", default=[])
    arguments = parser.parse_args()
    for name, score in (("semeval-replies", good_replies), ("sosum", key_sentences)):
        table = score(records(arguments.folder / name / "dev.jsonl.gz"), arguments.model)
        print_scores(table, title=name)


if __name__ == "__main__":
    main()
