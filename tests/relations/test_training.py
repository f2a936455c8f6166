import json
import shutil

import numpy as np
import pytest

import toikake
from toikake.core.models import shipped_model
from toikake.relations.labels import RELATIONS
from toikake.relations.model.parsers import from_dependencies
from toikake.relations.model.svm import DUELS, load_svm
from toikake.relations.pair_files import read_pairs
from toikake.relations.pairs import digest
from toikake.relations.training.svm import group_folds, train_svm

THINGS = [
    "kettle",
    "piano",
    "carpet",
    "camera",
    "tent",
    "violin",
    "saddle",
    "fridge",
    "kayak",
    "drill",
]


def labelled():
    return [
        {"reference": f"How do I clean a {thing}?", "input": input, "relation": relation}
        for thing in THINGS
        for input, relation in [
            (f"What is the way to clean a {thing}?", "equivalent"),
            (f"Where can I buy a {thing}?", "related"),  # as this user sees it
            ("Who won the cup in 1998?", "unrelated"),
        ]
    ]


def test_the_svm_repeats_itself_whatever_class_comes_first(tmp_path):
    rng = np.random.default_rng(0)
    centres = {"unrelated": -2, "equivalent": 0, "specific": 2}
    relations = list(centres) * 30
    rows = rng.normal([[centres[name]] * 3 for name in relations], 0.7)
    groups = [str(n // 3) for n in range(90)]
    svm = train_svm(rows, relations, groups)
    loaded = load_svm(tmp_path / "svm", svm.save(tmp_path / "svm"))
    probes = np.array([[-2.0] * 3, [0.0] * 3, [2.0] * 3])
    assert svm.probabilities(probes).argmax(axis=1).tolist() == [5, 0, 2]
    assert (
        train_svm(rows, relations, groups).probabilities(probes) == svm.probabilities(probes)
    ).all()
    assert loaded.probabilities(probes) == pytest.approx(svm.probabilities(probes), abs=1e-4)


@pytest.mark.parametrize(
    "relations", [["equivalent", "unrelated"], ["unrelated", "general", "related"]]
)
def test_libsvm_reads_our_file_and_agrees(tmp_path, relations):
    svmutil = pytest.importorskip("libsvm.svmutil")
    rows = np.random.default_rng(0).normal([[n % len(relations)] * 3 for n in range(60)], 0.7)
    svm = train_svm(rows, (relations * 30)[:60], list(map(str, range(60))))
    svm.save(tmp_path / "svm")
    labels, _, values = svmutil.svm_predict(
        [], rows.tolist(), svmutil.svm_load_model(str(tmp_path / "svm")), "-q"
    )
    columns = [n for n, duel in enumerate(DUELS) if {*duel} <= {*svm.support.labels}]
    assert svm.support.decision_values(rows)[:, columns] == pytest.approx(
        np.array(values), abs=1e-5
    )
    assert RELATIONS[int(labels[np.argmax(rows.sum(axis=1))])] == relations[-1]


@pytest.mark.parametrize("kept", [0, 60, 1_000, -400, -3])
def test_a_truncated_svm_is_refused(tmp_path, kept):
    model = shutil.copytree(shipped_model("relations"), tmp_path / "model")
    (model / "svm-0.model").write_bytes((model / "svm-0.model").read_bytes()[:kept])
    with pytest.raises(toikake.ModelError, match=r"svm-0\.model: missing or damaged"):
        toikake.relate("Why?", "How?", models=model)


def test_no_group_is_in_two_folds():
    groups = np.array([str(n % 11) for n in range(50)])
    folds = group_folds(groups.tolist())
    assert (len(folds), sum(len(set(groups[fold])) for fold in folds)) == (5, 11)
    assert (np.sum(folds, axis=0) == 1).all()


def test_adapting_learns_the_users_view_and_keeps_the_rest(command, write, tmp_path):
    model = tmp_path / "model"
    options = ["-o", model, "--base", "shipped", "--epochs", 0]
    assert command("train", "relations", write(labelled()), *options)[0] == 0
    assert (
        toikake.relate("How do I clean a sofa?", "Where can I buy a sofa?", models=model).relation
        == "related"
    )
    rust = "How do I remove rust from a bike chain?", "How do I remove rust?"
    assert toikake.relate(*rust, models=model).relation == "general"


def test_a_few_pairs_leave_the_model_near_its_base(command, write, tmp_path):
    few = [
        {"reference": f"How do I clean a {thing}?", "input": input.format(thing), "relation": name}
        for thing, input, name in zip(
            THINGS,
            [
                "Best way to clean my {}?",
                "How do I clean things?",
                "Will soap clean a {}?",
                "What is a {}?",
                "How do I dry a {}?",
                "Who won the cup in 1998?",
            ],
            RELATIONS,
            strict=False,
        )
    ]
    options = ["-o", tmp_path / "model", "--base", "shipped", "--epochs", 0]
    assert command("train", "relations", write(few), *options)[0] == 0
    pair = "How do I remove rust?", "What is the best way to remove rust?"
    adapted = toikake.relate(*pair, models=tmp_path / "model")
    assert adapted.scores == pytest.approx(toikake.relate(*pair).scores, abs=0.1)


def test_training_anew_and_evaluating(command, write, tmp_path):
    pytest.importorskip("peft")
    path, model = write(labelled()), tmp_path / "model"
    options = ["-o", model, "--layers", 1, "--epochs", 1, "--parser", "none"]
    assert command("train", "relations", path, *options)[0] == 0
    assert not list(model.glob("checkpoint*"))
    _, [scores], _ = command(
        "evaluate", "relations", path, "--model", model, "--ablation", "--json"
    )
    assert scores["real"]["accuracy"] > 0.9 > scores["majority"]["accuracy"]
    assert (
        scores["ablation"]["the paper's four"]["macro_f1"]
        > scores["ablation"]["majority"]["macro_f1"]
    )
    assert sum(scores["confusion"]["related"].values()) == len(THINGS)


def test_one_relation_is_too_little_to_learn_from(command, write, tmp_path):
    options = ["-o", tmp_path / "model", "--base", "shipped"]
    status, _, err = command("train", "relations", write(labelled()[::3]), *options)
    assert status == 1
    assert "needs two relations" in err


def test_a_dumps_links_become_pairs(tmp_path):
    rows = [
        f'<row Id="{n}" PostTypeId="1" Title="Is a {t} heavy?" Body="" />'
        for n, t in enumerate(THINGS)
    ]
    (tmp_path / "Posts.xml").write_text(f"<posts>{''.join(rows)}</posts>")
    links = [(1, 0, 3), (1, 0, 1), (2, 3, 1), (4, 99, 3)]
    rows = [f'<row PostId="{a}" RelatedPostId="{b}" LinkTypeId="{kind}" />' for a, b, kind in links]
    (tmp_path / "PostLinks.xml").write_text(f"<postlinks>{''.join(rows)}</postlinks>")
    duplicate, link, *unlinked = read_pairs([tmp_path])
    assert (duplicate.input, duplicate.relation) == ("Is a kettle heavy?", "equivalent")
    assert (link.reference, link.relation) == ("Is a carpet heavy?", "related")
    assert {pair.relation for pair in unlinked} == {"unrelated"}
    assert read_pairs([tmp_path / "PostLinks.xml"]) == read_pairs([tmp_path])


def test_tables_and_offsets_are_read(write, tmp_path):
    table = tmp_path / "pairs.csv"
    table.write_text("A;B;Label\nx?;y?;TRUE\nx?;z?;0\nx?;w?; General\n", encoding="utf-8-sig")
    assert [pair.relation for pair in read_pairs([table])] == ["equivalent", "unrelated", "general"]

    posts = write([{"body": "Hi. Why?"}], "posts.jsonl")
    labels = write([{"reference": [digest("Hi. Why?"), 4, 8], "input": "How?", "relation": "R"}])
    assert read_pairs([labels], [posts])[0].reference == "Why?"
    parts = [[digest("Hi. Why?"), 4, 8], [digest("Hi. Why?"), 0, 2]]
    joined = write([{"reference": "How?", "input": parts, "relation": "R"}], "joined.jsonl")
    assert read_pairs([joined], [posts])[0].input == "Why? Hi"
    with pytest.raises(toikake.InputError, match=r":1: .*--texts"):
        read_pairs([labels])
    with pytest.raises(toikake.InputError, match=":1: unknown relation 'same'"):
        read_pairs([write([{"reference": "x", "input": "y", "relation": "same"}])])


@pytest.mark.parametrize("heading", ["Is Duplicate", "relation_type", "Class", "ラベル", "関係"])
def test_the_label_has_many_headings(tmp_path, heading):
    table = tmp_path / "pairs.csv"
    table.write_text(f"a,b,{heading}\nx?,y?,１\nx?,z?,unrelated\n", encoding="utf-8")
    assert [pair.relation for pair in read_pairs([table])] == ["equivalent", "unrelated"]


def test_no_pair_becomes_a_link_for_want_of_a_label(write):
    pairs = [{"a": "x?", "b": "y?", "mine": 1}, {"a": "x?", "b": "z?", "mine": 0}]
    with pytest.raises(toikake.InputError, match="`mine` looks like the label"):
        read_pairs([write(pairs)])
    with pytest.raises(toikake.InputError, match=":2: no `label`"):
        read_pairs([write([pairs[0] | {"label": 1}, pairs[1]])])
    said = []
    read_pairs([write(pairs[:1])], warn=said.append)
    read_pairs([write([pairs[0] | {"relation": "G", "scores": {}}])], warn=said.append)
    assert "every pair counts as a duplicate" in said[0]
    assert "predictions" in said[1]


def test_a_model_that_needs_a_parser_says_so(tmp_path):
    model = shutil.copytree(shipped_model("relations"), tmp_path / "model")
    manifest = json.loads((model / "manifest.json").read_text())
    assert manifest["settings"]["parsers"] == []
    manifest["settings"]["parsers"] = ["en_absent_parser"]
    (model / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(toikake.ModelError, match="needs the spaCy parser en_absent_parser"):
        toikake.relate("Why?", "How?", models=model)


def test_a_dependency_tree_gives_triples():
    spacy = pytest.importorskip("spacy")
    words = ["cut", "stale", "bread", "with", "scissors"]
    tree = spacy.tokens.Doc(
        spacy.vocab.Vocab(),
        words,
        lemmas=words,
        pos=["VERB", "ADJ", "NOUN", "ADP", "NOUN"],
        heads=[0, 2, 0, 0, 3],
        deps=["ROOT", "amod", "dobj", "prep", "pobj"],
    )
    parse = from_dependencies(tree)
    assert parse.arguments == {("cut", "dobj", "bread"), ("cut", "with", "scissors")}
    assert parse.triples - parse.arguments == {("bread", "amod", "stale")}
