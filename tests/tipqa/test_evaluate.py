import pytest

from toikake.tipqa.evaluation.gold import read_gold
from toikake.tipqa.evaluation.metrics import Prediction, grade
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.evaluation.rouge import rouge_l
from toikake.tipqa.evaluation.statistics import intervals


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


@pytest.mark.parametrize(
    ("gold", "given", "exact", "f1"),
    [
        ("佐藤", "佐藤。", True, 1),
        ("New York", " new  york", True, 1),
        ("１９３２年", "1932年", False, 0.2),
        ("Inc", "Inc.", False, 6 / 7),
        ("「坊っちゃん」", "坊っちゃん", False, 10 / 12),
    ],
)
def test_text_is_compared_as_jglue_does(gold, given, exact, f1):
    outcome = grade(GoldQuestion("1", "?", gold, ((0, len(gold)),)), Prediction(given))
    assert (outcome.exact, outcome.character_f1) == (exact, pytest.approx(f1))


def test_doqa_is_read_as_it_is_released(command, write, caplog):
    def dialogue(name, *turns):
        context = "Soak it overnight. Then boil it. CANNOTANSWER"
        qas = [
            {
                "id": f"C_{name}_q#{turn}",
                "question": "How?",
                "answers": [{"text": text, "answer_start": context.find(text)} for text in texts],
            }
            for turn, texts in enumerate(turns)
        ]
        return {"title": name, "paragraphs": [{"context": context, "qas": qas}]}

    soak, cannot = "Soak it", "CANNOTANSWER"
    articles = [
        dialogue("a", [soak, soak, cannot], ["boil it"]),
        dialogue("b", [cannot]),
        dialogue("c", [soak, cannot]),
    ]
    path = write([{"data": articles}], "doqa.json")
    questions = read_gold([path])[0].questions
    assert [gold.answers for gold in questions] == [((0, 7), (0, 7)), (), ()]
    assert {(gold.context, gold.style) for gold in questions} == {
        ("Soak it overnight. Then boil it.", "sentences")
    }
    assert "left out 1 later turns" in caplog.text
    theirs = write([{"C_a_q#0": soak, "C_b_q#0": cannot, "C_c_q#0": ""}], "theirs.json")
    _, [scores], _ = command(
        "evaluate", "answers", path, "--predictions", theirs, "--fast", "--json"
    )
    assert scores["all"]["theirs"]["EM"] == 1


def test_a_span_is_found_whatever_a_tokenizer_did_to_it(command, write, squad):
    gold = squad([("何？", "答えは ＡＢＣ ｶﾞｽ です。", "ＡＢＣ ｶﾞｽ")])
    theirs = write([{"q0": "abcガ ス"}], "theirs.json")
    _, [scores], _ = command(
        "evaluate", "answers", gold, "--predictions", theirs, "--fast", "--json"
    )
    assert scores["all"]["theirs"]["overlap F1"] == 1


@pytest.mark.parametrize(
    ("answer", "reference", "expected"),
    [
        ("Police killed the gunman.", "police kill the gunman", 0.75),
        ("the gunman kill police", "police killed the gunman", 0.5),
        ("酢で洗う。", "クエン酸で洗う", 4 / 7),
        ("!", "?", 0),
    ],
)
def test_rouge_l(answer, reference, expected):
    assert rouge_l(answer, reference) == pytest.approx(expected)


def test_free_text_is_scored_by_meaning_and_never_called_correct(command, write, squad):
    tip = "Keep the beans in an airtight jar, and do not put them in the freezer."
    gold = squad([("How should I store coffee?", f"Hi. {tip}", tip)])
    texts = {
        "reworded": "Use a sealed container and avoid freezing them.",
        "copied": "Do not keep the beans in an airtight jar, and put them in the freezer.",
    }
    options = [f"--predictions={write([{'q0': t}], f'{name}.json')}" for name, t in texts.items()]
    _, [scores], _ = command("evaluate", "answers", gold, *options, "--json")
    reworded, copied = (scores["free text, answerable"][name] for name in texts)
    assert reworded["ROUGE-L"] < 0.3 < 0.8 < copied["ROUGE-L"]
    assert copied["meaning"] < 0.1 < 0.4 < reworded["meaning"]
    assert [scores["all"]["copied"][name] for name in ("overlap F1", "correct", "wrong")] == [
        None
    ] * 3
    assert scores["all"]["whole reply"]["correct"] == 1


def test_an_interval_is_as_wide_as_theory_says_and_wider_for_questions_that_go_together():
    values = {"F1": {"a": [1.0] * 50 + [0.0] * 50}}
    apart = intervals(values, range(100))["95% intervals"]["F1: a"]
    assert apart == pytest.approx({"mean": 0.5, "low": 0.402, "high": 0.598}, abs=0.011)
    assert intervals(values, [n // 10 for n in range(100)])["95% intervals"]["F1: a"]["low"] < 0.3


def test_a_paired_test_sees_a_small_steady_lead_and_none_between_equals():
    base = [n / 40 for n in range(30)]
    systems = {"a": [value + 0.01 for value in base], "b": base, "c": base}
    tests = intervals({"F1": systems}, range(30))["paired tests"]
    assert (tests["F1: a − b"]["p"] < 0.001, tests["F1: b − c"]["p"]) == (True, 1)


def test_a_thread_is_scored_on_the_reply_that_is_chosen(command, write):
    tip = "Boil white vinegar in the kettle, and the limescale comes right off."
    segment = {"field": "body", "start": 0, "end": 26}
    segment["answers"] = [{"reply": 1, "start": 0, "end": len(tip)}]
    post = {
        "body": "How do I descale a kettle?",
        "replies": ["Same here!", tip],
        "segments": [segment],
    }
    _, [scores], _ = command(
        "evaluate", "answers", write([post]), "--in-thread", "--fast", "--json"
    )
    assert (scores["all"]["mixed"]["n"], scores["no answer"]["mixed"]["unanswered"]) == (2, 1)
    assert [row["overlap F1"] for row in scores["in the thread"].values()] == [1, 0]


def test_a_reader_can_be_made_to_answer(command, squad):
    gold = squad([("富士山の高さは？", "橋は1932年に佐藤健一が設計した。", None)])
    for options, recall in (((), 1), (("--always-answer",), 0)):
        _, [scores], _ = command("evaluate", "answers", gold, "--fast", "--json", *options)
        assert scores["no answer"]["mixed"]["recall"] == recall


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
