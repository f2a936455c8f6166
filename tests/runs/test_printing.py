import json

from toikake.cli.printing import print_scores, training_progress
from toikake.core import progress

SCORES = {
    "posts": 1200,
    "f1": 0.91234,
    "confusion": {"name": {"time": 2, "name": 7}, "time": {"time": 5}},
    "errors": [{"text": "なぜ"}],
}


def test_scores_as_json(capsys):
    print_scores(SCORES, as_json=True)
    assert json.loads(capsys.readouterr().out) == SCORES


def test_scores_as_tables(capsys):
    print_scores(SCORES)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [words for words in lines if len(words) > 1] == [
        ["posts", "1,200"],
        ["f1", "0.912"],
        ["confusion", "name", "time"],
        ["name", "7", "2"],
        ["time", "5"],
    ]


def test_training_progress_in_a_log(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    with training_progress("types") as on_step:
        on_step(1, 4, 2.0)
        on_step(2, 4, 2.0)
    assert capsys.readouterr().err.splitlines()[-1].startswith("types: step 2/4, loss 2.000, 50%, ")
