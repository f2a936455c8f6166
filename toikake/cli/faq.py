"""`faq`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.profiling import QUESTION_COLUMNS
from toikake.core.errors import CallError
from toikake.core.models import model_folders
from toikake.core.post import as_post
from toikake.core.progress import progress_bar
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import Shape
from toikake.relations.defaults import FAQ_ENTRIES
from toikake.runs.step import RunOptions, Sink, Step

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.api.digest.gathering import Gathered, Gatherer
    from toikake.api.faq import FaqEntry

_ENTRY = Shape(
    {
        "rank": int,
        "question": str,
        "count": int,
        "members": [QUESTION_COLUMNS | {"url": str}],
        "answer": {
            **{"text": str, "score": float, "id": str, "source": str},
            **{"reply": int, "url": str, "votes": int, "accepted": bool},
        },
        "under": int,
        "lang": str,
    }
)
# One row for each entry, so its members go into `extra`.
_ROW = Shape({name: column for name, column in _ENTRY.columns.items() if name != "members"})
_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")


@dataclass(frozen=True)
class GatherStep(Step):
    """Gives each post with its questions, for a sink."""

    gatherer: "Gatherer"

    def identity(self) -> str:
        return repr(self)  # its sink keeps nothing between runs

    def on_gpu(self) -> bool:
        return self.gatherer.device == "cuda"

    def load(self, threads: int) -> Callable[[Fields], "Gathered"]:
        gatherer = replace(self.gatherer, threads=threads).loaded()
        return lambda fields: gatherer.gather(as_post(fields))

    def count(self, result: "Gathered") -> Mapping[str, int]:
        return {"questions": len(result.askings), "too bare to match": not result.askings}


@with_run_options()
def faq(
    options: RunOptions,
    top: Annotated[int, typer.Option(min=1, help="How many entries to give.")] = FAQ_ENTRIES,
    title: Annotated[str | None, typer.Option(help="The heading of a .md or .html file.")] = None,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Write the questions that are asked most, with their best answers. -o may be .md or .html."""
    from toikake.api.digest.gathering import Gatherer
    from toikake.api.faq import open_faq_maker
    from toikake.runs.run import run

    gatherer = Gatherer(model_folders(models), device, lang, options.workers or 0)
    with _opened(options, title) as write, open_faq_maker(gatherer, say) as maker:
        status = run(GatherStep(gatherer), replace(options, output=None, to=None), Sink(maker.add))
        with progress_bar("comparing") as update:
            entries = maker.entries(top, update)
        write(entries)
    say(
        f"entries: {len(entries):,}; asked more than once: {sum(e.count > 1 for e in entries):,}; "
        f"unanswered: {sum(not entry.answer for entry in entries):,}"
    )
    return status


@contextmanager
def _opened(
    options: RunOptions, title: str | None
) -> Iterator[Callable[[Sequence["FaqEntry"]], object]]:
    """Before the work, so that a file that cannot be written is refused at once."""
    from toikake.corpora.writing import choose_writer
    from toikake.report.faq import faq_html, faq_markdown
    from toikake.runs.run import open_document, open_results

    suffix = options.output.suffix.lower() if options.output else ""
    if suffix in _MARKDOWN + _HTML:
        if options.to:
            raise CallError(f"{options.output}: its suffix tells the format; leave out --to")
        document = faq_html if suffix in _HTML else faq_markdown
        with open_document(options) as write_bytes:
            yield lambda entries: write_bytes(document(entries, title))
        return
    is_table = choose_writer(_ENTRY, options.output, options.to).format in ("csv", "tsv")
    with open_results(options, _ROW if is_table else _ENTRY, _view) as write:

        def write_all(entries: Sequence["FaqEntry"]) -> None:
            for entry in entries:
                write(entry.to_dict())

        yield write_all


def _view(entry: Fields) -> "Text":
    from rich.text import Text

    answer = (entry["answer"]["text"], "") if entry["answer"] else ("no answer", "dim")
    heading = f"{entry['rank']}. {entry['question']}", "bold"
    return Text.assemble(heading, (f"  ×{entry['count']:,}\n", "dim"), answer, "\n")


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(faq)
