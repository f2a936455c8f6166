import json

import pytest


class LabelStudio:
    """What the tool does to a file between import and export, if every prediction is accepted."""

    name, suffix = "label-studio", ".json"

    def read(self, path):
        return json.loads(path.read_text())

    def accept(self, path):
        return [
            {
                "id": number,
                "data": task["data"],
                "annotations": [{"result": task["predictions"][0]["result"]}],
                "predictions": [number],
            }
            for number, task in enumerate(self.read(path), 1)
        ]

    def texts(self, path):
        return [task["data"]["text"] for task in self.read(path)]


class Doccano:
    name, suffix = "doccano", ".jsonl"

    def read(self, path):
        return [json.loads(line) for line in path.read_bytes().splitlines()]

    def accept(self, path):
        return [{"id": n, **example, "Comments": []} for n, example in enumerate(self.read(path))]

    def texts(self, path):
        return [example["text"] for example in self.read(path)]


@pytest.fixture
def label_studio():
    return LabelStudio()


@pytest.fixture
def doccano():
    return Doccano()


@pytest.fixture(params=["label_studio", "doccano"])
def tool(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def export(command, write, tmp_path):
    def run(tool, records, *options):
        path = tmp_path / f"export{len(list(tmp_path.iterdir()))}{tool.suffix}"
        status, _, errors = command("export", tool.name, write(records), "-o", path, *options)
        assert status == 0, errors
        return path

    return run


@pytest.fixture
def result():
    """Emoji and a CRLF stand before its segments, the second of which repeats the title."""
    title, body = "😢 How to descale?", "👨🏻‍🚒 Hi.\r\nIt is furred 𠮷.\r\nAny ideas? Is it safe?"

    def span(text):
        return [body.index(text), body.index(text) + len(text)]

    def segment(field, start, end, core, kind, category, repeats=None):
        place = {"field": field, "start": start, "end": end, "core": core}
        return {**place, "type": kind, "category": category, "repeats": repeats}

    whole, safe = span("It is furred 𠮷.\r\nAny ideas?"), span("Is it safe?")
    sentences = ["👨🏻‍🚒 Hi.", "It is furred 𠮷.", "Any ideas?", "Is it safe?"]
    return {
        "id": "p1",
        "lang": "en",
        "title": title,
        "body": body,
        "sentences": list(map(span, sentences)),
        "segments": [
            segment("title", 2, 17, [2, 17], "how-to", "instruction"),
            segment("body", *whole, span("Any ideas?"), "how-to", "instruction", repeats=0),
            segment("body", *safe, safe, "yes-no", "factoid"),
        ],
    }
