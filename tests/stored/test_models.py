import pytest

SEGMENT = ["segment", "inputs/site.jsonl"]
RELATE = ["relate", "inputs/pairs.jsonl"]


@pytest.mark.parametrize(
    ("expected", "arguments", "models"),
    [
        ("sentences", [*SEGMENT, "--fast"], ["sentences", "segments"]),
        ("segments-adapted", [*SEGMENT, "--fast"], ["sentences", "segments-adapted"]),
        ("types", SEGMENT, ["sentences", "segments", "types"]),
        ("classify", ["classify", "inputs/questions.jsonl"], ["types"]),
        ("relations", [*RELATE, "--explain"], ["relations"]),
        ("relations-adapted", RELATE, ["relations-adapted"]),
        ("answers", ["answer", "inputs/contexts.jsonl"], ["answers"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_gives_what_it_gave(command, lines, assert_holds, expected, arguments, models):
    options = [f"--model=models/{name}" for name in models]
    status, results, errors = command(*arguments, *options, "--workers", 1)
    assert status == 0, errors
    # Processors round int8 differently.
    assert_holds(results, lines(f"expected/{expected}.jsonl"), tolerance=0.03)
