"""The public sets, from their sources' forms to those that `train` and `evaluate` read."""

import csv
import hashlib
import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from recipes.splits import SPLITS, Record, as_lines, read_lines
from recipes.texts import tidy

_NO_ANSWER = "CANNOTANSWER"
_CONLLU_COMMENT = re.compile(r"^# (newdoc id|newpar|text)\b(?: = (.*))?", re.MULTILINE)
_QUEST_TEXTS = ("question_title", "question_body", "question_user_name", "question_user_page")


def content_digest(name: str, content: bytes) -> str:
    """SHA-256 of what toikake reads in a file: the order of keys and the spacing do not count."""
    if name.endswith(".json.gz"):
        content = as_lines(
            {
                "question": [qa["id"], qa["question"], paragraph["context"]],
                "answers": [[answer["answer_start"], answer["text"]] for answer in qa["answers"]],
            }
            for article in json.loads(content)["data"]
            for paragraph in article["paragraphs"]
            for qa in paragraph["qas"]
            if qa.get("first_turn", True)
        )
    elif ".jsonl" in name:
        records = [json.loads(line) for line in content.splitlines()]
        content = json.dumps(records, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def copy(paths: Sequence[Path]) -> bytes:
    return paths[0].read_bytes()


def squad(paths: Sequence[Path]) -> bytes:
    return _squad_file([a for path in paths for a in json.loads(path.read_bytes())["data"]])


def doqa(paths: Sequence[Path]) -> bytes:
    """Without its stand-in for no answer, and any question whose answer is not where it says."""
    articles = json.loads(paths[0].read_bytes())["data"]
    for article in articles:
        article["domain"] = paths[0].name.split("-")[1]
        for paragraph in article["paragraphs"]:
            paragraph["context"] = paragraph["context"].removesuffix(f" {_NO_ANSWER}")
            for qa in paragraph["qas"]:
                qa["answers"] = [a for a in qa["answers"] if a["text"] != _NO_ANSWER]
                qa["first_turn"] = qa["id"].endswith("#0")
            paragraph["qas"] = [qa for qa in paragraph["qas"] if _fits(qa, paragraph["context"])]
    return _squad_file(articles)


def _fits(qa: Record, context: str) -> bool:
    return all(context.startswith(a["text"], a["answer_start"]) for a in qa["answers"])


def _squad_file(articles: list[Record]) -> bytes:
    for article in articles:
        for qa in (qa for paragraph in article["paragraphs"] for qa in paragraph["qas"]):
            qa["is_impossible"] = not qa["answers"]
    return json.dumps({"version": "v2.0", "data": articles}, ensure_ascii=False).encode()


def quest(paths: Sequence[Path]) -> bytes:
    """The source has a row for each answer, and rates the question anew in each."""
    questions: dict[str, list[dict[str, str]]] = defaultdict(list)
    for path in paths:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                questions[row["question_title"]].append(row)
    return as_lines(map(_quest_post, questions.values()))


def _quest_post(rows: Sequence[dict[str, str]]) -> Record:
    first = rows[0]
    rated = [key for key in first if key.startswith("question_") and key not in _QUEST_TEXTS]
    return {
        "id": f"quest:{min(int(row['qa_id']) for row in rows)}",
        "site": first["host"],
        "category": first["category"],
        "url": first["url"],
        "title": tidy(html.unescape(first["question_title"])),
        "body": tidy(html.unescape(first["question_body"])),
        "n_rows": len(rows),
        "labels": {key: round(fmean(float(row[key]) for row in rows), 4) for key in rated},
    }


def yahoo_retrieval(paths: Sequence[Path]) -> bytes:
    """Tab-separated: query, title, relevance, the post's id. Only the train part's queries."""
    train = set((SPLITS / "yahoo-retrieval.train.txt").read_text().split())
    groups: dict[str, str] = {}
    pairs = []
    for line in paths[0].read_bytes().splitlines():
        a, b, label, post = line.decode().split("\t")
        if (group := groups.setdefault(a, f"q{len(groups)}")) in train:
            pairs.append({"a": a, "b": b, "label": int(label), "group": group, "id": post})
    return as_lines(pairs)


def jsts(paths: Sequence[Path]) -> bytes:
    keys = {"a": "sentence1", "b": "sentence2", "label": "label", "id": "sentence_pair_id"}
    return as_lines(
        {ours: row[theirs] for ours, theirs in keys.items()} | {"split": "train"}
        for row in read_lines(paths[0])
    )


def ewt_answers(paths: Sequence[Path]) -> bytes:
    """The treebank's documents from Yahoo! Answers, as paragraphs of sentences."""
    documents: list[Record] = []
    for path in paths:
        for kind, value in _CONLLU_COMMENT.findall(path.read_text(encoding="utf-8")):
            if kind == "newdoc id":
                documents.append({"id": value, "split": path.stem.split("-")[-1], "paragraphs": []})
            elif kind == "newpar":
                documents[-1]["paragraphs"].append([])
            else:
                documents[-1]["paragraphs"][-1].append(value)
    answers = [document for document in documents if document["id"].startswith("answers-")]
    return as_lines(sorted(answers, key=lambda document: document["id"]))


CONVERTERS: dict[str, Callable[[Sequence[Path]], bytes]] = {
    convert.__name__: convert
    for convert in (copy, squad, doqa, quest, yahoo_retrieval, jsts, ewt_answers)
}
