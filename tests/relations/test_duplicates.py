import json
from dataclasses import replace

import numpy as np
import pytest

import toikake
from toikake.relations.duplicates import Duplicates
from toikake.relations.labels import RELATIONS
from toikake.relations.linking import Link, Occurrence
from toikake.relations.neighbours import nearest
from toikake.relations.questions import PostQuestions, Question
from toikake.relations.verdict import IDENTICAL, Relation

RUST = "How do I remove rust from a bike chain?"
RUST_AGAIN = "What is the best way to remove rust from a bicycle chain?"
VISA = "Do Canadians need a visa for Brazil?"


def ids(found):
    return [(pair.a.id, pair.b.id) for pair in found.pairs()]


@pytest.mark.parametrize(
    "posts",
    [
        [RUST, f"{VISA} Also, what is the best way to remove rust from a bicycle chain?"],
        [
            "おすすめのホラー映画を教えてください。",
            "確定申告の期限はいつですか？\nそれと、ホラー映画のおすすめは何ですか？",
        ],
    ],
)
def test_a_second_question_matches_another_posts_only_one(posts):
    [pair] = toikake.duplicates(posts).pairs()
    assert (pair.a.id, pair.a.segment, pair.b.id, pair.b.segment) == (1, 0, 2, 1)


@pytest.mark.parametrize(
    "posts",
    [
        ["What should I do?", "What should I do?"],
        ["どうすればいいですか？", "どうすればいいですか？"],
        ["My dog ate chocolate. What should I do?", "My laptop won't boot. What should I do?"],
        [
            {"title": "What should I do?", "body": body}
            for body in ("My dog is ill.", "I lost my passport.")
        ],
        ["I have a Canon printer. How do I reset it?", "I have an old iPhone. How do I reset it?"],
        [
            f"I just bought {thing}. How long does the battery last?"
            for thing in ("a Kindle", "an electric car")
        ],
        [
            "犬がチョコを食べました。どうすればいいですか？",
            "財布を落としました。どうすればいいですか？",
        ],
        [
            f"I have been offered {things}. What is the main difference in price between the two?"
            for things in ("a flat and a house", "a violin and a viola")
        ],
        ["革靴を買いました。これは洗えますか？", "羽毛布団をもらいました。これは洗えますか？"],
    ],
)
def test_equal_cores_do_not_match_by_their_words(posts):
    assert ids(toikake.duplicates(posts)) == []


def test_a_whole_question_matches_whatever_its_background():
    posts = [f"I commute daily. {RUST}", f"It rained all winter. {RUST}"]
    assert ids(toikake.duplicates(posts)) == [(1, 2)]


def test_copies_are_paired_with_the_first_alone():
    found = toikake.duplicates([VISA, *[RUST] * 30, RUST_AGAIN])
    assert ids(found) == [(2, later) for later in range(3, 33)]
    assert len(found.links) == 30
    assert found.redundant() == set(range(2, 32))
    assert ids(found.cut(1)) == [(2, later) for later in range(3, 32)]


def test_a_post_without_a_question_goes_by_its_title_else_its_text():
    notice = "The library is closed on Monday."
    posts = [{"title": notice, "body": "Thanks."}, notice, "", {"title": "", "body": " "}]
    [pair] = toikake.duplicates(posts).pairs()
    assert (pair.a.to_dict(), pair.b.id) == ({"id": 1, "segment": None, "text": notice}, 2)


def test_a_post_that_repeats_itself_is_matched_once():
    assert ids(toikake.duplicates([{"title": RUST, "body": f"It is old. {RUST}"}, RUST])) == [
        (1, 2)
    ]


def test_long_shots_past_the_effort_are_counted():
    posts = [RUST, RUST_AGAIN, "What gets corrosion off my bicycle?"]
    hasty, thorough = (toikake.duplicates(posts, effort=effort) for effort in (0, 10))
    assert (ids(hasty), len(hasty.links), hasty.unjudged) == ([(1, 2)], 1, 2)
    assert (len(thorough.links), thorough.unjudged) == (3, 0)


@pytest.fixture(scope="module")
def on_beer():
    """Unlike questions on one subject, and a last that asks the fourth again."""
    asked = """Why does {} foam|How is {} filtered
        |Who invented {}|How should I pour {}|Can I freeze {}
        |Why is {} bitter|What goes into {}|How do I cool {} quickly|Is {} taxed in Norway
        |What happens if I boil {}|Can dogs drink {}|How many calories does {} have
        |Why does {} smell of smoke|Which glass suits {}|How do I get {} stains out of a shirt
        |Can I take {} on a plane|Is {} vegan|Why is {} sold in brown bottles|Can I bake with {}
        |Does {} contain gluten|Why does {} give me hiccups|Is {} good for hair|Who exports most {}
        |How long does {} take to brew|Why is some {} cloudy|What cheese goes with {}
        |Why is {} dearer in pubs|Does {} kill slugs|Can I post {} abroad|What makes {} dark
        |How do I become a {} judge|Did monks really live on {}|Does sunlight spoil {}"""
    posts = [f"{question.strip().format('beer')}?" for question in asked.split("|")]
    return toikake.duplicates([*posts, "What is the right way to pour a beer?"])


def test_a_long_shot_must_stand_out_from_a_shared_subject(on_beer):
    assert (4, 34) in ids(on_beer)
    assert len(on_beer.links) < 2 * len(on_beer.posts)  # of ten neighbours each


@pytest.mark.xfail(reason="the model takes cloudy beer and dark beer for one question")
def test_a_shared_subject_makes_no_duplicate_at_all(on_beer):
    assert ids(on_beer) == [(4, 34)]


def judged(count, *links):
    """Posts 0, 1, 2... of one question each, linked as given."""
    question = Question(0, 0, "", "")
    at = [Occurrence(post, post, question) for post in range(count)]

    def verdict(name):
        return IDENTICAL if name == "copy" else Relation({r: 0.9 * (r == name) for r in RELATIONS})

    mirror = {"general": "specific", "specific": "general"}
    made = [Link(at[a], at[b], verdict(n), verdict(mirror.get(n, n))) for a, b, n in links]
    posts = [PostQuestions(post, (question,), (), 0) for post in range(count)]
    return Duplicates(posts, made, dict.fromkeys(RELATIONS, 0))


def clusters(found):
    return {c.head.id: [(m.b.id, m.relation) for m in c.members] for c in found.clusters()}


def test_the_widest_question_heads_its_cluster():
    found = judged(4, (0, 2, "general"), (1, 2, "general"), (0, 3, "copy"))
    assert clusters(found) == {2: [(0, "specific"), (1, "specific"), (3, "specific")]}


def test_a_chain_is_neither_one_cluster_nor_dropped_whole():
    found = judged(5, *[(n, n + 1, "equivalent") for n in range(4)])
    assert clusters(found) == {1: [(0, "equivalent"), (2, "equivalent")], 3: [(4, "equivalent")]}
    assert found.redundant() == {1, 3}


def test_a_long_shot_drops_no_post():
    found = judged(2, (0, 1, "equivalent"))
    doubtful = replace(found, links=[replace(found.links[0], closeness=0.8)])
    assert (ids(doubtful), doubtful.redundant()) == ([(0, 1)], set())


def test_candidates_are_those_of_exact_search():
    vectors = np.random.default_rng(0).normal(size=(400, 16)).astype("f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    exact = np.argsort(-vectors @ vectors.T)[:, 1:6]
    shared = [len({*a} & {*b}) for a, b in zip(nearest(vectors, 5), exact, strict=True)]
    assert np.mean(shared) / 5 > 0.95
    assert [list(nearest(vectors[:n], 5)) for n in range(3)] == [[], [[]], [[1], [0]]]


def test_the_command_writes_pairs_clusters_and_unique_posts(command, write, tmp_path):
    bodies = [RUST, RUST_AGAIN, f"{RUST} {VISA}", "How do I remove rust?", "What should I do?"]
    path = write([{"id": f"p{n}", "body": body, "n": n} for n, body in enumerate(bodies)])
    unique, grouped = tmp_path / "unique.jsonl", tmp_path / "clusters.jsonl"
    options = ["--unique", unique, "--clusters", grouped, "--also", "general", "--workers", 1]
    status, pairs, err = command("duplicates", path, *options)
    assert status == 0
    assert {(p["a"]["id"], p["b"]["id"], p["relation"]) for p in pairs} >= {
        ("p0", "p1", "equivalent"),
        ("p0", "p2", "equivalent"),
        ("p0", "p3", "general"),
    }
    assert [json.loads(line)["n"] for line in unique.read_text().splitlines()] == [0, 2, 3, 4]
    assert json.loads(grouped.read_text())["head"]["id"] == "p3"
    assert "too bare to match: 1" in err


def test_the_input_is_never_overwritten(command, write):
    path = write([{"body": RUST}])
    before = path.read_bytes()
    status, _, err = command("duplicates", path, "--unique", path)
    assert (status, path.read_bytes()) == (2, before)
    assert "both input and output" in err
