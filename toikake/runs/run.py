"""One run, from the options to the exit status."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from corpora.finding import find_files
from corpora.reading import scan
from corpora.records import Fields
from corpora.shapes import Shape
from corpora.sources import Watch
from corpora.writing import json_line
from toikake.runs.step import RunOptions, Sink, Step
from toikake.runs.work import Worker
from toikake.terminal import say, show


def run(step: Step, options: RunOptions, sink: Sink | None = None) -> int:
    rejected = 0
    files = find_files(options.inputs).files
    worker = Worker(step, lambda result: result, 1)

    def results() -> Iterable[Any]:
        nonlocal rejected
        for entry in scan(files, step.reads, options.reading, Watch()):
            done = worker([entry])
            yield from done.results
            for reject in done.rejects:
                rejected += 1
                say(str(reject))

    if sink:
        for result in results():
            sink.store(result)
        sink.commit()
    else:
        write_results(results(), options, step.shape, step.view)
    return 3 if rejected else 0


def write_results(
    results: Iterable[Fields], options: RunOptions, shape: Shape, view: Callable[[Fields], Any]
) -> None:
    with options.output.open("wb") if options.output else nullcontext(sys.stdout.buffer) as file:
        for result in results:
            if file.isatty():
                show(view(result))
            else:
                file.write(json_line(result))
