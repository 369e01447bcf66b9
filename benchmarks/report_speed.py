"""How soon the page of a long run opens. docs/report.md explains the method."""

import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from goals import PROJECT, Goal, output_of, print_goals
from playwright.sync_api import Browser, sync_playwright

# Each has over a million instructions.
RUNS = {
    "one core": "benchmarks/long_loop.pto rand:65536:f32 120000",
    "48 cores": (
        "examples/pto/softmax.pto rand:400000x8:f32 zeros:400000x8:f32 400000 8 --blocks 48"
    ),
}
PAINTED = """() => new Promise((done) =>
  requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"""


def opening_seconds(browser: Browser, path: Path) -> float:
    """From the start of the navigation until the first frame is painted, in a fresh tab."""
    with browser.new_context(offline=True, viewport={"width": 1400, "height": 900}) as context:
        tab = context.new_page()
        tab.goto(path.as_uri())
        return float(tab.evaluate(PAINTED)) / 1000


def goals(build: Path) -> Iterator[Goal]:
    chromium = shutil.which("chromium")
    if chromium is None:
        return
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page, figures = Path(folder, "report.html"), Path(folder, "report.json")
        for name, words in RUNS.items():
            kernel, *arguments = words.split()
            command = [build / "bin/tilewright", "run", PROJECT / kernel, *arguments]
            output_of([*command, "--report", page, "--report", figures])
            count = json.loads(figures.read_text())["instructions"]
            what = f"page of {count:,} instructions, {name}"
            seconds = statistics.median(opening_seconds(browser, page) for _ in range(5))
            yield Goal(f"{what}: to open", seconds, " s", 2, True)
            yield Goal(f"{what}: size", page.stat().st_size / 1e6, " MB")


if __name__ == "__main__":
    print_goals(goals(PROJECT / "build"))
