import csv
import io
import json

import pytest

QUESTIONS = [
    (f"問題{n}の答えは何ですか？", f"Right {n}. Wrong {n}.", f"Right {n}.") for n in range(12)
]


@pytest.fixture
def sheet(command, write, squad, tmp_path):
    """Of two systems that agree on the first six questions, and the whole reply."""
    good = write([{f"q{n}": f"Right {n}." for n in range(12)}], "good.json")
    poor = write(
        [{f"q{n}": f"{'Wrong' if n > 5 else 'Right'} {n}." for n in range(12)}], "poor.json"
    )
    systems = ("--predictions", good, "--predictions", poor)
    path = tmp_path / "sheet.csv"
    call = ("evaluate", "answers", squad(QUESTIONS), *systems, "--sheet", path, "--fast", "--json")
    assert command(*call)[0] == 0
    assert command(*call)[0] == 2  # it may hold verdicts by now
    return path


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.read_text(encoding="utf-8-sig"))))


def judged(sheet, name, verdict, encoding="utf-8-sig", delimiter=","):
    rows = [row | {"verdict": verdict(row)} for row in rows_of(sheet)]
    path = sheet.parent / name
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def fairly(row):
    return (
        "○"
        if row["answer"] == row["gold"]
        else " Partly-correct"
        if "Right" in row["answer"]
        else "×"
    )


def test_the_sheet_is_blind_and_shuffled_and_has_each_answer_once(sheet):
    rows = rows_of(sheet)
    assert len({(row["question"], row["answer"]) for row in rows}) == len(rows) == 30
    assert not any(name in sheet.read_text() for name in ("good", "poor", "whole reply", "squad"))
    first_answers = {row["question"]: row["answer"] == row["gold"] for row in reversed(rows)}
    assert set(first_answers.values()) == {True, False}
    assert [*first_answers][::-1] != [question for question, *_ in QUESTIONS]


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp932", ";")])
def test_verdicts_go_to_every_system_that_gave_the_answer(command, sheet, encoding, delimiter):
    filled = judged(sheet, "renamed.csv", fairly, encoding, delimiter)
    _, [scores], _ = command("evaluate", "answers", "--verdicts", filled, "--json")
    systems = scores["judged by a person"]["squad"]
    assert [systems[name]["correct"] for name in ("good", "poor", "whole reply")] == [1, 0.5, 0]
    assert systems["whole reply"]["partly correct"] == 1
    test = scores["as judged"]["squad"]["paired tests"]["correct: good − poor"]
    assert (test["difference"], test["p"]) == (0.5, pytest.approx(2 / 2**6, abs=0.01))


def test_several_judges_give_their_agreement(command, sheet):
    def kindly(row):
        return "correct" if "Right" in row["answer"] else "wrong"

    names = {"ann.csv": fairly, "bo.csv": kindly, "cy.csv": fairly}
    options = [f"--verdicts={judged(sheet, name, verdict)}" for name, verdict in names.items()]
    _, [scores], _ = command("evaluate", "answers", *options, "--json")
    agreement = scores["agreement of the judges"]
    # By chance (12 * 24 + 6 * 6) / 30², and among all three (48² + 24² + 18²) / 90².
    assert agreement["ann and bo"] == {
        "answers": 30,
        "same verdict": 0.6,
        "kappa": pytest.approx(0.375),
    }
    assert agreement["ann and cy"]["kappa"] == 1
    assert agreement["all"]["kappa"] == pytest.approx((22 / 30 - 3204 / 8100) / (1 - 3204 / 8100))
    assert scores["judged by a person"]["squad"]["whole reply"]["correct"] == pytest.approx(1 / 3)


def test_blank_verdicts_are_counted_apart(command, sheet):
    filled = judged(
        sheet, "some.csv", lambda row: "⭕\ufe0f" if row["question"] == QUESTIONS[0][0] else ""
    )
    _, [scores], _ = command("evaluate", "answers", "--verdicts", filled, "--json")
    row = scores["judged by a person"]["squad"]["good"]
    assert (row["judged"], row["not judged"], row["correct"]) == (1, 11, 1)


def test_a_sheet_needs_its_own_key(command, sheet, tmp_path):
    away = judged(sheet, "away/ann.csv", fairly)
    call = ("evaluate", "answers", "--verdicts", away, "--json")
    assert "name it with --key" in command(*call)[2]
    assert command(*call, "--key", tmp_path / "sheet.key.json")[0] == 0
    (tmp_path / "other.json").write_text(json.dumps({"format": 1, "items": {"x": []}}))
    assert "is not in the key" in command(*call, "--key", tmp_path / "other.json")[2]


def test_an_unknown_verdict_is_named(command, sheet):
    filled = judged(sheet, "s.csv", lambda row: "maybe")
    assert (
        "s.csv:2: `maybe` is no verdict" in command("evaluate", "answers", "--verdicts", filled)[2]
    )


def test_a_formula_stays_text(command, write, squad, tmp_path):
    gold, sheet = squad([("合計の式は？", "=SUM(A1:A9)", "=SUM(A1:A9)")]), tmp_path / "s.csv"
    theirs = write([{"q0": "=SUM(A1:A9)"}], "theirs.json")
    command(
        "evaluate", "answers", gold, "--predictions", theirs, "--sheet", sheet, "--fast", "--json"
    )
    assert [row["answer"] for row in rows_of(sheet)] == ["'=SUM(A1:A9)"]
