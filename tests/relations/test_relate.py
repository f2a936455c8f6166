import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toikake
from toikake.relations.labels import ENTAILING, RELATIONS, SWAPPED
from toikake.relations.model.features import GROUPS
from toikake.relations.model.syntax import parse_by_rule
from toikake.relations.model.verdict import reconcile

KETTLE = "How do I descale a kettle?"
PAIRS = [
    (
        "How do I remove rust from a bike chain?",
        "Best way to get rust off my bicycle chain?",
        "equivalent",
    ),
    ("How do I remove rust from a bike chain?", "How do I remove rust?", "general"),
    ("How do I remove rust?", "How do I remove rust from a bike chain?", "specific"),
    pytest.param(
        KETTLE,
        "How can I get limescale out of my kettle?",
        "equivalent",
        marks=pytest.mark.xfail(reason="the backbone does not know the word descale"),
    ),
    ("猫の爪の切り方を教えてください", "ネコの爪はどうやって切ればいいですか", "equivalent"),
    (
        "自転車のサビの落とし方を教えてください",
        "自転車の錆はどうやって取ればいいですか？",
        "equivalent",
    ),
    (KETTLE, "Who invented the electric kettle?", "unrelated"),
    (
        "自転車のサビの落とし方を教えてください",
        "自転車のサビはどうやって取ればいいですか？",
        "equivalent",
    ),
    ("おすすめの映画を教えてください", "おすすめのホラー映画を教えてください", "specific"),
    ("確定申告はいつまでに出せばいいですか？", "確定申告とは何ですか？", "presupposition"),
    ("猫の爪の切り方を教えてください", "東京で安いホテルはどこですか？", "unrelated"),
]


@pytest.mark.parametrize(("reference", "input", "relation"), PAIRS)
def test_a_pair_and_its_mirror_image(reference, input, relation):
    forward, backward = toikake.relate(reference, input), toikake.relate(input, reference)
    assert forward.relation == relation
    assert sum(forward.scores.values()) == pytest.approx(1, abs=1e-4)
    assert forward.usefulness == pytest.approx(1 - forward.scores["unrelated"], abs=1e-4)
    for name in ENTAILING:
        assert forward.scores[name] == backward.scores[SWAPPED[name][0]]
    assert toikake.relate(reference, input) == forward


shares = st.lists(st.floats(0.001, 1), min_size=6, max_size=6, unique=True)


@given(shares, shares)
def test_any_two_verdicts_are_made_to_agree(first, second):
    forward, backward = reconcile(np.divide(first, sum(first)), np.divide(second, sum(second)))
    assert sum(backward.scores.values()) == pytest.approx(1, abs=1e-4)
    tied = list(forward.scores.values()).count(max(forward.scores.values())) > 1
    if not tied and (forward.relation in ENTAILING or backward.relation in ENTAILING):
        assert (backward.relation,) == SWAPPED[forward.relation]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (KETTLE, KETTLE),
        (KETTLE, "how do i  descale a KETTLE"),
        ("ＰＣが重い？", "PCが重い"),
        ("a\0b", "a\0b"),
    ],
)
def test_a_question_is_equivalent_to_itself(text, same):
    assert toikake.relate(text, same).scores["equivalent"] == 1


@pytest.mark.parametrize(
    ("input", "message"),
    [
        ("", "empty"),
        (" ？\n", "empty"),
        (None, "empty"),
        (7, "must be text"),
        ("a " * 20_000, "30,000"),
    ],
    ids=range(5),
)
def test_what_is_no_question_is_refused(input, message):
    with pytest.raises(toikake.RecordError, match=f"`input`.*{message}"):
        toikake.relate(KETTLE, input)


def test_a_long_question_is_said_to_be_shortened():
    assert toikake.relate(KETTLE, "My kettle is furred up. " * 500).shortened
    assert not toikake.relate(KETTLE, "What is limescale?").shortened


def test_two_long_questions_are_not_alike_for_being_long():
    moving = (
        "Hi all, we are moving to the city next month with two children and a dog, and I have been "
        "told that rents have gone up a lot. Which districts would you recommend for a family?"
    )
    car = (
        "Hello everyone, my old car has started to make a grinding noise whenever I brake, and the "
        "garage wants a fortune just to look at it. Does anyone know an honest mechanic?"
    )
    assert toikake.relate(moving, car).usefulness < 0.05
    assert toikake.relate(moving, moving.replace("Hi all", "Hello")).relation == "equivalent"


def test_case_particles_give_the_arguments():
    assert parse_by_rule("猫が魚を食べました", "ja").arguments == {
        ("食べる", "が", "猫"),
        ("食べる", "を", "魚"),
    }
    assert parse_by_rule("前半です\0猫の名前は", "ja").triples >= {("名前", "の", "猫")}


def test_features_tell_who_does_what_to_whom():
    features = toikake.relate("猫が魚を食べる理由は？", "魚が猫を食べる理由は？").features
    assert features["bag-of-words.input"] == pytest.approx(1)
    assert features["predicate-arguments.input"] < 0.7


def test_synonyms_match_softly():
    features = toikake.relate("Where to buy?", "Where to purchase?").features
    assert features["tf-idf.input"] == 0
    assert 0.3 < features["bag-of-words.input"] < 1


def test_a_users_own_relation_survives(command, write):
    _, [result], _ = command(
        "relate", write([{"reference": KETTLE, "input": KETTLE, "relation": "mine"}])
    )
    assert (result["relation"], result["original_relation"]) == ("equivalent", "mine")


def test_the_command_explains_and_rejects(command, write):
    path = write([{"reference": KETTLE, "input": KETTLE, "n": 1}, {"reference": "", "input": "x"}])
    status, [result], err = command("relate", path, "--explain", "--workers", 1)
    assert (status, result["n"], result["relation"]) == (3, 1, "equivalent")
    assert tuple(result["scores"]) == RELATIONS
    assert {name.partition(".")[0] for name in result["features"]} == set(GROUPS)
    assert "input.jsonl:2: `reference` is empty" in err
