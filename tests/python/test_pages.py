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


@tw.jit
def gated_product(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
    total = tw.zeros_acc([64, 64], tw.float32)
    for k in tw.range(0, a.shape[1], 64):
        rows = tw.copy_in(a, [0, k], [64, 64])
        tw.matmul_acc(total, rows, tw.copy_in(b, [0, k], [64, 64]).T)
    gated = tw.exp(total)
    tw.copy_out(gated, out, [0, 0])


def test_tiles_at_an_edge_keep_their_names_and_a_loop_line_has_no_work():
    a, b = np.ones((50, 100), np.float16), np.ones((60, 100), np.float16)
    data = data_of(gated_product[1](a, b, np.zeros((50, 60), np.float32)))
    assert set(data["names"]) == {"", "%rows", "%b_panel", "%left", "%right", "%total", "%gated"}
    working = {text_at(data, each["place"]) for each in data["statements"] if each["busy"] > 0}
    assert not any("tw.range(" in line for line in working)


@tw.jit
def roots(x: tw.Tensor, lanes: tw.ConstExpr[int], buffers: tw.ConstExpr[int]):
    first, step = tw.block_idx() * lanes, tw.block_num() * lanes
    for at in tw.range(first, x.shape[0], step, unroll_factor=buffers):
        tw.copy_out(tw.sqrt(tw.exp(tw.copy_in(x, [at], [lanes]))), x, [at])


def advised(blocks, lanes=1024, buffers=2):
    """The cycles of a launch, and its advice by topic."""
    report = roots[blocks](np.ones(1 << 17, np.float32), lanes, buffers)
    return report.cycles, {each["topic"]: each for each in data_of(report)["advice"]}


@pytest.mark.parametrize(("blocks", "topic"), [(1, "cores"), (48, "launch"), (128, "blocks")])
def test_the_advised_number_of_blocks_is_faster(blocks, topic):
    before, advice = advised(blocks)
    after, _ = advised(int(re.search(r"(?:about|at most) (\d+)", advice[topic]["text"])[1]))
    assert after < 0.95 * before


def test_more_blocks_are_not_advised_where_they_would_be_slower():
    cycles, advice = advised(8)
    assert "cores" not in advice
    assert advised(16)[0] > cycles


def test_a_second_buffer_wins_back_what_the_waits_cost():
    before, advice = advised(1, buffers=1)
    note = advice["waits"]["examples"][0]["note"]
    assert note.startswith("V waits for MTE2")
    cost = int(re.search(r"([\d,]+) cycles", note)[1].replace(",", ""))
    assert before - advised(1, buffers=2)[0] >= cost > 0.2 * before


def test_larger_transfers_are_faster_and_end_that_advice():
    before, advice = advised(4, lanes=128)
    after, later_advice = advised(4, lanes=4096)
    assert "transfers" in advice
    assert "transfers" not in later_advice
    assert after < 0.5 * before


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
