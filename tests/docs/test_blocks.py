"""The code on each page runs, and prints what the page shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from folders import BUILD, PROJECT
from pages import PAGES, blocks, page_id


def run_page(page, folder):
    """In a folder that looks like a checkout after `make test`, with `.venv` active."""
    checkout = folder / "checkout"
    checkout.mkdir()
    for name in ("benchmarks", "examples", "include"):
        (checkout / name).symlink_to(PROJECT / name)
    (checkout / "build").symlink_to(BUILD)
    (checkout / ".venv").symlink_to(sys.prefix)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TILEWRIGHT_")}
    variables = inherited | {
        "PATH": f"{BUILD / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(BUILD / "python"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TILEWRIGHT_CACHE_DIR": str(folder / "cache"),
    }
    command = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    return subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page))], ids=page_id)
def test_page(page, tmp_path):
    done = run_page(page, tmp_path)
    if done.returncode != 0:
        pytest.fail(done.stdout + done.stderr, pytrace=False)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nfalse | cat\n```", "ends with status 1"),
        ("```sh exits=1\ntrue\n```", "ends with status 0"),
        ("<!--\n```python\n\nassert 1 == 2\n```\n-->", "page.md:2: it ends with status 1"),
        ("```sh\necho a b\n```\n```text output\na ... c\n```", "prints:\na b"),
        ("```sh skip=card\necho a\n```\n```text output\na\n```", "no block has run"),
        ("```cpp body\ntw::Device device{1.5};\n```", "page.md:2:"),
        ("```\nanything\n```", "nothing checks this block"),
        ("```sh skip\nfalse\n```", "skip takes one of"),
        ("```mlir file=a.pto\nanything\n```", "no block that runs uses this file"),
        ("```text from=LICENSE\nno such line\n```", "lacks this line"),
        ("```diff file=a\n-exit 1\n+exit 3\n```\n```sh exits=1\nsh a\n```", "with the fix"),
    ],
)
def test_a_wrong_page_fails(text, complaint, tmp_path):
    (tmp_path / "page.md").write_text(text + "\n")
    done = run_page(tmp_path / "page.md", tmp_path)
    assert done.returncode != 0
    assert complaint in done.stderr
