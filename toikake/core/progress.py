"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from toikake.core.terminal import console, say

LOG_SECONDS = 30

Update = Callable[[float | None, str], None]  # the share done, if known, and a few words


@contextmanager
def progress_bar(title: str) -> Iterator[Update]:
    if not sys.stderr.isatty():
        yield _log_lines(title)
        return
    from rich import progress

    with progress.Progress(
        progress.TextColumn(title, markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda share, words: bar.update(
            task, total=None if share is None else 1, completed=share, description=words
        )


def _log_lines(title: str) -> Update:
    said = time.monotonic()
    first: tuple[float, float] | None = None  # a resumed job does not start from nothing

    def update(share: float | None, words: str) -> None:
        nonlocal said, first
        now = time.monotonic()
        first = first or (now, share or 0)
        if now - said < LOG_SECONDS:
            return
        said = now
        if share and share > first[1]:
            left = (now - first[0]) * (1 - share) / (share - first[1])
            words += f", {share:.0%}, {timedelta(seconds=round(left))} left"
        say(f"{title}: {words}")

    return update
