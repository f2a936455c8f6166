import csv
import io
import json

import pandas
import pytest
from pyarrow import parquet

from toikake.core.errors import RecordError
from toikake.corpora.shapes import SEGMENTED_POST_COLUMNS, Shape
from toikake.corpora.writing import Writer

SHAPE = Shape(SEGMENTED_POST_COLUMNS, rows="segments")
SEGMENTS = [{"text": "なぜ？", "core": [0, 3], "score": 1}, {"text": "=1+1", "repeats": 0}]
FULL = {"id": 7, "body": "b", "replies": [{"text": "r", "votes": 2}], "segments": SEGMENTS, "x": 1}
EMPTY = {"id": "e", "topic": ["odd"], "segments": []}


def rows(shape, *records):
    writer = Writer(shape, "csv")
    content = writer.header() + b"".join(map(writer.encode, records))
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def packed(*records):
    writer, file = Writer(SHAPE, "parquet"), io.BytesIO()
    writer.pack(io.BytesIO(b"".join(map(writer.encode, records))), file)
    return file


def test_json_lines_are_unescaped_utf8():
    assert Writer(SHAPE).encode({"a": "あ\ud800\0"}) == '{"a": "あ\ufffd\\u0000"}\n'.encode()
    with pytest.raises(RecordError, match="too large"):
        Writer(SHAPE).encode({"a": 1e999})


def test_csv_has_a_row_for_each_segment_and_loses_no_post():
    assert [
        (row["id"], row["index"], row["text"], row["core"]) for row in rows(SHAPE, FULL, EMPTY)
    ] == [
        ("7", "0", "なぜ？", "[0, 3]"),
        ("7", "1", "'=1+1", ""),
        ("e", "", "", ""),
    ]


@pytest.mark.parametrize("text", ["=A1", "+1", "-x", "@x", "\tx", "\rx", " =A1", "＝A1"])
def test_no_cell_is_a_formula(text):
    shape = Shape({"id": str, "answer": {"text": str, "score": float}})
    [row] = rows(shape, {"id": text, "answer": {"text": text, "score": -1.5}})
    assert row == {"id": f"'{text}", "answer.text": f"'{text}", "answer.score": "-1.5", "extra": ""}


def test_csv_does_not_grow_as_the_square_of_a_post():
    with pytest.raises(RecordError, match="write JSON Lines"):
        rows(SHAPE, {"body": "Why? " * 9_000, "segments": [{}] * 9_000})


def test_parquet_has_one_schema_and_keeps_other_keys():
    assert (
        parquet.read_schema(packed())
        == parquet.read_schema(packed(EMPTY))
        == parquet.read_schema(packed(FULL))
    )
    frame = pandas.read_parquet(packed(EMPTY, FULL))
    assert list(frame["id"]) == ["e", "7"]
    assert [segment["text"] for segment in frame["segments"][1]] == ["なぜ？", "=1+1"]
    assert list(map(json.loads, frame["extra"])) == [
        {"topic": ["odd"]},
        {"x": 1, "replies": [{"votes": 2}]},
    ]
