"""`evaluate` for the segmenter's tasks, the papers' experiments, and the checks by people."""

from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, FastOption, JsonOption, LangOption, ModelsOption
from toikake.cli.printing import print_scores, with_progress
from toikake.cli.training import LabelledFiles, TextsOption
from toikake.core.errors import CallError, InputError
from toikake.core.models import find_model


def evaluate_sentences(
    files: LabelledFiles, models: ModelsOption = None, as_json: JsonOption = False
) -> None:
    """Score sentence boundaries, beside pySBD and spaCy where they are installed."""
    from statistics import mode

    from toikake.corpora.public_sets import read_split_texts
    from toikake.segmenter.evaluation.boundaries import (
        our_splitter,
        peer_splitters,
        score_boundaries,
    )
    from toikake.segmenter.model.sentences import load_splitter
    from toikake.text.language import detect_language

    texts = [text for path in files for text in read_split_texts(path)]
    if not texts:
        raise InputError(f"{files[0]}: no labelled texts")
    ours = our_splitter(load_splitter(find_model("sentences", models)))
    lang = "ja" if mode(detect_language("", text) for text, _ in texts) == "ja" else "en"
    splitters = {"toikake": ours, **peer_splitters(lang)}
    scores = {name: score_boundaries(split, texts).scores() for name, split in splitters.items()}
    print_scores(scores, as_json)


def evaluate_segments(
    files: LabelledFiles,
    texts: TextsOption = None,
    fast: FastOption = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score segments, types, cores and repeats, found from the raw text."""
    from toikake.corpora.labelled import read_labelled
    from toikake.segmenter.evaluation.segments import score_segments
    from toikake.segmenter.model.pipeline import load_segmenter

    posts = read_labelled(files, texts or ())
    segmenter = load_segmenter(models or (), fast, device)
    found = ((own, segmenter.segment(own.post, lang)) for own in with_progress(posts, "posts"))
    print_scores(score_segments(found), as_json)


def evaluate_types(
    files: LabelledFiles,
    texts: TextsOption = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also score TF-IDF logistic regression trained on this."),
    ] = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score `classify` on labelled questions, or on the text of labelled segments."""
    from toikake.corpora.public_sets import read_labelled_questions
    from toikake.segmenter.evaluation.questions import score_questions
    from toikake.segmenter.model.classifier import load_classifier

    questions = read_labelled_questions(files, texts or ())
    baseline_data = read_labelled_questions(baseline, texts or ()) if baseline else []
    classifier = load_classifier(find_model("types", models), device)
    print_scores(score_questions(classifier, questions, baseline_data), as_json)


def evaluate_takechi(
    files: LabelledFiles,
    train: Annotated[list[Path], typer.Option(metavar="FILE", help="Labelled posts to train on.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="ROW", help="Run this row alone, such as IOE2.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run Takechi et al.'s experiment: chunk schemes, word features and window sizes."""
    from toikake.corpora.labelled import read_labelled
    from toikake.segmenter.model.sentences import load_splitter
    from toikake.segmenter.training.gold import gold_posts
    from toikake.segmenter.training.takechi import CONDITIONS, run_condition

    if unknown := set(only or ()) - CONDITIONS.keys():
        raise CallError(f"no row is called {min(unknown)!r}; use one of {', '.join(CONDITIONS)}")
    training, test = (gold_posts(read_labelled(paths), load_splitter()) for paths in (train, files))
    rows = with_progress(only or list(CONDITIONS), "conditions")
    scores = {row: run_condition(training, test, CONDITIONS[row]) for row in rows}
    print_scores({"F": scores}, as_json)


def evaluate_quest(
    files: LabelledFiles,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Check types and the number of questions against Google QUEST's raters."""
    from toikake.corpora.public_sets import read_quest
    from toikake.segmenter.evaluation.public_sets import score_quest
    from toikake.segmenter.model.pipeline import load_segmenter

    rated = [post for path in files for post in read_quest(path)]
    segmenter = load_segmenter(models or (), device=device)
    print_scores(score_quest(segmenter, with_progress(rated, "posts")), as_json)


def evaluate_niilc(
    files: LabelledFiles,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Check Japanese types against NIILC's answer types."""
    from toikake.corpora.public_sets import read_niilc
    from toikake.segmenter.evaluation.public_sets import score_niilc
    from toikake.segmenter.model.classifier import load_classifier
    from toikake.segmenter.model.pipeline import load_segmenter

    questions = [question for path in files for question in read_niilc(path)]
    segmenter = load_segmenter(models or (), device=device)
    classifier = load_classifier(find_model("types", models), device)
    print_scores(score_niilc(segmenter, classifier, questions), as_json)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    evaluate.command("sentences")(evaluate_sentences)
    evaluate.command("segments")(evaluate_segments)
    evaluate.command("types")(evaluate_types)
    evaluate.command("takechi")(evaluate_takechi)
    evaluate.command("quest")(evaluate_quest)
    evaluate.command("niilc")(evaluate_niilc)
