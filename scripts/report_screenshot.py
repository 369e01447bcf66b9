"""Makes docs/report.png: the page of the fifth tutorial's linear layer, in headless Chromium."""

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
    tutorial = importlib.import_module("05_matmul_epilogue")
    x, weight = np.ones((256, 512), np.float16), np.ones((256, 512), np.float16)
    bias, out = np.ones(256, np.float32), np.empty((256, 256), np.float16)
    tw.set_platform("Model", "Ascend910B1")
    return str(tutorial.linear[16](x, weight, bias, out, tutorial.gelu).html())


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("error: chromium is not installed")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = Path(folder, "report.html")
        page.write_text(page_of_tutorial(), encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        tab = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
        tab.goto(page.as_uri())
        tab.screenshot(path=PROJECT / "docs/report.png")


if __name__ == "__main__":
    main()
