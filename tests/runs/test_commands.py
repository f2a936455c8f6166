"""The real commands go through the run mechanism."""

import pytest
from pyarrow import parquet

POST = {
    "body": "ケトルに白い塊が付きました。どうすれば取れますか？",
    "replies": [{"text": "クエン酸を入れて沸かすと取れます。"}],
}


@pytest.mark.parametrize(
    ("arguments", "record"),
    [
        (["segment", "--fast"], POST),
        (["classify"], {"question": "Why is tea brown?"}),
        (["relate"], {"reference": "Why is tea brown?", "input": "What colours tea?"}),
        (["answer"], POST),
    ],
    ids=["segment", "classify", "relate", "answer"],
)
def test_a_command_has_a_column_for_all_it_writes(command, write, tmp_path, arguments, record):
    output = tmp_path / "out.parquet"
    status, _, _ = command(*arguments, write([record, "bad"]), "-o", output, "--workers", 1)
    assert status == 3
    assert parquet.read_table(output)["extra"].to_pylist() == [None]
    assert "input.jsonl:2: not a JSON object" in (tmp_path / "out.parquet.rejects").read_text()
