"""`evaluate answers`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from toikake.cli.options import DeviceOption, FastOption, JsonOption, SeedOption
from toikake.cli.printing import print_scores, with_progress
from toikake.cli.training import TextsOption
from toikake.core.errors import CallError, ModelError, require_torch
from toikake.core.manifest import read_manifest
from toikake.core.models import SHIPPED, find_model, shipped_model
from toikake.core.segments import Style
from toikake.core.terminal import say
from toikake.runs.step import RunOptions
from toikake.tipqa.evaluation.questions import GoldQuestion

if TYPE_CHECKING:
    from toikake.core.models import Device
    from toikake.tipqa.evaluation.scores import Answers
    from toikake.tipqa.evaluation.systems import System

SpanOption = Annotated[
    Style | None,
    typer.Option("--span", help="The kind of answer, instead of telling it from the context."),
]


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def evaluate_answers(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE[:N]...", help="Labelled posts or SQuAD files; each is a condition."
        ),
    ] = None,
    models: Annotated[
        list[Path] | None, _option("DIR|shipped", "A reader to score. Repeatable.", "--model")
    ] = None,
    predictions: Annotated[
        list[Path] | None, _option("FILE", "Another system's answers, by id. Repeatable.")
    ] = None,
    sheet: Annotated[Path | None, _option("FILE", "Write a blind sheet for judging.")] = None,
    verdicts: Annotated[
        list[Path] | None, _option("FILE", "Score a filled-in sheet. Repeat for each judge.")
    ] = None,
    key: Annotated[
        Path | None, _option("FILE", "The sheet's key, if it is not to lie beside the sheet.")
    ] = None,
    neighbours: Annotated[
        bool, typer.Option("--neighbours", help="Also test with replies to other posts.")
    ] = False,
    in_thread: Annotated[
        bool, typer.Option("--in-thread", help="Also answer with the post and all its replies.")
    ] = False,
    always_answer: Annotated[
        bool, typer.Option("--always-answer", help="Readers never say that there is no answer.")
    ] = False,
    span: SpanOption = None,
    texts: TextsOption = None,
    fast: FastOption = False,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score readers and other systems in each condition, beside the whole reply."""
    if not files and not verdicts:
        raise CallError("nothing to score; name labelled files, or give --verdicts")
    from toikake.segmenter.model.pipeline import load_segmenter
    from toikake.tipqa.evaluation import judging, sheets, systems, threads
    from toikake.tipqa.evaluation import scores as evaluation
    from toikake.tipqa.evaluation.gold import read_gold
    from toikake.tipqa.model.reader import load_reader

    if sheet:
        _check_new_sheet(sheet, key or sheets.key_path(sheet), bool(files))
    scores = judging.verdict_scores(_by_name(verdicts), None if sheet else key) if verdicts else {}
    gold = read_gold(files or (), texts or (), seed)
    labelled = any(question.answers is not None for file in gold for question in file.questions)
    if gold and not labelled and not sheet:
        raise CallError(f"{gold[0].path}: no gold answers; give --sheet to have a person judge")
    given = [shipped_model("answers") if str(model) == SHIPPED else model for model in models or ()]
    folders = [folder for folder in given if read_manifest(folder).task == "answers"]
    others = [folder for folder in given if folder not in folders]
    if gold and not folders and not predictions:
        folders = [shipped_model("answers")]
    readers = {name: load_reader(path, device) for name, path in _by_regime(folders).items()}
    if always_answer:
        readers = {
            name: replace(reader, thresholds=dict.fromkeys(reader.thresholds, 0.0))
            for name, reader in readers.items()
        }
    live = {name: systems.reader_system(reader, span) for name, reader in readers.items()}
    stored = {name: systems.file_system(path) for name, path in _by_name(predictions or ()).items()}
    baseline = {systems.BASELINE: systems.whole_reply}
    answers, tables = {}, {}
    for (name, _), file in zip(_by_name(f.path for f in gold).items(), gold, strict=True):
        questions = file.questions if fast else _categorised(file.questions, others, device)
        answers[name] = _run(name, questions, live | stored | baseline)
        if any(question.answers is not None for question in questions):
            tables[name] = evaluation.condition_scores(answers[name], None if fast else _meaning)
            if in_thread and file.threads:
                tables[name]["in the thread"] = threads.thread_scores(file.threads, readers)
            if neighbours:
                nulls = threads.neighbour_nulls(questions, live | baseline, seed)
                tables[name]["a neighbour's reply"] = nulls
            if neighbours and file.posts:
                segmenter = load_segmenter(others, fast, device)
                choice = threads.reply_choice(file.posts, readers, segmenter, seed)
                tables[name]["three replies"] = choice
    if sheet:
        _write_sheet(sheet, key or sheets.key_path(sheet), answers, seed)
    print_scores(evaluation.overview(tables) | scores, as_json)


def _check_new_sheet(sheet: Path, key: Path, has_questions: bool) -> None:
    if not has_questions:
        raise CallError("--sheet needs questions; name a test set or labelled posts")
    if sheet.suffix.lower() != ".csv":
        raise CallError(f"{sheet}: the sheet is CSV; name it .csv")
    if sheet.exists():
        raise CallError(f"{sheet}: exists, and may hold verdicts; remove it or give another name")
    if key.exists() or key == sheet:
        raise CallError(f"{key}: may be another sheet's key; remove it or give another name")


def _meaning(pairs: Sequence[tuple[str, str]]) -> list[float]:
    try:
        require_torch("the measure of meaning")
    except ModelError as error:
        say(f"free text has only ROUGE-L, since {error}")
        return []
    from toikake.tipqa.evaluation.meaning import same_meaning

    return same_meaning(pairs)


def _by_regime(folders: Sequence[Path]) -> dict[str, Path]:
    """Rows are named by regime, or by folder too where that does not tell them apart."""
    regimes = [str(read_manifest(folder).settings.get("regime")) for folder in folders]
    return {
        regime if regimes.count(regime) == 1 else f"{regime} ({_short(folder)})": folder
        for regime, folder in zip(regimes, folders, strict=True)
    }


def _short(folder: Path) -> str:
    return SHIPPED if folder == shipped_model("answers") else str(folder)


def _by_name(paths: Iterable[Path]) -> dict[str, Path]:
    listed = list(paths)
    if len(set(listed)) < len(listed):
        raise CallError("a file is named twice; name each once")
    names = [re.sub(r"(?i)\.(json.*|csv|tsv|xlsx)$", "", path.name) for path in listed]
    unique = len(set(names)) == len(names)
    return dict(zip(names if unique else map(str, listed), listed, strict=True))


def _categorised(
    questions: list[GoldQuestion], models: Sequence[Path], device: "Device"
) -> list[GoldQuestion]:
    """The classifier gives a category to each question that came without one."""
    from toikake.segmenter.model.classifier import load_classifier

    classifier = cache(lambda: load_classifier(find_model("types", models), device))
    return [
        replace(gold, category=classifier().classify(gold.question).category)
        if gold.category is None and gold.answers is not None and gold.question.strip()
        else gold
        for gold in questions
    ]


def _run(
    name: str, questions: Sequence[GoldQuestion], systems: Mapping[str, "System"]
) -> "Answers":
    answers: dict[str, list[Any]] = {system: [] for system in systems}
    for gold in with_progress(questions, "questions", name):
        for system, predict in systems.items():
            answers[system].append((gold, predict(gold)))
    return answers


def _write_sheet(path: Path, key_file: Path, answers: Mapping[str, "Answers"], seed: int) -> None:
    from toikake.runs.run import write_results
    from toikake.tipqa.evaluation.sheets import SHEET, blind_sheet, write_key

    rows, key = blind_sheet(answers, seed)
    write_key(key_file, key)
    write_results(iter(rows), RunOptions((), output=path), SHEET, str)
    say(f"wrote {path}; put correct, partly correct or wrong under `verdict`, then use --verdicts")
    say(f"{key_file} says whose each answer is; keep it from the judges")
