"""How well each measure of free text agrees with verdicts on right, partly right and wrong answers.

python benchmarks/answer_meaning.py [dev|test]
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from toikake.cli.printing import print_scores
from toikake.encoder.hub import DEFAULT_BACKBONE, pin_backbone
from toikake.encoder.runtime import load_transformer
from toikake.tipqa.evaluation.meaning import same_meaning
from toikake.tipqa.evaluation.metrics import character_f1
from toikake.tipqa.evaluation.rouge import rouge_l

VERDICTS = Path(__file__).parents[1] / "labels" / "answers-verdicts.jsonl"
GRADES = {"wrong": 0, "partly right": 1, "right": 2}


def by_embeddings(pairs: list[tuple[str, str]]) -> dict[str, list[float]]:
    model = load_transformer(None, pin_backbone(DEFAULT_BACKBONE), threads=1)

    def vectors(text: str) -> np.ndarray:
        ids = [model.vocabulary.start, *model.vocabulary.ids(text), model.vocabulary.separator]
        hidden = model.encode(ids, [0] * len(ids))
        return hidden / np.linalg.norm(hidden, axis=1, keepdims=True)

    cosines = [vectors(answer) @ vectors(gold).T for answer, gold in pairs]
    sides = [(one[1:-1, 1:-1].max(0).mean(), one[1:-1, 1:-1].max(1).mean()) for one in cosines]
    return {
        "embedding cosine": [one[0, 0] for one in cosines],
        "token matching, as in BERTScore": [2 * r * p / (r + p) for r, p in sides],
    }


def main() -> None:
    split = sys.argv[1] if sys.argv[1:] else "test"
    records = map(json.loads, VERDICTS.read_text(encoding="utf-8").splitlines())
    judged = [(one, r["gold"]) for r in records if r["split"] == split for one in r["answers"]]
    pairs = [(answer["text"], gold) for answer, gold in judged]
    grades = np.array([GRADES[answer["verdict"]] for answer, _ in judged])
    measures = {
        "char F1": [character_f1(*pair) for pair in pairs],
        "ROUGE-L": [rouge_l(*pair) for pair in pairs],
        **by_embeddings(pairs),
        "meaning": same_meaning(pairs),
    }
    table = {}
    for name, listed in measures.items():
        values, sure = np.array(listed, dtype=float), grades != GRADES["partly right"]
        table[name] = {
            "Spearman": spearmanr(values, grades).statistic,
            "AUC": roc_auc_score(grades[sure] > 0, values[sure]),
            **{verdict: values[grades == grade].mean() for verdict, grade in GRADES.items()},
        }
    print_scores(table, title=f"{len(pairs)} answers")


if __name__ == "__main__":
    main()
