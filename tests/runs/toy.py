"""The command line with one more command, whose step does what a test's files tell it to.

In the working folder, `log` gets each load and each post. A file `kill`, `interrupt`
or `die` holds the id of the post from which on that happens, once.
"""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from toikake.cli.main import app, main
from toikake.cli.options import with_run_options
from toikake.core.post import as_post, post_fields
from toikake.corpora.shapes import POST_COLUMNS, Shape
from toikake.runs import destinations, pool
from toikake.runs.run import run
from toikake.runs.step import RunOptions, Sink, Step


@dataclass(frozen=True)
class Toy(Step):
    stage: Path
    mark: str
    pause: float
    parent: int

    shape = Shape(POST_COLUMNS)

    def identity(self):
        return self.mark

    def load(self, threads):
        self.log("load")
        return self.compute

    def compute(self, fields):
        post = as_post(fields)
        self.log(post.id)
        time.sleep(self.pause)
        if self.is_due("kill", post.id):
            os.kill(self.parent, signal.SIGKILL)
        if self.is_due("interrupt", post.id):
            os.killpg(self.parent, signal.SIGINT)
        if os.getpid() != self.parent and self.is_due("die", post.id):
            os.kill(os.getpid(), signal.SIGKILL)
        if post.body == "bug":
            raise KeyError("bug")
        return {**post_fields(post), "mark": self.mark}

    def count(self, result):
        return {"characters": len(result["body"])}

    def log(self, event):
        with (self.stage / "log").open("a") as log:
            print(os.getpid(), event, file=log)

    def is_due(self, event, post_id):
        try:
            if post_id < int((self.stage / event).read_text()):
                return False
            (self.stage / event).unlink()
        except FileNotFoundError:
            return False
        return True


@app.command()
@with_run_options()
def toy(options: RunOptions, mark: str = "", pause: float = 0, sink: bool = False) -> int:
    destinations.SAVE_SECONDS = 0
    pool.CHUNK_SECONDS = pool.SECONDS_TO_EARN_A_HELPER = 0.02
    stage, stored = Path.cwd(), []

    def commit():
        with (stage / "stored").open("a") as file:
            file.writelines(f"{result['id']}\n" for result in stored)
        stored.clear()

    step = Toy(stage, mark, pause, os.getpid())
    return run(step, options, Sink(stored.append, commit, stage) if sink else None)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    main()
