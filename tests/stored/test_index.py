from pathlib import Path

import pytest

import toikake

DESCALING = "How do I descale a kettle?"


def test_every_post_is_there_with_its_replies(lines):
    posts = lines("inputs/posts.jsonl")
    with toikake.Index("index") as index:
        assert len(index) == len(posts)
        for position, post in enumerate(posts, 1):
            kept = index.post(post.get("id", position))
            assert (kept.id, kept.topic or None) == (post.get("id", position), post.get("topic"))
            assert (kept.title, kept.body) == (post.get("title", ""), post.get("body", ""))
            assert [r.text for r in kept.replies] == [r["text"] for r in post.get("replies", [])]


def test_a_search_finds_its_posts_and_no_removed_one():
    with toikake.Index("index") as index:
        for question, id in [
            (DESCALING, "kettle-en"),
            ("電気ケトルの底に付いた白い塊を取る方法を教えてください。", "limescale-ja"),
            ("How long does green tea keep?", 101),
        ]:
            assert (id, "equivalent") in [(m.id, m.relation) for m in index.search(question)]
        assert "gone" not in [match.id for match in index.search("Where can I rent a tandem?")]


def test_it_answers_from_its_replies():
    assert "vinegar" in toikake.answer(DESCALING, index="index").answer.text


def test_it_takes_new_posts_and_gives_up_old_ones(command, lines, write):
    new = write([{"id": "new", "title": "Where can I rent a tandem?"}])
    assert command("index", "add", "index", new, "--workers", 1)[0] == 0
    assert command("index", "remove", "index", "kettle-en")[0] == 0
    with toikake.Index("index") as index:
        assert len(index) == len(lines("inputs/posts.jsonl"))
        assert index.search("Where can I rent a tandem?")[0].id == "new"
        assert "kettle-en" not in [match.id for match in index.search(DESCALING)]


def test_one_of_a_users_own_model_opens_with_that_model():
    with toikake.Index("index-own-model", models="models/relations") as index:
        found = {match.id: match for match in index.search("How do I clean a tent?")}
        assert (len(index), found["tent"].relation, found["tent"].score) == (5, "equivalent", 1)


def test_a_failed_upgrade_leaves_it_as_it_was(monkeypatch):
    def fail(*arguments):
        raise OSError("the disk is full")

    before = Path("index/index.sqlite").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("toikake.relations.search.store.Store.insert", fail)
        with pytest.raises(OSError, match="disk is full"):
            len(toikake.Index("index"))
    assert Path("index/index.sqlite").read_bytes() == before
    assert toikake.Index("index").search(DESCALING).found


def test_adding_its_file_again_replaces_its_posts(command, lines):
    assert command("index", "add", "index", "inputs/posts.jsonl", "--workers", 1)[0] == 0
    assert len(toikake.Index("index")) == len(lines("inputs/posts.jsonl"))
