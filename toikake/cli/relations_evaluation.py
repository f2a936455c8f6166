"""`evaluate relations` and `evaluate search`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, JsonOption, ModelsOption
from toikake.cli.printing import print_scores, with_progress
from toikake.cli.relations_training import PairFiles
from toikake.core.models import find_model, model_folders
from toikake.core.post import numbered_posts
from toikake.core.terminal import say


def evaluate_relations(
    files: PairFiles,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Add a five-fold ablation of the features.")
    ] = False,
    duplicates: Annotated[
        bool, typer.Option("--duplicates", help="Add `duplicates` on all the questions together.")
    ] = False,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score a `relations` model on pairs, beside the majority class."""
    from toikake.relations.evaluation import pairs as evaluation
    from toikake.relations.evaluation.duplicates import duplicate_scores
    from toikake.relations.model.classifier import load_relation_model
    from toikake.relations.pair_files import read_pairs
    from toikake.relations.search.searcher import Searcher

    pairs = read_pairs(files, warn=say)
    model = load_relation_model(find_model("relations", models), device, 1)
    judged = evaluation.judge_pairs(model, with_progress(pairs, "pairs"))
    scores = evaluation.pair_scores(judged)
    if ablation:
        from toikake.relations.training.ablation import ablation as ablation_scores

        scores["ablation"] = ablation_scores(judged)
    if duplicates:
        scores["duplicates"] = duplicate_scores(pairs, Searcher(model_folders(models), device, 1))
    print_scores(scores, as_json)


def evaluate_search(
    archive: Annotated[
        Path, typer.Argument(metavar="ARCHIVE", help="An index, or posts in any format.")
    ],
    queries: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Questions or posts, each with the ids of its duplicates under `same_as`. "
            "Default: the archive's own duplicate links.",
        ),
    ] = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score search on an archive, beside TF-IDF and the plain cosine."""
    from toikake.corpora.reading import read_fields
    from toikake.relations.evaluation import search as evaluation
    from toikake.relations.query_files import linked_queries, read_queries
    from toikake.relations.search.index import Index
    from toikake.relations.search.model import pretrained_embedder
    from toikake.relations.search.store import STORE_FILE

    is_index = (archive / STORE_FILE).is_file()
    with (
        tempfile.TemporaryDirectory(prefix="toikake-", ignore_cleanup_errors=True) as scratch,
        Index(archive if is_index else scratch, model_folders(models), device) as index,
    ):
        posts = list(index if is_index else numbered_posts(read_fields(archive)))
        asked = read_queries(queries) if queries else linked_queries(posts)
        evaluation.check_queries(asked, posts)
        if not is_index:
            index.add(with_progress(posts, "posts", "indexing"))
        results = list(evaluation.search_queries(index, with_progress(asked, "queries")))
        plain = pretrained_embedder(index.searcher().folder, device)
        print_scores(evaluation.search_scores(asked, results, posts, plain), as_json)
