import pytest

import toikake
from toikake.core.clustering import connected_groups

KETTLE = "Fill the kettle with vinegar and water, boil it, and rinse the limescale away."
POSTS = [
    {"id": "a", "title": "How do I get limescale out of a kettle?", "replies": [KETTLE]},
    {
        "id": "b",
        "title": "how do I get limescale out of a kettle",
        "url": "https://example.com/b",
        "replies": [{"text": KETTLE, "votes": 9}],
    },
    {"id": "c", "title": "How can I remove limescale from my kettle?", "replies": [KETTLE]},
    {"id": "d", "title": "Why is the sky blue?", "replies": ["Because air scatters blue light."]},
    {"id": "e", "title": "How long does green tea keep?", "replies": ["Tea keeps for a year."]},
    {"id": "f", "title": "Where can I buy a bicycle?"},
]


def test_duplicates_are_merged_into_the_best_answered():
    rows = {row.asking.id: row.to_dict() for row in toikake.export_pairs(POSTS)}
    assert rows.keys() - {"c"} == {"b", "d", "e"}
    assert "a" in rows["b"]["duplicates"]
    assert (rows["b"]["answer"], rows["b"]["answer_url"]) == (KETTLE, "https://example.com/b")


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
def test_a_split_keeps_duplicates_and_marked_ones_together(share):
    posts = [*POSTS[:4], POSTS[4] | {"duplicate_of": ["d"]}]
    rows = toikake.export_pairs(posts, split=share)
    for ids in ("abc", "de"):
        assert len({row.split for row in rows if row.asking.id in ids}) == 1


def test_filters():
    assert [row.asking.id for row in toikake.export_pairs(POSTS, types="reason")] == ["d"]
    assert toikake.export_pairs(POSTS, min_score=1) == []
    with pytest.raises(toikake.InputError, match="how-to"):
        toikake.export_pairs(POSTS, types=["how"])


def test_datasets_loads_both_sides_as_chat(command, write, tmp_path):
    datasets = pytest.importorskip("datasets")
    folder = tmp_path / "set"
    options = "--split", 0.3, "--chat", "--workers", 1, "-o", folder / "pairs.parquet"
    assert command("export", "pairs", write(POSTS), *options)[0] == 0
    sides = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert {name: set(rows["split"]) for name, rows in sides.items()} == {
        "train": {"train"},
        "test": {"test"},
    }
    assert [turn["role"] for turn in sides["test"][0]["messages"]] == ["user", "assistant"]


def test_groups_follow_any_chain():
    groups = connected_groups([[5, 4], [2], [], [3, 1], [4, 3]])
    assert groups == {1: 1, 2: 2, 3: 1, 4: 1, 5: 1}
