"""`export tips`: a dump as the test sets of Li et al."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import (
    DeviceOption,
    FastOption,
    LangOption,
    ModelsOption,
    with_run_options,
)
from toikake.cli.segment import SegmentStep
from toikake.core.errors import InputError
from toikake.core.post import as_post
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.runs.step import RunOptions, Sink, Step
from toikake.tipqa.evaluation.questions import GoldQuestion

if TYPE_CHECKING:
    from toikake.tipqa.evaluation.testsets import PostFilter


@dataclass(frozen=True)
class Picked:
    verdict: str  # "selected", or why not
    topic: str
    conditions: dict[str, GoldQuestion] = field(default_factory=dict)


@dataclass(frozen=True)
class PickStep(Step):
    selection: "PostFilter"
    segmenting: SegmentStep

    def identity(self) -> str:
        return f"tips {self.selection} {self.segmenting.identity()}"

    def load(self, threads: int) -> Callable[[Fields], Picked]:
        from toikake.tipqa.evaluation.gold import holds_predictions, post_questions
        from toikake.tipqa.evaluation.testsets import in_conditions, reply_fits

        def pick(fields: Fields) -> Picked:
            post = as_post(fields)
            topic = str(post.topic or "")
            if objection := self.selection.objection(post):
                return Picked(objection, topic)
            segments = self.segmenting.with_segments(fields, threads)["segments"]
            if not (questions := post_questions(post, segments)):
                return Picked("without a question", topic)
            first = questions[0]
            if not reply_fits(first.context):
                if first.answers is not None:  # its label belongs to that reply
                    return Picked("without a fitting reply", topic)
                first = replace(
                    first, context=next(r.text for r in post.replies if reply_fits(r.text))
                )
            verdict = (
                "selected, with a prediction as its gold answer"
                if holds_predictions(fields)
                else "selected"
            )
            return Picked(verdict, topic, in_conditions(first))

        return pick

    def count(self, result: Picked) -> Mapping[str, int]:
        return {result.verdict: 1}

    def on_gpu(self) -> bool:
        return self.segmenting.on_gpu()


@with_run_options(without=("output", "to"))
def export_tips(
    options: RunOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the four files.")
    ],
    topic: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Keep this category path, or part of one. Repeatable."),
    ] = None,
    keyword: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Keep posts with this in the title or body. Repeatable."),
    ] = None,
    fast: FastOption = False,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Write SQuAD 2.0 test sets: question simplified or not, context simplified or not."""
    from toikake.runs.run import run
    from toikake.tipqa.evaluation.squad import write_squad
    from toikake.tipqa.evaluation.testsets import CONDITIONS, PostFilter

    paths = {name: output / f"{name}.json" for name in CONDITIONS}
    if taken := next((path for path in paths.values() if path.exists()), None):
        raise InputError(f"{taken}: exists, and may hold labels; remove it or give another folder")
    selected: list[dict[str, GoldQuestion]] = []
    topics: Counter[str] = Counter()
    ids: Counter[str] = Counter()

    def store(picked: Picked) -> None:
        topics[picked.topic] += 1
        if picked.conditions:
            selected.append({name: unique(gold) for name, gold in picked.conditions.items()})

    def unique(gold: GoldQuestion) -> GoldQuestion:
        """Two dumps may share ids, and predictions are matched by them."""
        ids[gold.id] += 1
        return gold if ids[gold.id] == 1 else replace(gold, id=f"{gold.id}/{ids[gold.id]}")

    selection = PostFilter(tuple(topic or ()), tuple(keyword or ()))
    step = PickStep(selection, SegmentStep(tuple(models or ()), fast, lang, device))
    status = run(step, options, Sink(store))
    if not selected:
        common = "; ".join(name or "(none)" for name, _ in topics.most_common(5))
        hint = f"; the commonest topics are: {common}" if topic and topics else ""
        raise InputError(f"no post qualifies, so nothing is written{hint}")
    for name, path in paths.items():
        write_squad(path, [conditions[name] for conditions in selected])
    say(f"wrote four conditions to {output}; questions in each: {len(selected):,}")
    return status
