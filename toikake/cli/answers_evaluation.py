"""`evaluate answers`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from toikake.cli.options import DeviceOption, FastOption, JsonOption, SeedOption
from toikake.cli.printing import print_scores, with_progress
from toikake.cli.training import TextsOption
from toikake.core.errors import CallError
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
    sheet: Annotated[Path | None, _option("FILE", "Write a CSV sheet for judging.")] = None,
    verdicts: Annotated[Path | None, _option("FILE", "Score a sheet that is filled in.")] = None,
    neighbours: Annotated[
        bool, typer.Option("--neighbours", help="Also test with replies to other posts.")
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
    if sheet and sheet.exists():
        raise CallError(f"{sheet}: exists, and may hold verdicts; remove it or give another name")
    if sheet and sheet.suffix.lower() != ".csv":
        raise CallError(f"{sheet}: the sheet is CSV; name it .csv")
    from toikake.segmenter.model.pipeline import load_segmenter
    from toikake.tipqa.evaluation import judging, systems
    from toikake.tipqa.evaluation import scores as evaluation
    from toikake.tipqa.evaluation.gold import read_gold
    from toikake.tipqa.model.reader import load_reader

    scores: dict[str, Any] = {}
    if verdicts:
        scores["judged by a person"] = judging.verdict_scores(verdicts)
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
    live = {name: systems.reader_system(reader, span) for name, reader in readers.items()}
    stored = {name: systems.file_system(path) for name, path in _by_name(predictions or ()).items()}
    baseline = {systems.BASELINE: systems.whole_reply}
    answers, tables = {}, {}
    for (name, _), file in zip(_by_name(f.path for f in gold).items(), gold, strict=True):
        questions = file.questions if fast else _categorised(file.questions, others, device)
        answers[name] = _run(name, questions, live | stored | baseline)
        if any(question.answers is not None for question in questions):
            tables[name] = evaluation.condition_scores(answers[name])
            if neighbours:
                nulls = evaluation.neighbour_nulls(questions, live | baseline, seed)
                tables[name]["a neighbour's reply"] = nulls
            if neighbours and file.posts:
                segmenter = load_segmenter(others, fast, device)
                choice = evaluation.reply_choice(file.posts, readers, segmenter, seed)
                tables[name]["three replies"] = choice
    if sheet:
        _write_sheet(sheet, answers)
    print_scores(evaluation.overview(tables) | scores, as_json)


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
    names = [path.name.partition(".json")[0] for path in listed]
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


def _write_sheet(path: Path, answers: Mapping[str, "Answers"]) -> None:
    from toikake.runs.run import write_results
    from toikake.tipqa.evaluation.judging import SHEET, sheet_rows

    write_results(sheet_rows(answers), RunOptions((), output=path), SHEET, str)
    say(f"wrote {path}; put correct, partly correct or wrong under `verdict`, then use --verdicts")
