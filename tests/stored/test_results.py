import csv
import html
import json
from pathlib import Path

import pytest

import toikake

TASKS = ["segments", "relations", "answers"]


@pytest.mark.parametrize("name", ["segment", "answer"])
def test_posts_in_parquet_read_as_they_were_written(lines, assert_holds, name):
    expected = lines(f"results/{name}.jsonl")
    posts = list(toikake.read(f"results/{name}.parquet"))
    assert [str(post["id"]) for post in posts] == [str(post.pop("id")) for post in expected]
    assert_holds(posts, expected, tolerance=1e-6)


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("segment", "whats the difference between bread flour and plain flour"),
        ("classify", "空はなぜ青いのですか？"),
        ("relate", "Where can I buy a tent?"),
        ("duplicates", "電気ケトルの底に付いた白い塊を取る方法を教えてください。"),
        ("search", "How do I descale a kettle?"),
        ("answer", "About a year, if the tin is airtight."),
        ("answer-context", "Soak it in warm water for an hour."),
    ],
)
def test_each_commands_results_go_into_a_report(command, name, shown, suffix):
    status, _, errors = command("report", f"results/{name}.{suffix}", "-o", "report.html")
    assert status == 0, errors
    assert shown in html.unescape(Path("report.html").read_text("utf-8"))


@pytest.mark.parametrize("task", TASKS)
def test_label_studio_tasks_import_once_submitted(command, lines, assert_holds, task):
    tasks = json.loads(Path(f"sheets/label-studio-{task}.json").read_bytes())
    submitted = [
        {"id": n, "data": t["data"], "annotations": [{"result": t["predictions"][0]["result"]}]}
        for n, t in enumerate(tasks, 1)
    ]
    Path("submitted.json").write_text(json.dumps(submitted))
    status, labelled, errors = command("import", "submitted.json")
    assert status == 0, errors
    assert_holds(labelled, lines(f"sheets/labelled-{task}.jsonl"))


@pytest.mark.parametrize("task", TASKS)
def test_doccano_examples_import_once_checked(command, lines, write, assert_holds, task):
    examples = lines(f"sheets/doccano-{task}.jsonl")
    checked = [{"id": n, **example, "Comments": []} for n, example in enumerate(examples, 1)]
    status, labelled, errors = command("import", write(checked))
    assert status == 0, errors
    assert_holds(labelled, lines(f"sheets/labelled-{task}.jsonl"))


def test_a_judging_sheet_is_scored_once_filled_in(command):
    with Path("sheets/judging.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
        with Path("judged.csv").open("w", encoding="utf-8-sig", newline="") as judged:
            writer = csv.DictWriter(judged, rows[0])
            writer.writeheader()
            writer.writerows(row | {"verdict": v} for row, v in zip(rows, "○△○×○△", strict=True))
    status, [scores], errors = command("evaluate", "answers", "--verdicts", "judged.csv", "--json")
    assert status == 0, errors
    systems = scores["judged by a person"]["tips"]
    assert (systems["mixed"]["judged"], systems["mixed"]["correct"]) == (3, 1)
    assert systems["whole reply"]["wrong"] == pytest.approx(1 / 3, abs=0.001)


def test_a_test_set_is_answered_and_scored(command):
    status, [scores], errors = command(
        "evaluate", "answers", "sheets/tips.json", "--fast", "--json"
    )
    assert status == 0, errors
    whole = scores["all"]["whole reply"]
    assert (whole["n"], whole["char F1"]) == (3, pytest.approx(0.77, abs=0.001))


def test_a_stopped_run_ends_whole(command, lines):
    """Another release's results are not mixed with this one's: the run starts anew."""
    segment = ("segment", "--fast", "inputs/posts.jsonl", "--workers", 1)
    assert Path("stopped.jsonl.unfinished/results").stat().st_size
    assert command(*segment, "-o", "stopped.jsonl")[0] == 0
    assert lines("stopped.jsonl") == command(*segment)[1]
    assert not Path("stopped.jsonl.unfinished").exists()
