"""More cores, more nodes, and ten times the input."""

import random
import re

from benchmarks.speed.bench import Bench, measure, ratio, row


def workers(bench: Bench) -> None:
    for options, count in ((["--fast"], 60_000), ([], 5_000)):
        posts = bench.posts("ja", count)
        one, two = (bench.command("segment", *options, posts, cores=cores) for cores in (1, 2))
        ratio(
            f"Two workers, `{' '.join(['segment', *options])}`, {round(count * bench.share):,}",
            two,
            one,
        )


def join(bench: Bench) -> None:
    """A Stack Exchange dump, made larger by repeating a small site under new ids."""
    dump = (bench.data / "dumps/stackexchange-quantum/Posts.xml").read_text("utf-8")
    # Only answers, which are joined and then left out, so that nothing else takes time.
    rows = "\n".join(re.findall('<row .*PostTypeId="2".*', dump))
    path, copies = bench.scratch / "Posts.xml", round(200 * bench.share)
    with path.open("w", encoding="utf-8") as file:
        print(re.findall('<row .*PostTypeId="1".*', dump)[0], file=file)  # or the file is refused
        for copy in range(1, copies + 1):
            print(re.sub(r'(?<=Id=")(?<!TypeId=")', f"{copy}0000", rows), file=file)
    one, two = (bench.command("segment", "--fast", path, cores=cores) for cores in (1, 2))
    ratio(f"Two workers, joining {path.stat().st_size / 1e6:,.0f} MB of replies", two, one)


def ray(bench: Bench) -> None:
    from benchmarks.two_nodes import two_nodes

    for count in (1, 10_000):  # the first tells the cost of starting
        posts = bench.posts("ja", count)
        with two_nodes() as (address, env):
            ours = bench.command("segment", posts, "--ray", address, cores=2, env=env)
        theirs = bench.command("segment", posts, cores=2)
        ratio(f"Ray on two local nodes, {max(1, round(count * bench.share)):,}", ours, theirs)


def growth(command: str, bench: Bench) -> None:
    texts = bench.sentences()
    random.Random(0).shuffle(texts)
    inputs = (bench.write("many", ({"body": t} for t in texts), n) for n in (20_000, 200_000))
    few, many = (bench.command(command, path) for path in inputs)
    row(f"`{command}`, 200,000 and 20,000", many, few, f"{many.seconds / few.seconds:.1f}×")


def million(bench: Bench) -> None:
    for step in ("graph", "crowds"):
        count = round(1_000_000 * bench.share)
        cost = measure("-m", "benchmarks.speed.million", step, count, bench.questions(20_000))
        row(f"The {step} of {count:,} questions", cost)
