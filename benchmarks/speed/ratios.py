"""toikake beside the stock tool for the same job, on one core, from start to end."""

import time
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.bench import Bench, Cost, measure, ratio, row


def duplicates(bench: Bench) -> None:
    for count in (6_000, 20_000):
        posts = bench.questions(count)
        ours = bench.command("duplicates", posts)
        ratio(f"`duplicates`, {count:,}", ours, _peer(bench, "mining", posts))


def encode(bench: Bench) -> None:
    for kind, count in (("ja", 1_500), ("en", 1_000), ("long", 300)):
        posts = bench.posts(kind, count)
        theirs = _peer(bench, "encode", posts)
        ratio(f"`segment`, {count:,} {kind}", bench.command("segment", posts), theirs)
        ours = bench.command("index", "add", bench.scratch / f"index-{kind}", posts, output=False)
        ratio(f"`index add`, {count:,} {kind}", ours, theirs)


def fast(bench: Bench) -> None:
    for kind, count, peer in (("ja", 20_000, "pysbd"), ("en", 2_500, "sentencizer")):
        posts = bench.posts(kind, count)
        ours = bench.command("segment", "--fast", posts)
        ratio(f"`--fast`, {count:,} {kind}", ours, _peer(bench, peer, posts))


def released(bench: Bench) -> None:
    if not bench.released:
        return
    beer = bench.data / "dumps/stackexchange-beer"
    bench.command("answer", bench.posts("ja", 2), cwd=bench.released)  # converts its models
    theirs = bench.command("answer", beer, cwd=bench.released)
    ratio("`answer`, the beer site", bench.command("answer", beer), theirs)


def reader(bench: Bench) -> None:
    """Beside the same code on the whole of its backbone, in stock transformers. In this process."""
    import torch
    import transformers

    from toikake.core.manifest import read_manifest
    from toikake.core.models import shipped_model
    from toikake.encoder.hub import WEIGHTS, backbone_file
    from toikake.tipqa.model.reader import load_reader

    torch.set_num_threads(1)
    backbone = read_manifest(shipped_model("answers")).backbone
    model = transformers.AutoModel.from_pretrained(backbone_file(backbone, WEIGHTS).parent).eval()

    @torch.inference_mode()
    def stock(ids, marks):
        return model(torch.tensor([ids])).last_hidden_state[0].numpy()

    ours = load_reader(threads=1)
    readers = ours, replace(ours, model=replace(ours.model, encode=stock))
    seconds, posts, rounds = [0.0, 0.0], bench.read("ja"), 8
    for _ in range(rounds):  # in turns, so that both meet the same load
        some = [next(posts) for _ in range(25)]
        for side, own in enumerate(readers):
            started = time.process_time()
            for post in some:
                own.answer(post["body"][-60:], post["replies"][0]["text"])
            seconds[side] += time.process_time() - started
    rates = (f"{25 * rounds / own:.1f} a second" for own in seconds)
    row("The reader", *rates, f"{seconds[1] / seconds[0]:.2f}×")


def _peer(bench: Bench, name: str, posts: Path) -> Cost:
    return measure("-m", "benchmarks.speed.peers", name, posts, bench.scratch / "peer.jsonl")
