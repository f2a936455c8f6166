import io
import os
import subprocess
import sys

import pytest
from rich.console import Console

import toikake
from toikake.cli.segment_views import post_view
from toikake.core.segments import as_labelled


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )


def test_segment_writes_what_the_api_gives(command, examples):
    status, records, _ = command("segment", examples.parent, "--workers", 1)
    assert status == 0
    assert records == [result.to_dict() for result in toikake.segment_many(toikake.read(examples))]


def test_plain_text_from_a_pipe():
    call = [sys.executable, "-m", "toikake", "segment", "-", "--fast"]
    ended = subprocess.run(call, input="空はなぜ青いのですか？\n".encode(), capture_output=True)
    assert '"type":"reason"' in ended.stdout.decode().replace(" ", "")


def test_classify_rejects_an_empty_question_and_goes_on(command, write):
    questions = write([{"question": ""}, {"question": "Why is ice slippery?", "n": 1}])
    status, [record], errors = command("classify", questions)
    assert (status, record["type"], record["n"]) == (3, "reason", 1)
    assert "input.jsonl:1: the question is empty" in errors


def test_stats_of_posts_equal_those_of_their_results(command, examples, write):
    _, results, _ = command("segment", examples, "--fast")
    _, [of_results], _ = command("stats", write(results), "--json")
    _, [of_posts], _ = command("stats", examples, "--fast", "--json")
    assert of_posts == of_results
    segments = [segment for result in results for segment in result["segments"]]
    assert of_posts["questions"] == sum(s["repeats"] is None for s in segments) < len(segments)
    assert of_posts["questions in a post"]["0"] == {"count": 1, "share": 1 / len(results)}


def test_stats_of_questions(command, write):
    questions = write([{"question": "Why is ice slippery?"}, {"question": "Who wrote Emma?"}])
    _, [stats], _ = command("stats", questions, "--json")
    assert stats["categories"]["reason"] == {"count": 1, "share": 0.5}


def test_the_terminal_view_colours_by_type_and_keeps_markup_as_text():
    result = toikake.segment("[bold]Hello[/bold]. Why is ice slippery?", fast=True).to_dict()
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard")
    console.print(post_view(as_labelled(result)))
    assert "[bold]Hello[/bold]" in console.file.getvalue()
    assert "33mWhy is ice slippery?" in console.file.getvalue()


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import toikake.cli", ["numpy", "rich", "fugashi"]),
        ("toikake.segment('なぜ？', fast=True)", ["onnxruntime", "huggingface_hub", "sklearn"]),
        ("toikake.segment('なぜ？')", ["torch", "transformers", "spacy"]),
    ],
)
def test_nothing_heavy_is_imported_without_need(code, absent):
    ended = python(f"import sys, toikake; {code}; print([m for m in {absent} if m in sys.modules])")
    assert ended.stdout == "[]\n"


def test_offline_with_an_empty_cache_names_the_ways_out(tmp_path, examples):
    code = f"from toikake.cli.main import main; main(['segment', {str(examples)!r}])"
    empty = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "TOIKAKE_CACHE"], str(tmp_path))
    ended = python(code, HF_HUB_OFFLINE="1", **empty)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 1
    assert "hf download" in line
    assert "--fast" in line


@pytest.mark.parametrize(
    ("verb", "record", "own"),
    [
        ("segment", {"body": "Why is it hot?"}, {"lang": "Python", "segments": "retail"}),
        ("classify", {"question": "Why is it hot?"}, {"type": "bug", "category": "kitchen"}),
        ("answer", {"body": "Why is it hot?"}, {"lang": "Python"}),
        ("answer", {"question": "Why is it hot?", "context": "It boiled."}, {"answer": "Mine."}),
    ],
)
def test_a_users_own_columns_survive_even_a_second_run(command, write, verb, record, own):
    _, [result], _ = command(verb, write([record | own]), "--workers", 1)
    assert {key: result[f"original_{key}"] for key in own} == own
    assert all(result[key] != value for key, value in own.items())
    assert command(verb, write([result]), "--workers", 1)[1] == [result]


def test_stats_takes_no_users_type_for_ours(command, write):
    question = {"question": "How do I descale a kettle?", "type": "bug", "category": "reason"}
    _, [summary], _ = command("stats", write([question]), "--json", "--workers", 1)
    assert "bug" not in summary["types"]
    assert summary["types"]["how-to"]["count"] == 1
