import pytest

import toikake
from toikake.api.digest.standalone import standalone_answer, standalone_wording
from toikake.segmenter.model.sentences import load_splitter
from toikake.tipqa.model.outline import outline_of


@pytest.mark.parametrize(
    ("post", "wording"),
    [
        ({"title": "How do I descale a kettle?"}, "How do I descale a kettle?"),
        (
            {"title": "Old rice", "body": "Hello! My rice stood out all night. Is it safe?"},
            "Old rice\nMy rice stood out all night.\nIs it safe?",
        ),
        (
            {"body": "こんにちは。電気ケトルに白い塊が付きました。体に害はありますか？"},
            "電気ケトルに白い塊が付きました。\n体に害はありますか？",
        ),
    ],
)
def test_a_question_carries_its_subject(post, wording):
    segmented = toikake.segment(post)
    found = standalone_wording(segmented, segmented.segments[-1])
    assert "".join(found.split()) == "".join(wording.split())


def test_an_answer_reaches_to_the_next_answer_and_leaves_out_courtesies():
    parts = ["Hello!", "Buy acid.", "This removes scale.", "Rinse well.", "Heat makes scale."]
    text = " ".join([*parts, "Good luck!"])
    first, second = ((text.index(parts[n]), text.index(parts[n]) + len(parts[n])) for n in (2, 4))
    outline = outline_of(text, load_splitter())
    assert standalone_answer(outline, first, [first, second]) == " ".join(parts[1:4])
    assert standalone_answer(outline, second, [first, second]) == parts[4]
