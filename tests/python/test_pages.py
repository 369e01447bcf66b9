"""What a launch hands to its page. tests/report has what the page makes of that."""

import gc
import html.parser
import json
import linecache
import re

import numpy as np
import pytest

import tilewright as tw


@pytest.fixture(autouse=True)
def on_the_model():
    tw.set_platform("Model")


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html(), re.S)[1])


def text_at(data, place):
    file, line = place
    return data["files"][file]["text"].splitlines()[line - 1]


def counts(data, name):
    return sum(each["count"] for each in data["statements"] if each["name"] == name)


@tw.jit
def exponentials(x: tw.Tensor, out: tw.Tensor):
    for row in tw.range(tw.block_idx(), x.shape[0], tw.block_num()):
        loaded = tw.copy_in(x, [row, 0], [1, 256])
        powers = tw.exp(loaded)
        tw.copy_out(powers, out, [row, 0])


@tw.jit
def products(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
    sums = tw.copy_in(a, [0, 0], [32, 64]) @ tw.copy_in(b, [0, 0], [64, 48])
    tw.copy_out(tw.exp(sums), out, [0, 0])


@tw.jit
def repeats(trips: tw.Tensor, out: tw.Tensor):
    for i in tw.range(tw.copy_in(trips, [0])):
        tw.copy_out(tw.exp(tw.copy_in(out, [64 * i], [64])), out, [64 * i])


@tw.jit
def collides(out: tw.Tensor):
    tw.copy_out(tw.full([64], 1.0, tw.float32), out, [0])


def test_a_plain_launch_has_a_page_even_once_its_arrays_are_gone():
    x, out = np.ones((24, 256), np.float32), np.zeros((24, 256), np.float32)
    report = exponentials[8](x, out)
    out[:] = 7
    page = report.html()
    assert (out == 7).all()
    del x, out
    gc.collect()
    assert report.html() == page

    data = data_of(report)
    assert data["absence"] == ""
    (exp,) = [each for each in data["statements"] if each["name"] == "texp"]
    assert (exp["count"], text_at(data, exp["place"]).strip()) == (24, "powers = tw.exp(loaded)")
    critical = sum(each["critical"] for each in data["statements"])
    assert critical == pytest.approx(report.cycles - data["report"]["launch_cycles"], abs=1)
    assert {"%loaded", "%powers"} <= set(data["names"])
    assert [unit["operations"] for unit in data["roofline"]["units"]] == [24 * 256]


@pytest.mark.parametrize(
    ("soc", "stage", "exp"),
    [
        ("Ascend910B1", "pto-cpp", "TEXP("),
        ("Ascend950PR_9599", "pto-cpp", "TEXP("),
        ("Ascend310P3", "ascendc", "tiles::ExpLanes("),
    ],
)
def test_the_emitted_code_is_the_compilers_with_the_users_lines(soc, stage, exp):
    tw.set_platform("Model", soc)
    rows = np.ones((2, 256), np.float32), np.ones((2, 256), np.float32)
    factors = np.ones((32, 64), np.float16), np.ones((64, 48), np.float16)
    launches = [(exponentials, rows), (products, (*factors, np.ones((32, 48), np.float32)))]
    # The 310P has no matmul.
    for kernel, arguments in launches[: 1 if stage == "ascendc" else 2]:
        data = data_of(kernel[1](*arguments))
        code = data["emitted"]["text"]
        assert code == kernel.emit(stage, *arguments)
        lines = list(zip(code.splitlines(), data["emitted"]["origins"], strict=True))
        origins = [text_at(data, origin) for line, origin in lines if exp in line]
        assert origins
        assert all("tw.exp(" in origin for origin in origins)
        assert lines[0][1] is None


def test_the_page_follows_the_values_that_steered_the_launch():
    trips, out = np.array([5], np.int32), np.zeros(64 * 9, np.float32)
    report = repeats[1](trips, out)
    trips[0] = 9
    assert counts(data_of(report), "texp") == 5


def test_large_inputs_that_steer_are_kept_only_with_a_trace():
    trips, out = np.zeros(300_000, np.int32), np.zeros(64 * 9, np.float32)
    unchanged = data_of(repeats[1](trips, out))
    assert unchanged["absence"] == ""
    assert "too large to keep" in unchanged["caveat"]

    trips[0] = 5
    assert "trace=True" in data_of(repeats[1](trips, out))["absence"]
    tw.set_platform("Model", trace=True)
    data = data_of(repeats[1](trips, out))
    assert (counts(data, "texp"), data["caveat"]) == (5, "")


def test_arguments_that_overlap_do_so_in_the_replay():
    x = np.ones((9, 256), np.float32)
    with pytest.raises(tw.KernelError) as caught:
        exponentials[8](x[:8], x[1:])
    marks = data_of(caught.value.report)["findings"][0]["marks"]
    assert len({mark["core"] for mark in marks}) == 2


def test_a_launch_that_raised_has_its_finding_on_the_page():
    with pytest.raises(tw.KernelError) as caught:
        collides[2](np.zeros(64, np.float32))
    data = data_of(caught.value.report)
    (race,) = data["findings"]
    assert sorted(mark["core"] for mark in race["marks"]) == [0, 1]
    for mark in race["marks"]:
        assert data["pipes"][mark["pipe"]] == "MTE3"
        assert 0 < mark["start"] < mark["end"] <= data["cycles"]
        assert "tw.copy_out(" in text_at(data, data["statements"][mark["statement"]]["place"])


def test_a_kernel_that_never_started_has_its_finding_and_source():
    @tw.jit
    def too_large(x: tw.Tensor):
        tw.copy_out(tw.softmax(tw.copy_in(x, [0, 0], [1, 1 << 17])), x, [0, 0])

    with pytest.raises(tw.KernelError) as caught:
        too_large[1](np.zeros((1, 8), np.float32))
    data = data_of(caught.value.report)
    assert "kept it from starting" in data["absence"]
    assert data["findings"][0]["kind"] == "capacity"
    assert "tw.softmax(" in text_at(data, data["findings"][0]["place"])


def test_a_notebook_gets_the_page_in_a_frame_with_its_cells_text(monkeypatch):
    cell = (
        "@tw.jit\ndef kernel(x: tw.Tensor):\n"
        '    tw.copy_out(-tw.copy_in(x, [0], [64]), x, [0])  # "></iframe> &amp; 负\n'
    )
    monkeypatch.setitem(linecache.cache, "<cell 3>", (0, None, cell.splitlines(True), "<cell 3>"))
    names = {"tw": tw}
    exec(compile(cell, "<cell 3>", "exec"), names)
    report = names["kernel"][1](np.ones(64, np.float32))
    assert text_at(data_of(report), (0, 3)) == cell.splitlines()[2]

    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(report._repr_html_())
    ((tag, attributes),) = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == report.html()


def test_off_the_model_the_page_says_why_it_is_empty():
    tw.set_platform("CPU")
    report = collides[1](np.zeros(64, np.float32))
    assert report._repr_html_() is None
    assert "did not run on the model" in data_of(report)["absence"]
