"""One run, from the options to the exit status."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from toikake.core.cpus import available_cores
from toikake.core.progress import progress_bar
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.finding import Found, find_files
from toikake.corpora.reading import check_options, scan
from toikake.corpora.shapes import Shape
from toikake.corpora.sources import Watch
from toikake.corpora.writing import Writer, choose_writer
from toikake.runs.destinations import Destination, View, to_output, to_sink
from toikake.runs.journal import Journal, run_identity
from toikake.runs.pool import Pool
from toikake.runs.spreading import in_workers
from toikake.runs.step import RunOptions, Sink, Step
from toikake.runs.work import Done

SOME_REJECTED = 3


def run(
    step: Step, options: RunOptions, sink: Sink | None = None, journal: Journal | None = None
) -> int:
    """Give every record of the inputs to `step`, and its results to the output or to `sink`.

    `journal` keeps the sink's place in the stead of its folder, and outlasts the run.
    """
    started = time.monotonic()
    check_options(step.reads, options.reading)
    found = find_files(options.inputs, any_suffix=bool(options.reading.format))
    inputs = input_files(options)
    writer = choose_writer(step.shape, options.output, options.to)

    def identity() -> str | None:
        return run_identity(inputs, type(step), step.identity(), options.reading, writer)

    watch = Watch()
    if (options.local_workers or available_cores()) > 1:
        watch.spread = partial(in_workers, workers=options.local_workers)
    opened = (
        to_sink(sink, inputs, identity, journal)
        if sink
        else to_output(options, writer, step.view, inputs, identity)
    )
    with opened as destination:
        watch.scratch = destination.scratch
        try:
            _work(step, options, found.files, watch, destination)
        except KeyboardInterrupt:
            going_on = "; the same command goes on" if destination.scratch and identity() else ""
            say(f"stopped after {_counted(destination.tally.records, step.reads.noun)}{going_on}")
            raise
    say(_summary(step, destination, watch, found, time.monotonic() - started))
    return SOME_REJECTED if destination.tally.rejects else 0


@contextmanager
def open_results(
    options: RunOptions, shape: Shape, view: View
) -> Iterator[Callable[[Fields], None]]:
    """Yield a function that writes a record, for results that come from the input as a whole."""
    writer = choose_writer(shape, options.output, options.to)
    with to_output(options, writer, view, input_files(options), lambda: None) as destination:
        yield lambda result: destination.write(Done([destination.encode(result)]))


@contextmanager
def open_document(options: RunOptions) -> Iterator[Callable[[bytes], object]]:
    """The same for a file that is no list of records, such as a page."""
    with to_output(options, Writer(Shape({})), str, input_files(options), lambda: None) as file:
        yield file.store


def write_results(results: Iterable[Fields], options: RunOptions, shape: Shape, view: View) -> None:
    with open_results(options, shape, view) as write:
        for result in results:
            write(result)


def input_files(options: RunOptions) -> tuple[Path, ...]:
    replies = [options.reading.replies] if options.reading.replies else []
    return find_files([*options.inputs, *replies], bool(options.reading.format)).files


def _work(
    step: Step, options: RunOptions, files: tuple[Path, ...], watch: Watch, destination: Destination
) -> None:
    tally, noun = destination.tally, step.reads.noun
    if tally.records:
        say(f"resuming after {_counted(tally.records, noun)}")
    if options.ray:
        from toikake.runs.cluster import Cluster

        start: Any = partial(Cluster, address=options.ray)
    else:
        start = Pool
    workers = start(step, destination.encode, options.workers)
    with nullcontext() if destination.is_screen else progress_bar("reading") as update:
        if update:
            watch.report = lambda share, activity: update(
                share, activity or _counted(tally.records, noun)
            )
        with (
            closing(scan(files, step.reads, options.reading, watch)) as entries,
            closing(workers.map(islice(entries, tally.records, None))) as chunks,
        ):
            for done in chunks:
                destination.write(done)


def _summary(
    step: Step, destination: Destination, watch: Watch, found: Found, seconds: float
) -> str:
    tally = destination.tally
    read = f"{_counted(tally.records, step.reads.noun)} in {seconds:.1f} s"
    if tally.rejects:
        place = f" (see {destination.rejects_file})" if destination.rejects_file else ""
        read += f": {tally.results:,} done, {tally.rejects:,} rejected{place}"
    parts = [read, *(f"{name}: {count:,}" for name, count in sorted(tally.counts.items()) if count)]
    parts += [f"left out, {name}: {count:,}" for name, count in watch.left_out.items() if count]
    if skipped := found.passed_over:
        parts.append(f"files not read: {len(skipped):,}, such as {skipped[0]}")
    return "; ".join(parts)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
