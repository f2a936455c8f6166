import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.encoder.vocabulary import load_vocabulary
from toikake.segmenter.model.sentences import load_splitter
from toikake.tipqa.evaluation.questions import GoldQuestion, Neighbours
from toikake.tipqa.model.heads import INSETS
from toikake.tipqa.model.windows import Tokens, slide, tokenize
from toikake.tipqa.training.examples import ExampleMaker


@pytest.fixture(scope="module")
def vocabulary():
    return load_vocabulary(read_manifest(shipped_model("answers")).backbone)


@given(st.integers(1, 2000))
def test_windows_cover_every_token_and_overlap(length):
    parts = [part.ids for part in slide(Tokens("", list(range(length)), []), 320, 96)]
    assert {token for part in parts for token in part} == set(range(length))
    assert all(len(part) <= 320 for part in parts)
    assert all(parts[n][-96:] == parts[n + 1][:96] for n in range(len(parts) - 1))


def test_a_phrase_that_ends_inside_a_token_is_labelled_to_the_character(vocabulary):
    context = "橋は1932年に完成した。"
    gold = GoldQuestion("1", "いつ？", context, ((2, 7),), "phrase")
    [example] = ExampleMaker(vocabulary, load_splitter(), random.Random(0)).epoch([gold])
    spans = tokenize(vocabulary, context).spans
    (first, lead), (last, trail) = (divmod(edge, INSETS) for edge in example.edges)
    assert trail == 1
    assert context[spans[first][0] + lead : spans[last][1] - trail] == "1932年"


def test_neighbours_are_replies_to_other_posts_of_the_topic():
    questions = [
        GoldQuestion(str(n), "?", f"reply {n}", (), post=f"post {n}", topic=topic)
        for n, topic in enumerate("aaab")
    ]
    neighbours = Neighbours(questions, random.Random(0))
    assert {other.context for other in neighbours.draw(questions[0], 5)} == {"reply 1", "reply 2"}
    assert neighbours.draw(questions[3]) == []
