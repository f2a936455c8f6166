"""`faq`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.profiling import QUESTION_COLUMNS, collected, comparing, search_identity
from toikake.core.errors import CallError
from toikake.core.models import model_folders
from toikake.core.post import Post, as_post
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import Shape
from toikake.relations.defaults import FAQ_ENTRIES
from toikake.runs.step import RunOptions, Step

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.api.digest.gathering import Gatherer
    from toikake.api.faq import FaqEntry
    from toikake.relations.search.collection import Collected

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
OBSCURE = "left out, about a picture or the like"
_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")


@dataclass(frozen=True)
class GatherStep(Step):
    """Gives each post with its questions, for a collection."""

    gatherer: "Gatherer"

    def identity(self) -> str:
        return f"{self!r} {search_identity(self.gatherer.models, 'answers')}"

    def on_gpu(self) -> bool:
        return self.gatherer.device == "cuda"

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list["Collected"]]:
        collect = self.collector(replace(self.gatherer, threads=threads))
        return lambda records: collect(list(map(as_post, records)))

    def collector(self, gatherer: "Gatherer") -> Callable[[list[Post]], list["Collected"]]:
        from toikake.api.faq import collect_questions

        return partial(collect_questions, gatherer.loaded())

    def count(self, result: "Collected") -> Mapping[str, int]:
        asked = len({q.asks for q in result.profile.questions}) if result.profile else 0
        obscure = asked - len(result.notes)
        return {"questions": asked, "too bare to match": not asked, OBSCURE: obscure}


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
    from toikake.api.faq import make_faq
    from toikake.relations.search.linking import Thoroughness

    gatherer = Gatherer(model_folders(models), device, lang)
    step = GatherStep(gatherer)
    with _opened(options, title) as write, collected(step, options) as (posts, status):
        with comparing(Thoroughness(), step, options) as how:
            entries = make_faq(posts, replace(gatherer, threads=1), top, how, say)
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
