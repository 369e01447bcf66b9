"""Usage: run_page.py PAGE

Runs the blocks of one page from top to bottom, in the current folder, as its reader would. It is a
process of its own, since the page's Python changes the platform and the environment.
"""

import contextlib
import doctest
import io
import re
import subprocess
import sys
import traceback
import types
from pathlib import Path

from pages import PROJECT, blocks

MARKS = {"body", "exits", "file", "from", "output", "skip"}
REASONS_TO_SKIP = {"card", "install", "slow", "synopsis", "sketch"}


def fail(block, message):
    sys.exit(f"{block}: {message}")


def matches(shown, actual):
    return doctest.OutputChecker().check_output(shown, actual, doctest.ELLIPSIS)


class Reader:
    def __init__(self):
        self.module = sys.modules["page"] = types.ModuleType("page")
        self.printed = None
        self.files = {}
        self.unused_files = {}
        self.fix = None
        self.fragments = []

    def read(self, block):
        if unknown := block.marks.keys() - MARKS:
            fail(block, f"unknown marks {sorted(unknown)}; expected some of {sorted(MARKS)}")
        if "skip" in block.marks:
            if block.marks["skip"] not in REASONS_TO_SKIP:
                fail(block, f"skip takes one of {sorted(REASONS_TO_SKIP)}")
            self.printed = None
        elif "output" in block.marks:
            self.compare(block)
        elif "from" in block.marks:
            self.find_excerpt(block)
        elif "file" in block.marks:
            self.write(block)
        elif block.language == "cpp":
            self.fragments.append(block)
        elif block.language in ("sh", "python"):
            self.run(block)
        else:
            fail(block, "nothing checks this block; mark it as output, file, from or skip")

    def compare(self, block):
        if self.printed is None:
            fail(block, "no block has run that could print this")
        if not matches(block.text, self.printed):
            fail(block, f"the block before this one prints:\n{self.printed}")

    def find_excerpt(self, block):
        name = block.marks["from"]
        lines = iter(
            (Path(name) if Path(name).exists() else PROJECT / name).read_text().split("\n")
        )
        for shown in map(str.strip, block.text.splitlines()):
            if shown not in ("", "...") and not any(matches(shown, x.strip()) for x in lines):
                fail(block, f"{name} lacks this line, or has it earlier: {shown}")

    def write(self, block):
        path, text = Path(block.marks["file"]), block.text
        if block.language == "diff":
            text, fixed = (
                "".join(line[1:] or "\n" for line in text.splitlines(True) if line[0] != other)
                for other in "+-"
            )
            self.fix = path, fixed
        else:
            text = self.files.get(path, "") + text
        self.files[path] = text
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.files[path])
        self.unused_files[path] = block

    def run(self, block):
        execute = self.run_shell if block.language == "sh" else self.run_python
        status, self.printed = execute(block)
        if status != int(block.marks.get("exits", 0)):
            fail(block, f"it ends with status {status}:\n{self.printed}")
        self.note_uses(block.text)
        if self.fix:
            (path, fixed), self.fix = self.fix, None
            path.write_text(fixed)
            status, printed = execute(block)
            if status != 0 or "warning:" in printed:
                fail(block, f"with the fix it ends with status {status}:\n{printed}")

    def note_uses(self, text):
        for path in list(self.unused_files):
            name = "cmake " if path.name == "CMakeLists.txt" else path.name
            if name in text and self.unused_files.pop(path, None):
                self.note_uses(self.files[path])

    def run_shell(self, block):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", block.text],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout

    def run_python(self, block):
        # @jit reads its function from a file, whose lines are numbered as the page's.
        path = Path(f"block_{block.line}.py")
        path.write_text("\n" * block.line + block.text)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(compile(path.read_text(), path, "exec"), vars(self.module))
            except Exception as error:
                print(error if "exits" in block.marks else traceback.format_exc())
                return 1, printed.getvalue()
        return 0, printed.getvalue()

    def finish(self):
        for block in self.unused_files.values():
            fail(block, "no block that runs uses this file")
        if self.fragments:
            self.compile_fragments()

    def compile_fragments(self):
        includes = re.compile(r"^#include.*", re.M)
        head, rest = ["#include <tilewright/tilewright.h>", "#include <iostream>"], []
        for block in self.fragments:
            head += includes.findall(block.text)
            text = f'\n#line {block.line + 1} "{block.page}"\n{includes.sub("", block.text)}'
            rest.append(f"void block_{block.line}() {{{text}}}" if "body" in block.marks else text)
        flags = ["-std=c++20", "-fsyntax-only", f"-I{PROJECT}/include", "-xc++", "-"]
        command = ["clang++", *flags]
        if subprocess.run(command, input="\n".join(head + rest), text=True).returncode != 0:
            fail(self.fragments[0], "the page's C++ does not compile")


if __name__ == "__main__":
    reader = Reader()
    for each in blocks(Path(sys.argv[1])):
        reader.read(each)
    reader.finish()
