import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.segmenter.model.schemes import SCHEMES, Chunk, to_chunks, to_tags


@st.composite
def chunked(draw, least_gap=0):
    chunks, length = [], 0
    parts = st.tuples(st.integers(least_gap, 2), st.integers(1, 3), st.sampled_from(["a", "b-c"]))
    for gap, size, label in draw(st.lists(parts, max_size=6)):
        chunks.append(Chunk(length + gap, length + gap + size, label))
        length += gap + size
    return chunks, length + draw(st.integers(0, 2))


@pytest.mark.parametrize("scheme", SCHEMES[1:])
@given(chunked())
def test_round_trip(scheme, sample):
    assert to_chunks(to_tags(*sample, scheme)) == sample[0]


@given(chunked(least_gap=1))
def test_io_round_trips_chunks_that_do_not_touch(sample):
    assert to_chunks(to_tags(*sample, "IO")) == sample[0]


@pytest.mark.parametrize(
    ("scheme", "marks"),
    list(zip(SCHEMES, ["IIIOI", "IIBOI", "BIBOB", "IEIOI", "IEEOE", "BESOS"], strict=True)),
)
def test_each_scheme(scheme, marks):
    chunks = [Chunk(0, 2, "a"), Chunk(2, 3, "a"), Chunk(4, 5, "a")]
    assert "".join(tag[0] for tag in to_tags(chunks, 5, scheme)) == marks


def test_ill_formed_tags_still_give_chunks():
    assert to_chunks(["O", "I-a", "I-b", "E-b", "E-b"]) == [(1, 2, "a"), (2, 4, "b"), (4, 5, "b")]
