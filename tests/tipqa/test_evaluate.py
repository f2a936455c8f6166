import csv
import io

import pytest

from toikake.tipqa.evaluation.gold import read_gold
from toikake.tipqa.evaluation.metrics import Prediction, grade
from toikake.tipqa.evaluation.questions import GoldQuestion


@pytest.mark.parametrize(
    ("answers", "span", "overlap", "level"),
    [
        (((0, 4),), (0, 4), 1, "correct"),
        (((0, 4),), (2, 6), 0.5, "correct"),
        (((0, 4),), (3, 7), 0.25, "partly correct"),
        (((0, 4),), (4, 8), 0, "wrong"),  # the same text in another place
        (((0, 4), (4, 8)), (4, 8), 1, "correct"),
        (((0, 4),), None, 0, "wrong"),
        ((), (0, 4), 0, "wrong"),
        ((), None, 1, "correct"),
    ],
)
def test_overlap_and_levels(answers, span, overlap, level):
    gold = GoldQuestion("1", "?", "あいうえあいうえ", answers)
    outcome = grade(gold, Prediction(gold.context[slice(*span)], span) if span else Prediction())
    assert (outcome.overlap_f1, outcome.level) == (overlap, level)


@pytest.mark.parametrize(
    "records",
    [
        [{"a-0": "クエン酸を入れて沸かすと取れます", "a-1": "", "b-0": None, "b-1": ""}],
        [
            {"id": "a-0", "answer": {"text": "クエン酸を入れて沸かすと取れます", "start": 7}},
            {"id": "a-1", "prediction_text": ""},
            {"id": "b", "segments": [{"answer": None}, {"answer": None}]},
        ],
    ],
)
def test_another_system_is_scored_beside_the_baseline(command, write, labelled, records):
    gold, theirs = write([labelled(), labelled("b")]), write(records, "theirs.json")
    _, [scores], _ = command("evaluate", "answers", gold, "--predictions", theirs, "--json")
    assert scores["all"]["theirs"]["EM"] == 0.75
    assert scores["answerable"]["theirs"]["overlap F1"] == pytest.approx(16 / 33)
    assert scores["answerable"]["whole reply"]["overlap F1"] == pytest.approx(34 / 59)
    assert scores["no answer"]["theirs"] == {
        "unanswered": 2,
        "precision": pytest.approx(2 / 3),
        "recall": 1,
        "F1": 0.8,
    }
    assert scores["overlap F1 by category"]["factoid"] == {"n": 2, "theirs": 1, "whole reply": 0}
    assert scores["confusion"]["answer"] == {"answer": 1, "no answer": 1}


def test_a_missing_prediction_is_named(command, write, labelled):
    theirs = write([{"a-0": ""}], "theirs.json")
    status, _, err = command("evaluate", "answers", write([labelled()]), "--predictions", theirs)
    assert (status, "nothing for question a-1" in err) == (1, True)


def test_two_predictions_for_one_question_are_refused(command, write, labelled):
    theirs = write([{"id": "a-0", "answer": text} for text in ("x", "y")], "theirs.jsonl")
    status, _, err = command("evaluate", "answers", write([labelled()]), "--predictions", theirs)
    assert (status, "two answers to question a-0" in err) == (1, True)


def test_a_sample_has_only_its_own_posts(write, labelled):
    [sample] = read_gold([f"{write([labelled(id) for id in 'abcde'])}:1"])
    assert [f"{post.id}-" for post in sample.posts] == [sample.questions[0].id[:2]]


def test_predictions_are_not_silently_taken_for_gold(write, labelled, caplog):
    post = labelled()
    read_gold([str(write([post]))])
    assert not caplog.text
    post["segments"][0]["answer"] = {"reply": 0, "start": 7, "end": 24, "score": 0.9}
    read_gold([str(write([post]))])
    assert "may be predictions" in caplog.text


def test_the_shipped_reader_by_condition_and_with_neighbours(command, write, labelled, squad):
    others = [
        "面接には紺のスーツで行くのが無難です。靴も磨きましょう。",
        "自転車のタイヤには月に一度、空気を入れるとよいでしょう。",
    ]
    posts = [labelled(), *(labelled(str(n), reply=reply) for n, reply in enumerate(others))]
    facts = squad([("橋を設計したのは誰？", "橋は1932年に佐藤健一が設計した。", "佐藤健一")])
    _, [scores], _ = command("evaluate", "answers", write(posts), facts, "--neighbours", "--json")
    assert scores["EM"]["mixed"]["squad"] == 1
    assert scores["EM"]["whole reply"] == {"input": 0, "squad": 0}
    assert list(scores["squad"]["overlap F1 by category"]) == ["factoid"]
    assert scores["input"]["a neighbour's reply"]["whole reply"] == {"n": 6, "null": 0}
    # Only the first post's reply fits, and it wins whichever post is asked.
    assert scores["input"]["three replies"]["mixed"]["from the true reply"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp932", ";")])
def test_a_sheet_goes_out_as_text_and_its_verdicts_come_back(
    command, write, squad, tmp_path, encoding, delimiter
):
    gold = squad([("合計の式は？", "=SUM(A1:A9) です", "=SUM(A1:A9)"), ("他には？", "なし", None)])
    theirs, sheet = write([{"q0": "=SUM(A1:A9)", "q1": ""}], "theirs.json"), tmp_path / "s.csv"
    call = ("evaluate", "answers", gold, "--predictions", theirs, "--sheet", sheet, "--fast")
    assert command(*call, "--json")[0] == 0
    assert command(*call)[0] == 2  # it may hold verdicts by now
    header, *rows = csv.reader(io.StringIO(sheet.read_text(encoding="utf-8-sig")))
    assert rows[0][header.index("answer")] == "'=SUM(A1:A9)"

    def judge(*verdicts):
        for row, verdict in zip(rows, verdicts, strict=True):
            row[header.index("verdict")] = verdict
        with sheet.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *rows])
        return command("evaluate", "answers", "--verdicts", sheet, "--json")

    circle = "○" if encoding == "cp932" else "⭕\ufe0f"
    judged = judge(circle, " Partly correct", "WRONG", "")[1][0]["judged by a person"]["squad"]
    assert (judged["theirs"]["correct"], judged["theirs"]["wrong"]) == (0.5, 0.5)
    assert (judged["whole reply"]["partly correct"], judged["whole reply"]["not judged"]) == (1, 1)
    assert "s.csv:3: `maybe` is no verdict" in judge("○", "maybe", "", "")[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"data": [{"paragraphs": [', "not valid JSON"),
        ('{"data": [{"paragraphs": [{"qas": []}]}]}', "'context' is missing"),
        (
            '{"data": [{"paragraphs": [{"context": "ab", "qas": [{"id": 7, "question": "?", '
            '"answers": [{"text": "b", "answer_start": 0}]}]}]}]}',
            "question 7: its answer is not at character 0",
        ),
        (
            '{"body": "Why?", "replies": ["No."], '
            '"segments": [{"field": "body", "start": 0, "end": 4, "answer": [0, 9]}]}',
            "gold.json:1: the span 0–9 lies outside",
        ),
        ('{"body": "Why?", "replies": ["No."], "segments": [3]}', "gold.json:1: `segments`"),
        ('{"body": "Why?", "replies": ["No."]}', "no gold answers"),
    ],
)
def test_bad_gold_files_get_one_line(command, tmp_path, content, message):
    (tmp_path / "gold.json").write_text(content)
    status, _, err = command("evaluate", "answers", tmp_path / "gold.json")
    assert status != 0
    assert message in err
