"""A run whose results come from the input as a whole: first each record, then all together."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from toikake.corpora.finding import UNFINISHED
from toikake.runs.destinations import is_stored
from toikake.runs.journal import Journal, open_journal, run_identity
from toikake.runs.run import input_files
from toikake.runs.step import RunOptions, Step


@contextmanager
def open_workspace(step: Step, options: RunOptions, *settings: object) -> Iterator[Journal]:
    """A journal for a `Sink`, whose folder also holds the later work until the command ends.

    It lies beside the output file, so that the same command goes on from it. Without such a file,
    it is temporary. `settings` are those of the later work.
    """
    with ExitStack() as stack:
        if (output := options.output) and is_stored(output):
            folder = output.with_name(f"{output.name}.posts{UNFINISHED}")
            inputs = input_files(options)
            identity = run_identity(inputs, type(step), step.identity(), options.reading, settings)
        else:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="toikake-"))
            folder, identity = Path(scratch, "posts"), None
        yield stack.enter_context(open_journal(folder, identity))
