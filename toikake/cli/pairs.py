"""`export pairs`."""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.faq import OBSCURE, GatherStep
from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.profiling import collected, comparing
from toikake.core.models import model_folders
from toikake.core.post import Post
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import Column, Shape
from toikake.runs.step import RunOptions

if TYPE_CHECKING:
    from toikake.api.digest.gathering import Gatherer
    from toikake.api.pairs import PairChoice
    from toikake.relations.search.collection import Collected

_DETAILS: dict[str, Column] = {
    **dict.fromkeys(["type", "category", "lang", "id", "source"], str),
    "segment": int,
    "url": str,
    **dict.fromkeys(["question_score", "score"], float),
    **dict.fromkeys(["votes", "answer_votes"], int),
    "answer_url": str,
    "accepted": bool,
    "duplicates": [str],
    "group": int,
    "split": str,
}
_PAIR = Shape({"question": str, "answer": str, **_DETAILS})
_CHAT = Shape({"messages": [{"role": str, "content": str}], **_DETAILS}, rows="messages")


@dataclass(frozen=True)
class PairStep(GatherStep):
    """Gives each post with its questions and their answers."""

    choice: "PairChoice"

    def collector(self, gatherer: "Gatherer") -> Callable[[list[Post]], list["Collected"]]:
        from toikake.api.pairs import collect_pairs

        return partial(collect_pairs, gatherer.loaded(), self.choice)

    def count(self, result: "Collected") -> Mapping[str, int]:
        (questions, obscure), pairs = result.notes
        return {
            "questions": questions,
            "with no answer of their own, or filtered out": questions - obscure - len(pairs),
            OBSCURE: obscure,
        }


@with_run_options()
def pairs(
    options: RunOptions,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="The lowest score of an answer.")
    ] = 0,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Keep this type; may be repeated.")
    ] = None,
    categories: Annotated[
        list[str] | None, typer.Option("--category", help="Keep this category; may be repeated.")
    ] = None,
    split: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="Write NAME-train and NAME-test, which gets this share."
        ),
    ] = None,
    chat: Annotated[
        bool, typer.Option("--chat", help="Write `messages` in place of the question and answer.")
    ] = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Write each distinct question, standing alone, with its whole answer."""
    from toikake.api.digest.gathering import Gatherer
    from toikake.api.pairs import TEST, TRAIN, PairChoice, make_pairs
    from toikake.relations.search.linking import Thoroughness
    from toikake.runs.run import open_results

    choice = PairChoice(min_score, types or (), categories or (), split)
    gatherer = Gatherer(model_folders(models), device, lang)
    sides = [TRAIN, TEST] if split else [None]
    files = {side: _side_file(options.output, side) for side in sides}
    with ExitStack() as stack:
        writers = {
            file: stack.enter_context(
                open_results(replace(options, output=file), _CHAT if chat else _PAIR, _view)
            )
            for file in dict.fromkeys(files.values())
        }
        step = PairStep(gatherer, choice)
        posts, status = stack.enter_context(collected(step, options))
        with comparing(Thoroughness(), step, options) as how:
            rows = make_pairs(posts, gatherer.searcher, how, split)
        for row in rows:
            writers[files[row.split]](row.to_dict(chat))
    summary = f"pairs: {len(rows):,}; merged into them: {sum(len(r.duplicates) for r in rows):,}"
    for side in filter(None, sides):
        summary += f"; {files[side] or side}: {sum(row.split == side for row in rows):,}"
    say(summary)
    return status


def _side_file(output: Path | None, side: str | None) -> Path | None:
    """Named so that `datasets` tells the sides apart."""
    from toikake.runs.destinations import is_stored

    if not (output and side and is_stored(output)):
        return output
    stem, dot, suffixes = output.name.partition(".")
    return output.with_name(f"{stem}-{side}{dot}{suffixes}")


def _view(row: Fields) -> str:
    return json.dumps(row, ensure_ascii=False)


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    export.command()(pairs)
