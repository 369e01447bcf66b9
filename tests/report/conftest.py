"""Runs kernels with `--report`, and opens their pages in headless Chromium, offline."""

import json
import shutil
import subprocess

import pytest
from folders import COMMAND
from playwright.sync_api import sync_playwright
from reader import Reader

# Only a failing test waits this long.
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium")
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["--disable-gpu", "--process-per-site"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def tab(browser):
    """One for all tests, as a new one costs more than most of them."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


@pytest.fixture(scope="session")
def write_reports(tmp_path_factory):
    """Gives the path of a run's page, and its JSON report."""
    written = {}

    def write(run):
        if run not in written:
            folder = tmp_path_factory.mktemp("run")
            (folder / run.file).write_bytes(run.text)
            for name, text in run.other_files:
                (folder / name).write_bytes(text)
            page, figures = folder / "report.html", folder / "report.json"
            command = [COMMAND, "run", run.file, *run.arguments.split()]
            command += ["--report", page, "--report", figures]
            done = subprocess.run(command, cwd=folder, capture_output=True)
            assert page.exists(), done.stderr
            written[run] = page, json.loads(figures.read_text())
        return written[run]

    return write


@pytest.fixture
def visit(tab):
    """Opens a file. The test fails if it logs anything, or asks for anything but itself."""
    complaints, allowed = [], set()
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "request": lambda request: request.url in allowed or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path, width=1400, scheme="light"):
        allowed.add(path.as_uri())
        tab.mouse.move(0, 0)
        tab.set_viewport_size({"width": width, "height": 1000})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(path.as_uri())
        assert not complaints
        return tab

    yield visit
    Reader(tab, None).settle()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not complaints


@pytest.fixture
def read(write_reports, visit):
    """Runs a kernel, and gives a reader of its page."""

    def read(run, **window):
        path, report = write_reports(run)
        reader = Reader(visit(path, **window), report)
        reader.settle()
        return reader

    return read
