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


@pytest.mark.parametrize(
    ("post", "is_kept"),
    [
        ("この花の名前は何ですか？", False),
        ("庭で見つけました。添付の画像の虫は害虫ですか？", False),
        ("What is this plant?", False),
        ("Which part is broken in the attached photo?", False),
        ("この時期に植えられる野菜は何ですか？", True),
        ("画像を圧縮する方法を教えてください。", True),
        ("鍋を焦がしました。これは重曹で落ちますか？", True),
        ("How do I resize a photo?", True),
    ],
)
def test_a_question_about_something_unseen_makes_no_entry(post, is_kept):
    assert len(toikake.faq([post, post])) == is_kept


def test_conditions_that_follow_a_question_come_with_it():
    lines = ["おすすめの掃除機を教えてください。", "予算は二万円で、部屋は畳です。"]
    post = toikake.segment("\n".join([*lines, "よろしくお願いします。"]))
    assert standalone_wording(post, post.segments[0]).splitlines() == lines
