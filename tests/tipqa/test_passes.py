"""How often the encoder runs for a thread, and that what is spared changes no answer."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toikake.api.answering import Answerer
from toikake.core.post import Reply

QUESTION = "How do I remove limescale from my kettle?"
TIP = "Boil some white vinegar in the kettle, then rinse, and the limescale is gone."
TEXTS = [TIP, "Citric acid dissolves limescale: boil a spoonful.", "Same here!", "Try lemon.", ""]


@pytest.fixture
def counted():
    """The shipped reader, and a list that grows with each of its passes."""
    reader, passes = Answerer().reader, []

    def encode(ids, marks):
        passes.append(ids)
        return reader.model.encode(ids, marks)

    return replace(reader, model=replace(reader.model, encode=encode)), passes


def test_a_reply_is_read_once_for_a_question(counted):
    reader, passes = counted
    post = f"Our water is hard. {QUESTION}"
    reader.rank_all([QUESTION, QUESTION], post, list(map(Reply, TEXTS[:3])), top=3)
    assert len(passes) == 3


def test_a_reply_that_can_no_longer_place_is_not_read(counted):
    reader, passes = counted
    replies = [Reply(TEXTS[1], votes=0), Reply(TIP, votes=500, accepted=True)]
    [found] = reader.answer_all([QUESTION], QUESTION, replies)
    assert (found.reply, len(passes)) == (1, 1)


@pytest.mark.parametrize("before", [0, 120])
def test_a_long_reply_is_read_as_far_as_its_answer(counted, before):
    reader, passes = counted
    filler = ["We went to the seaside last week."] * 120
    reply = Reply(" ".join([*filler[:before], TIP, *filler[before:]]))
    [found] = reader.answer_all([QUESTION], QUESTION, [reply])
    assert TIP in found.text
    assert (len(passes) > 1) == bool(before)


@settings(max_examples=30)
@given(
    st.lists(
        st.builds(Reply, st.sampled_from(TEXTS), votes=st.integers(-2, 30), accepted=st.booleans()),
        max_size=5,
    ),
    st.integers(1, 3),
)
def test_the_best_answers_are_those_of_reading_every_reply(replies, top):
    reader = Answerer().reader
    [every] = reader.rank_all([QUESTION], QUESTION, replies, top=len(replies) + 1)
    assert reader.rank_all([QUESTION], QUESTION, replies, top=top) == [every[:top]]
