"""Remake the pictures from the example posts: `python docs/images/make.py [report] [serve]`.

It needs `chromium` on the path, the Noto CJK and colour emoji fonts, and the `serve` extra.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
TOIKAKE = sys.executable, "-m", "toikake"
SHOWN = ("kettle-ja", "bicycle", "kettle-en")  # the other posts are counted, but not pictured
TYPED = (
    "Hi all! We just moved house. What is the best way to descale a kettle? "
    "Also, which plants grow well on a shady balcony? Thanks!"
)


def toikake(*arguments: object) -> None:
    subprocess.run([*TOIKAKE, *map(str, arguments)], check=True)


def report(page: Page, folder: Path) -> None:
    results, file = folder / "segments.jsonl", folder / "report.html"
    toikake("segment", EXAMPLES, "-o", results)
    toikake("report", results, "-o", file)
    page.goto(file.as_uri())
    page.evaluate(
        """shown => document.querySelectorAll("article").forEach(card => {
            card.hidden = !shown.includes(card.querySelector(".meta").innerText.split(" ")[0])
        })""",
        SHOWN,
    )
    page.add_style_tag(content="header, h2 { display: none } body { padding: 1.25rem }")


def serve(page: Page, folder: Path) -> None:
    toikake("index", "add", folder / "index", EXAMPLES, "--workers", 1)
    command = [*TOIKAKE, "serve", folder / "index", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page.goto(next(line for line in server.stderr if "serving" in line).split()[-1])
            page.fill("#body", TYPED)
            page.wait_for_selector("article")
        finally:
            server.terminate()


PICTURES = {"report": report, "serve": serve}

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    # The browser itself calls home, whatever its pages do.
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )
    for name in sys.argv[1:] or PICTURES:
        tab = browser.new_page(viewport={"width": 1000, "height": 400}, device_scale_factor=1.5)
        PICTURES[name](tab, Path(scratch))
        tab.screenshot(path=HERE / f"{name}.png", full_page=True)
