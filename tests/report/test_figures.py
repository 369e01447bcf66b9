"""The page's figures are those of the JSON report, or follow from the kernel's shapes."""

import re

import pytest
from reader import numbers_in
from runs import MATMUL, MIXED, SOFTMAX, SOFTMAX_ON_48, TINY_TILES

PREFIXES = {"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 2**10, "Mi": 2**20}


def quantities(text, unit):
    found = re.findall(rf"([\d.]+) ?([kKMGT]?i?){unit}\b", text)
    return [float(digits) * PREFIXES[prefix] for digits, prefix in found]


def column(page, name):
    return [quantities(text, "")[0] for text in page.texts(f".cycles.{name}") if text]


@pytest.mark.parametrize("run", [SOFTMAX, SOFTMAX_ON_48, MATMUL, MIXED], ids=lambda run: run.file)
def test_figures_equal_the_json_report(read, run):
    page = read(run)
    report = page.report
    assert page.text("h1") == report["kernel"]
    assert page.text("#verdict") == "No findings"
    assert numbers_in(page.text("#launch")) == [report["blocks"]]
    assert page.text("#estimate dt") == "Estimated cycles"
    assert page.text("#estimate .figure") == f"{report['cycles']:,}"
    assert f"{report['launch_cycles']:,} cycles to launch" in page.text("#estimate")
    assert page.text("#limiting-pipe .figure") == report["limiting_pipe"]["pipe"]
    assert not page("#fix-first").is_visible()
    assert "not measurements" in page.text(".colophon")

    pipes, traffic, peaks = map(page.table, ("#pipes", "#traffic", "#peaks"))
    assert len(pipes) == len(report["pipes"])
    for use in report["pipes"]:
        busy, share = pipes[f"{use['pipe']}, {use['core']}"]
        assert busy == f"{use['busy_cycles']:,}"
        assert numbers_in(share) == [pytest.approx(100 * use["share"], abs=1)]
    assert {path: quantities(text, "B") for path, (text,) in traffic.items()} == {
        f"{path['from']} to {path['to']}": [pytest.approx(path["bytes"], rel=0.05)]
        for path in report["traffic"]
    }
    used = [buffer for buffer in report["buffers"] if buffer["peak_bytes"]]
    assert {name: quantities(text, "B") for name, (text,) in peaks.items()} == {
        each["name"]: pytest.approx([each["peak_bytes"], each["capacity_bytes"]], rel=0.05)
        for each in used
    }
    assert set(page.texts(".map h3 > :first-child")) == {buffer["name"] for buffer in used}

    on_cores = report["cycles"] - report["launch_cycles"]
    assert page.range() == [0, pytest.approx(on_cores, abs=2)]
    assert sum(column(page, "critical")) == pytest.approx(on_cores, rel=0.01)


def test_a_line_has_the_cycles_of_its_pipe(read):
    page = read(SOFTMAX)
    busy = {use["pipe"]: use["busy_cycles"] for use in page.report["pipes"]}
    for instruction, pipe in (("pto.tload", "MTE2"), ("pto.tstore", "MTE3")):
        page.row(SOFTMAX.line_of(instruction)).locator(".busy").hover()
        assert f"on {pipe}: 4 times, {busy[pipe]:,} busy" in page.text("#tooltip")


def test_roofline_of_a_matmul(read):
    page = read(MATMUL)
    report = page.report
    operations = 2 * 256 * 256 * 512
    seconds = (report["cycles"] - report["launch_cycles"]) / 1850e6
    rate, roof = quantities(page.text("#roofline-text p:first-child"), "OP/s")
    assert rate == pytest.approx(operations / seconds, rel=0.01)
    assert rate < roof

    # Each of the 24 cube units multiplies two fractals of 16 x 16 in a cycle.
    peak = quantities(page("#roofline text").filter(has_text="Cube peak").text_content(), "OP/s")
    assert peak == [pytest.approx(24 * 2 * 16**3 * 1850e6, rel=0.01)]
    page("#roofline circle").hover()
    moved = sum(path["bytes"] for path in report["traffic"] if "GM" in (path["from"], path["to"]))
    assert f"{operations / moved:.3g} for each byte" in page.text("#tooltip")


def topics(page):
    return page(".advice").evaluate_all("(all) => all.map((each) => each.dataset.topic)")


def test_advice_on_tiny_tiles_that_take_turns(read):
    page = read(TINY_TILES)
    assert topics(page) == ["pipe", "cores", "waits", "transfers"]
    assert "take turns" in page.text("[data-topic=pipe] h3")
    assert "1 of the chip's 48 vector cores" in page.text("[data-topic=cores]")
    assert page.text("[data-topic=transfers]").count("256 B at a time") == 2
    page("[data-topic=waits] button").first.click()
    assert page.chosen_lines()[0] in [
        TINY_TILES.line_of(f"wait_flag[<PIPE_{pipe}>") for pipe in ("MTE2", "V", "MTE3")
    ]
    costs = [numbers_in(note)[0] for note in page.texts("[data-topic=waits] .note")]
    assert costs == sorted(costs, reverse=True)


def test_advice_on_a_busy_pipe_and_large_tiles(read):
    page = read(SOFTMAX.on("rand:256x1000:f32 zeros:256x1000:f32 256 1000"))
    assert page.text("[data-topic=pipe] h3").startswith("V of the vector cores sets the pace")
    assert not {"transfers", "launch"} & set(topics(page))


def test_advice_on_a_short_launch_of_many_cores(read):
    found = topics(read(SOFTMAX_ON_48))
    assert "launch" in found
    assert "cores" not in found


def test_advice_names_sync_that_orders_nothing(read):
    run = TINY_TILES.edited("    pto.tadds", "    pto.barrier <PIPE_ALL>\n    pto.tadds")
    assert f"barrier long_loop.pto:{run.line_of('pto.barrier')}" in read(run).text(
        "[data-topic=sync]"
    )


def test_an_uncalibrated_chip_says_so(read):
    page = read(TINY_TILES.on(f"{TINY_TILES.arguments} --soc Ascend950PR_9599"))
    assert "uncalibrated" in page.text("#estimate dt")
