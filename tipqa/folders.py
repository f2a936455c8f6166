"""Where the reader's model lies. Light to import, for the command line's sake."""

from collections.abc import Iterable
from pathlib import Path

from backbone.choice import choose_model

TASK = "answers"
SHIPPED_READER = Path(__file__).parent / "models" / TASK


def reader_folder(models: Iterable[str | Path] = ()) -> Path:
    return choose_model(TASK, models, SHIPPED_READER)
