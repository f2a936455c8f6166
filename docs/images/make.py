"""Remake report.png from the example posts: `python docs/images/make.py`.

It needs `chromium` on the path, and the Noto CJK and colour emoji fonts.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
SHOWN = ("kettle-ja", "bicycle", "kettle-en")  # the other posts are counted, but not pictured


def toikake(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "toikake", *map(str, arguments)], check=True)


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    results, report = Path(folder, "segments.jsonl"), Path(folder, "report.html")
    toikake("segment", HERE.parents[1] / "examples", "-o", results)
    toikake("report", results, "-o", report)
    # The browser itself calls home, whatever its pages do.
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    page = browser.new_page(viewport={"width": 1000, "height": 400}, device_scale_factor=1.5)
    page.goto(report.as_uri())
    page.evaluate(
        """shown => document.querySelectorAll("article").forEach(card => {
            card.hidden = !shown.includes(card.querySelector(".meta").innerText.split(" ")[0])
        })""",
        SHOWN,
    )
    page.add_style_tag(content="header, h2 { display: none } body { padding: 1.25rem }")
    page.screenshot(path=HERE / "report.png", full_page=True)
