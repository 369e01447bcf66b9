import linecache
import pickle
import traceback

import tilewright as tw


def test_an_error_quotes_its_line(tmp_path):
    path = tmp_path / "kernel.py"
    path.write_text("x = 1\ny = é + z\n")
    error = tw.CompileError("no z", tw.Location(str(path), 2, 10))
    assert str(error) == f"{path}:2:10: error: no z\ny = é + z\n        ^"


def test_an_error_quotes_a_notebook_cell(monkeypatch):
    monkeypatch.setitem(linecache.cache, "<cell>", (10, None, ["y = é + z\n"], "<cell>"))
    error = tw.CompileError("no z", tw.Location("<cell>", 1, 10))
    assert str(error) == "<cell>:1:10: error: no z\ny = é + z\n        ^"


def test_a_traceback_names_no_private_module():
    for kind in (tw.UsageError, tw.UnsupportedSyntaxError):
        (line,) = traceback.format_exception_only(kind("no"))
        assert line == f"tilewright.{kind.__name__}: error: no\n"


def test_an_error_crosses_processes_unchanged():
    error = tw.KernelError("it broke", tw.Location("k.py", 3, 1))
    error.findings = [tw.Finding(kind="race", message="it broke", locations=[error.location])]
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.findings) == (tw.KernelError, str(error), error.findings)
    assert copy.findings[0].locations[0].line == 3
