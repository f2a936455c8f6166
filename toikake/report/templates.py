"""Rendering the files of `assets/`. Jinja escapes every value, so users' markup stays text."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from toikake.core.terminal import cell_text, printable
from toikake.corpora.writing import utf8
from toikake.report.cards import AROUND, file_name, outcome, script_language

ASSETS = Path(__file__).parent / "assets"


def render(macro: str, *arguments: object) -> bytes:
    """Call the macro that `assets/MACRO.html` defines."""
    module = _environment().get_template(f"{macro}.html").module
    return utf8(str(getattr(module, macro)(*arguments)))


def _shown(value: object) -> object:
    """A direction override or control character in a post must not garble the page."""
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_shown,
    )
    environment.filters.update(
        cell=cell_text,
        file_name=file_name,
        outcome=outcome,
        language=script_language,
    )
    environment.globals["AROUND"] = AROUND
    return environment
