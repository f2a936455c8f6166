import pytest
from lxml import etree


def scored(text, *scores):
    """A post with a one-character segment for each score."""
    segments = [
        {"field": "body", "start": n, "end": n + 1, "type": "name", "score": score}
        for n, score in enumerate(scores)
    ]
    return {"body": text, "lang": "en", "segments": segments}


def test_least_confident_first(tool, export):
    posts = [scored("sure", 0.9), scored("mixed", 0.99, 0.3), scored("none"), scored("fair", 0.6)]
    foreign = {**scored("Pourquoi ?"), "lang": "fr"}
    path = export(tool, [*posts, posts[0], foreign, scored(" ")])
    assert tool.texts(path) == ["none", "mixed", "fair", "sure"]


def test_posts_without_a_segment_do_not_fill_a_limit(tool, export):
    posts = [scored(f"none {n}") for n in range(30)]
    posts += [scored(f"some {n}", n / 100) for n in range(60, 0, -1)]
    texts = tool.texts(export(tool, posts, "--limit", 5))
    assert texts[0].startswith("none")
    assert texts[1:] == ["some 1", "some 2", "some 3", "some 4"]
    assert len(tool.texts(export(tool, posts[:31], "--limit", 10))) == 10


def test_a_test_set_is_random_and_can_be_excluded(tool, export, command, write, tmp_path):
    posts = [scored(f"post {n}", n / 100) for n in range(1, 100)]
    test = export(tool, posts, "--random", "--limit", 20)
    assert max(int(text.split()[1]) for text in tool.texts(test)) > 50
    corrected, labelled = write(tool.accept(test), "corrected.jsonl"), tmp_path / "labelled.jsonl"
    command("import", corrected, "--approved", "-o", labelled)
    for held in (test, corrected, labelled):
        rest = tool.texts(export(tool, posts, "--exclude", held))
        assert sorted(rest + tool.texts(test)) == sorted(post["body"] for post in posts)


def test_posts_are_segmented_first_and_bring_nothing_else(tool, export):
    post = {"body": "Hello. How do I descale a kettle?", "email": "secret", "replies": ["secret"]}
    exported = export(tool, [post], "--fast").read_text()
    assert '"how-to"' in exported
    assert "secret" not in exported


def test_label_studio_counts_code_points_and_its_config_fits(label_studio, export, result):
    path = export(label_studio, [result])
    [task], config = label_studio.read(path), etree.parse(path.with_suffix(".xml"))
    text, marked = task["data"]["text"], []
    assert "\r" not in text
    for region in task["predictions"][0]["result"]:
        if region["type"] != "relation":
            value, [label] = region["value"], region["value"][region["type"]]
            assert config.xpath(f"*[@name='{region['from_name']}']/*[@value='{label}']")
            assert config.xpath(f"Text[@name='{region['to_name']}'][@value='$text']")
            marked.append((label, text[value["start"] : value["end"]]))
    assert {("core", "Any ideas?"), ("yes-no", "Is it safe?"), ("factoid", "Is it safe?")} < {
        *marked
    }


def test_doccano_counts_utf16_units(doccano, export, result):
    path = export(doccano, [result])
    assert path.read_bytes().isascii()  # or doccano may guess another encoding
    [example] = doccano.read(path)
    units = example["text"].encode("utf-16-le")
    marked = {
        entity["label"]: units[2 * entity["start_offset"] : 2 * entity["end_offset"]]
        for entity in example["entities"]
    }
    assert marked["core"].decode("utf-16-le") == "Any ideas?"
    assert marked["yes-no"] == marked["category: factoid"] == "Is it safe?".encode("utf-16-le")
    assert example["relations"] == [{"from_id": 1, "to_id": 0, "type": "repeats"}]


@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ({"reference": "a", "input": "b", "relation": "related"}, [], "--task relations"),
        ({"body": "Why?"}, ["--task", "answers"], "no result of `answer`"),
        ({"body": "Why?"}, ["--task", "relations"], "no result of `relate`"),
    ],
)
def test_the_wrong_task_writes_nothing(command, write, tmp_path, record, options, message):
    output = tmp_path / "out.jsonl"
    status, _, errors = command("export", "doccano", write([record]), "-o", output, *options)
    assert (status, output.exists()) == (1, False)
    assert message in errors


@pytest.mark.parametrize("taken", ["tasks.json", "tasks.xml"])
def test_no_file_is_overwritten(command, examples, tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    assert command("export", "label-studio", examples, "-o", tmp_path / "tasks.json")[0] == 2
    assert (tmp_path / taken).read_text() == "mine"
