"""The profile behind `--report out.html`, held against runs of the kernel's edited text."""

import json
import re

import pytest
from kernels import ARGUMENTS, load

BARRIER = "pto.barrier <PIPE_ALL>"


@pytest.fixture
def page(run, tmp_path):
    """Gives the data of a kernel's page."""

    def page(text, *arguments, threads=2):
        report = run(text, *arguments, "--report", tmp_path / "page.html", threads=threads)
        found = re.search(r'id="data">(.*?)</script>', (tmp_path / "page.html").read_text(), re.S)
        data = json.loads(found[1])
        assert data["report"] == report
        return data

    return page


def without(text, numbers):
    return "\n".join("" if i in numbers else line for i, line in enumerate(text.splitlines(), 1))


@pytest.mark.parametrize("name", ARGUMENTS)
def test_spare_sync_can_be_removed_and_the_path_adds_up(run, page, name):
    text, arguments = load(name)
    # One more barrier is never needed, at the end of the first function.
    text = re.sub(r"(?m)^( *)return$", rf"\1{BARRIER}\n\1return", text, count=1)
    data = page(text, *arguments)
    report, statements = data["report"], data["statements"]
    critical = sum(statement["critical"] for statement in statements)
    assert critical == pytest.approx(report["cycles"] - report["launch_cycles"], abs=1)

    (advice,) = [each for each in data["advice"] if each["topic"] == "sync"]
    groups = [
        {statements[i]["place"][1] for i in each["statements"]} for each in advice["examples"]
    ]
    for lines in groups:
        assert run(without(text, lines), *arguments)["findings"] == []
    for number, line in enumerate(text.splitlines(), 1):
        if "pto.barrier" in line and {number} not in groups:
            assert run(without(text, {number}), *arguments)["findings"] != []


@pytest.mark.parametrize("missing", ["nothing", "flag.*<PIPE_MTE2>, <PIPE_V>", "set_flag"])
def test_the_page_is_the_same_for_any_number_of_threads(page, missing):
    text, _ = load("examples/pto/softmax.pto")
    text = "\n".join(line for line in text.splitlines() if not re.search(missing, line))
    arguments = ["rand:150x200:f32", "zeros:150x200:f32", "150", "200", "--blocks", "50"]
    one, three = (page(text, *arguments, threads=threads) for threads in (1, 3))
    assert one == three
    assert one["absence"] == ""
    assert bool(one["findings"]) == (missing != "nothing")
    for finding in one["findings"]:
        places = [one["statements"][mark["statement"]]["place"] for mark in finding["marks"]]
        assert places[0] == finding["place"]
        assert finding["kind"] != "race" or places[1:] == [finding["notes"][0]["place"]]
