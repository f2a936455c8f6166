import json
import multiprocessing
from dataclasses import replace

import pytest

import toikake
from toikake.relations.labels import RELATIONS
from toikake.relations.model.verdict import Relation
from toikake.relations.search.collection import Collected, Collection, Occurrence, open_collection
from toikake.relations.search.duplicates import Duplicates
from toikake.relations.search.linker import Linker
from toikake.relations.search.linking import Link
from toikake.relations.search.model import CERTAIN, Judgement
from toikake.relations.search.questions import Question
from toikake.relations.search.searcher import Searcher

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


@pytest.mark.xfail(reason="the classifier takes unlike stories for unlike subjects")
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
    assert (pair.a.to_dict(), pair.b.id) == (
        {"id": 1, "source": None, "segment": pair.a.segment, "text": notice},
        2,
    )


def test_a_post_that_repeats_itself_is_matched_once():
    assert ids(toikake.duplicates([{"title": RUST, "body": f"It is old. {RUST}"}, RUST])) == [
        (1, 2)
    ]


def test_long_shots_past_the_effort_are_counted():
    posts = [RUST, RUST_AGAIN, VISA]
    hasty, thorough = (toikake.duplicates(posts, also="related", effort=e) for e in (0, 10))
    assert (ids(hasty), len(hasty.links), hasty.unjudged) == ([(1, 2)], 1, 2)
    assert (len(thorough.links), thorough.unjudged) == (3, 0)


@pytest.mark.parametrize(
    "posts",
    [
        ["How do I turn a JPEG into a PNG?", "How do I turn a PNG into a JPEG?"],
        ["札幌から福岡への始発便は何時ですか？", "福岡から札幌への始発便は何時ですか？"],
        ["What does grep -v do?", "What does grep -V do?"],
        ["How do I lock the keypad?", "How do I unlock the keypad?"],
        ["猫にぶどうをあげても平気ですか？", "猫にりんごをあげても平気ですか？"],
        ["Is version 2.4 still supported?", "Is version 3.1 still supported?"],
        [
            f"### Describe the bug\n{bug}\n### Is this a regression?\nYes"
            for bug in ("Fonts blur.", "Sync stalls.")
        ],
    ],
)
def test_lookalikes_both_survive(posts):
    assert toikake.duplicates(posts).redundant() == set()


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


def test_a_rewording_stands_out_from_a_shared_subject(on_beer):
    assert ids(on_beer.cut(0.7)) == [(4, 34)]


def test_a_shared_subject_makes_no_duplicate(on_beer):
    assert ids(on_beer) == [(4, 34)]


def judged(count, *links):
    """Posts 0, 1, 2... of one question each, linked as given."""
    question = Question(0, 0, "", "")
    at = [Occurrence(post, post, None, question) for post in range(count)]

    def link(a, b, name):
        if name == "copy":
            return Link(at[a], at[b])
        mirrored = {"general": "specific"}.get(name, name)
        both = (Relation({r: 0.95 * (r == n) for r in RELATIONS}) for n in (name, mirrored))
        sure = Judgement(0.95, 0.95 if name == mirrored else 0.1)
        return Link(at[a], at[b], *both, (sure, sure), is_copy=False)

    return Duplicates({one.post: (one,) for one in at}, [link(*one) for one in links])


def clusters(found):
    return {c.head.id: [(m.b.id, m.relation) for m in c.members] for c in found.clusters()}


def test_the_widest_question_heads_its_cluster():
    found = judged(4, (0, 2, "general"), (1, 2, "general"), (0, 3, "copy"))
    assert clusters(found) == {2: [(0, "specific"), (1, "specific"), (3, "specific")]}


def test_a_chain_is_neither_one_cluster_nor_dropped_whole():
    found = judged(5, *[(n, n + 1, "equivalent") for n in range(4)])
    assert clusters(found) == {1: [(0, "equivalent"), (2, "equivalent")], 3: [(4, "equivalent")]}
    assert found.redundant() == {1, 3}


def test_a_pair_that_is_merely_likely_drops_no_post():
    found = judged(2, (0, 1, "equivalent"))
    doubtful = replace(
        found, links=[replace(found.links[0], judgements=(CERTAIN, Judgement(0.99, 0.7)))]
    )
    assert (ids(doubtful), doubtful.redundant()) == ([(0, 1)], set())


def test_the_command_writes_pairs_clusters_and_unique_posts(command, write, tmp_path):
    bodies = [RUST, RUST.lower(), f"{RUST} {VISA}", "How do I remove rust?", "What should I do?"]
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


@pytest.mark.parametrize("name", ["unique.csv", "unique.parquet", "unique.jsonl"])
def test_unique_loses_no_reply_and_no_cell(command, tmp_path, name):
    cold, long = (
        "-5 degrees outside: will my pipes burst?",
        "Why does it leak " + "so much " * 5_100,
    )
    rows = ["id,question,answer", f"1,{RUST},", f"2,{RUST},Oil it.", f"3,{RUST},Scrub it."]
    (tmp_path / "in.csv").write_text("\n".join([*rows, f"4,{cold},No.", f"5,{long},Tape it."]))
    assert (
        command("duplicates", tmp_path / "in.csv", "--unique", tmp_path / name, "--workers", 1)[0]
        == 0
    )
    assert [
        ((post.get("title") or "") + post["body"], [reply["text"] for reply in post["replies"]])
        for post in toikake.read(tmp_path / name)
    ] == [(RUST, ["Oil it.", "Scrub it."]), (cold, ["No."]), (long, ["Tape it."])]


def test_unique_keeps_a_post_that_is_past_the_limit(command, write, tmp_path):
    posts = [{"id": "huge", "body": "x " * 100_001}, {"id": "rust", "body": RUST}]
    status, _, err = command("duplicates", write(posts), "--unique", tmp_path / "out.jsonl")
    assert (status, "post huge: 200,002 characters" in err) == (3, True)
    assert [post["body"] for post in toikake.read(tmp_path / "out.jsonl")] == [
        p["body"] for p in posts
    ]


def test_results_name_their_sources_and_keep_them_apart(command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write([{"id": 1, "body": RUST}], "a.jsonl")
    write([{"id": 1, "body": VISA}, {"id": 2, "body": RUST}], "b.jsonl")
    _, [pair], _ = command("duplicates", "a.jsonl", "b.jsonl", "--unique", "both.jsonl")
    assert [(pair[side]["source"], pair[side]["id"]) for side in "ab"] == [
        ("a.jsonl", 1),
        ("b.jsonl", 2),
    ]
    with toikake.Index("index") as index:
        index.add(toikake.read("both.jsonl"))
        assert [post.body for post in index] == [RUST, VISA]


def test_the_input_is_never_overwritten(command, write):
    path = write([{"body": RUST}])
    before = path.read_bytes()
    status, _, err = command("duplicates", path, "--unique", path)
    assert (status, path.read_bytes()) == (2, before)
    assert "both input and output" in err


@pytest.mark.parametrize(
    ("stage", "name"), [(Collection, "add"), (Linker, "look"), (Linker, "judge")]
)
def test_a_stopped_run_goes_on_to_the_same_result(
    command, write, tmp_path, monkeypatch, stage, name
):
    monkeypatch.setattr("toikake.runs.destinations.SAVE_SECONDS", 0)
    monkeypatch.setattr("toikake.runs.work._CHUNK_RECORDS", 1)
    monkeypatch.setattr("toikake.relations.search.linking._CHUNK", 1)
    bodies = [RUST, VISA, RUST_AGAIN, "Do Canadians need visas for Brazil?", RUST, "Why?"]
    arguments = "duplicates", write([{"body": body} for body in bodies]), "--workers", 1
    arguments += "--also", "related", "--threshold", 0
    work, calls = getattr(stage, name), []

    def counted(self, item):
        calls.append(item)
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        return work(self, item)

    monkeypatch.setattr(stage, name, counted)
    stop_at = 0
    command(*arguments, "-o", tmp_path / "whole.jsonl")
    unbroken, stop_at = len(calls), 3
    calls.clear()
    assert command(*arguments, "-o", tmp_path / "stopped.jsonl")[0] == 130
    assert command(*arguments, "-o", tmp_path / "stopped.jsonl")[0] == 0
    assert len(calls) == unbroken + 1
    assert (tmp_path / "stopped.jsonl").read_text() == (tmp_path / "whole.jsonl").read_text() != ""
    assert not list(tmp_path.glob("*.unfinished"))


def test_a_post_that_is_given_again_is_held_once(tmp_path):
    posts = [Collected(toikake.Post(body=str(number), id=number)) for number in range(4)]
    for start, end in ((0, 3), (1, 4)):
        with open_collection(tmp_path) as collection:
            collection.resume_after(start)
            for post in posts[start:end]:
                collection.add(post)
            collection.commit()
            assert [record["id"] for record in collection.records()] == list(range(end))


def test_a_worker_sees_what_this_process_sees(tmp_path):
    searcher = Searcher(threads=1)
    with open_collection(tmp_path) as collection:
        for post in (toikake.Post(body=body) for body in (RUST, VISA, RUST_AGAIN)):
            collection.add(Collected(post, searcher.profile(post)))
        collection.commit()
        look = Linker(collection.store, searcher, ["equivalent"], 6).look
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(look, [3]) == look(3)
        assert [(a.key, b.key) for a, b, _ in look(3).hopeful] == [(1, 3)]
