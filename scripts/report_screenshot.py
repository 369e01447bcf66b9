"""Makes docs/report.png: the page of the second tutorial's softmax, in headless Chromium."""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import tilewright as tw

PROJECT = Path(__file__).resolve().parent.parent


def page_of_tutorial() -> str:
    sys.path.append(str(PROJECT / "examples/python"))
    tutorial = importlib.import_module("02_softmax")
    x = np.ones((960, 1024), np.float32)
    tw.set_platform("Model", "Ascend910B1")
    return str(tutorial.softmax_rows[48](x, np.empty_like(x), 4, 1024).html())


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("error: chromium is not installed")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = Path(folder, "report.html")
        page.write_text(page_of_tutorial(), encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        tab = browser.new_page(offline=True, viewport={"width": 1400, "height": 860})
        tab.goto(page.as_uri())
        tab.screenshot(path=PROJECT / "docs/report.png")


if __name__ == "__main__":
    main()
