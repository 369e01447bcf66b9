"""The timeline, the buffers' maps and the source, and the links between them."""

import html

import pytest
from reader import Reader, numbers_in
from runs import DOUBLE, IDLE, MIXED, RACE, RING_ON_950, SOFTMAX, SOFTMAX_ON_48, TINY_TILES

LOAD, STORE = SOFTMAX.line_of("pto.tload"), SOFTMAX.line_of("pto.tstore")
# By then the first load has begun, and it lasts for about 900 cycles.
DURING_FIRST_LOAD = 400


def test_zoom_and_pan(read):
    page = read(SOFTMAX)
    _, end = page.range()
    page("#zoom-in").click()
    assert page.range() == pytest.approx([end / 4, 3 * end / 4], abs=1)

    lane = page.lane("V")
    page.drag(*page.point(lane, end / 2), by=lane["width"] / 4)
    assert page.range() == pytest.approx([end / 8, 5 * end / 8], abs=end / 500)
    assert page.chosen_lines() == []
    page.drag(*page.point(lane, end / 4), by=lane["width"] / 2)
    assert page.range() == pytest.approx([0, end / 2], abs=1)

    # The cycle under the pointer stays there.
    x, y = page.point(lane, end / 10)
    page.page.mouse.move(x, y)
    page.page.keyboard.down("Control")
    page.page.mouse.wheel(0, -100)
    page.page.keyboard.up("Control")
    page.settle()
    assert page.range()[0] > 0
    assert page.point(lane, end / 10)[0] == pytest.approx(x, abs=2)

    page.page.keyboard.press("0")
    assert page.range() == [0, end]
    strip = page("#overview").bounding_box()
    page.drag(*page.point(strip, end / 2), by=strip["width"] / 10)
    assert page.range() == pytest.approx([0.5 * end, 0.6 * end], abs=end / 500)


def test_a_slice_leads_to_its_line_and_a_line_to_its_slices(read):
    page = read(SOFTMAX)
    point = page.point(page.lane("MTE2"), DURING_FIRST_LOAD)
    assert page.tooltip_at(*point).startswith(
        f"tload on MTE2 of core 0, vector\nsoftmax.pto:{LOAD}"
    )
    assert page.pixels("pipe-MTE3") > 1000

    page.page.mouse.click(*point)
    assert page.chosen_lines() == [LOAD]
    assert "On the critical path" in page.text("#picked")
    assert page.pixels("pipe-MTE3") < 50

    page.row(STORE).locator(".line-number").click()
    assert page.chosen_lines() == [STORE]
    assert page.pixels("pipe-MTE3") > 1000
    assert page.pixels("pipe-MTE2") < 50
    page.page.keyboard.press("Escape")
    assert page.chosen_lines() == []


def test_a_stall_names_its_set_and_has_an_arrow(read):
    page = read(SOFTMAX)
    text = page.tooltip_at(*page.point(page.lane("V"), DURING_FIRST_LOAD))
    assert f"softmax.pto:{SOFTMAX.line_of('wait_flag_dyn[<PIPE_MTE2>')}\nStalled" in text
    assert f"on MTE2 (softmax.pto:{SOFTMAX.line_of('set_flag_dyn[<PIPE_MTE2>')})" in text

    # The critical path leaves the first load for the vector pipe, where the arrow is.
    x, y = page.point(page.lane("V"), numbers_in(text)[-1], down=0)
    between = {"x": x - 5, "y": y - 3, "width": 10, "height": 6}
    page("#show-arrows").uncheck()
    assert page.pixels("ink", between) > 0
    page("#show-path").uncheck()
    assert page.pixels("ink", between) == page.pixels("muted", between) == 0
    page("#show-arrows").check()
    assert page.pixels("muted", between) > 0


def test_the_map_names_tiles_and_their_bytes(read):
    page = read(SOFTMAX)
    assert {"0", "64 KiB"} <= set(page.texts(".address"))
    point = page.point(page(".map .stage").bounding_box(), DURING_FIRST_LOAD, down=0.03)
    text = page.tooltip_at(*point)
    assert text.startswith("%in, ")
    assert "bytes 0 to " in text
    assert f"Written by tload on MTE2, softmax.pto:{LOAD}" in text
    page.page.mouse.click(*point)
    assert page.chosen_lines() == [LOAD]


def test_a_row_of_narrow_tiles_still_has_a_name(read):
    page = read(TINY_TILES.on("rand:65536:f32 60"))
    row = page(".map .stage").bounding_box() | {"width": 60, "height": 17}
    assert page.pixels("ink", row, stage=".map") > 0


def test_the_map_has_what_a_neighbour_writes(read):
    page = read(RING_ON_950)
    assert page.texts(".map h3 > :first-child")[0] == "L1"
    stage = page(".map .stage").first.bounding_box()
    # By then a vector core has sent its rows, and the cube core has not yet heard of them.
    text = page.tooltip_at(*page.point(stage, 700, down=0.1))
    assert text.startswith("%a_mat, ")
    assert "Holds what tpush_to_aic left" in text


def test_a_kernel_that_does_nothing_says_so(read):
    page = read(IDLE)
    assert "nothing to do" in page.text("#absence")
    assert not page("#timeline").is_visible()
    assert page.text("#verdict") == "No findings"


def test_keys_step_through_instructions_and_lines(read):
    page = read(SOFTMAX)
    page("#lane-stage").focus()
    for key, line in [
        ("ArrowRight", LOAD),
        ("ArrowDown", SOFTMAX.line_of("pto.trowmax")),
        ("ArrowRight", SOFTMAX.line_of("pto.trowexpandsub")),
        ("ArrowDown", STORE),
    ]:
        page.page.keyboard.press(key)
        assert page.chosen_lines() == [line]
        assert f"softmax.pto:{line}" in page.text("#picked")
    page("#source-lines").press("ArrowDown")
    assert page.chosen_lines() == [STORE + 1]


def test_the_emitted_code_is_linked_both_ways(read):
    page = read(SOFTMAX)
    page.row(SOFTMAX.line_of("pto.texp")).locator(".line-number").click()
    assert "TEXP(" in page.text("#emitted-lines [aria-selected=true]")
    page("#emitted-lines .row").filter(has_text="TSTORE(").locator(".line-number").click()
    assert page.chosen_lines() == [STORE]


def test_any_of_48_cores_can_be_shown(read):
    page = read(SOFTMAX_ON_48)
    assert len(page.texts(".core-label")) == 1
    strip = page("#overview").bounding_box()
    page.page.mouse.click(strip["x"] + 50, strip["y"] + strip["height"] * 30.5 / 48)
    assert page.texts(".core-label") == ["core 30, vector"]
    assert "core 30" in page.text(".map h3")

    page("#slots").select_option("all")
    assert len(page.texts(".core-label")) == 48
    page(".lane-label").last.scroll_into_view_if_needed()
    last = page("#lane-stage").bounding_box() | {
        side: page(".lane-label").last.bounding_box()[side] for side in ("y", "height")
    }
    assert page.pixels("pipe-MTE3", last) > 0


def test_a_mixed_kernel_has_signals_between_its_cores(read):
    page = read(MIXED)
    assert page.texts(".core-label") == ["core 0, cube", "core 0, vector 0", "core 0, vector 1"]
    text = page.tooltip_at(*page.point(page.lane("S"), 300))
    assert "on MTE3 of core 0, vector" in text


def test_a_missing_source_is_listed_by_its_instructions(read):
    page = read(DOUBLE)
    assert page("#unread").is_visible()
    assert "tadd" in page.row(3).inner_text()
    assert numbers_in(page.row(3).locator(".busy").inner_text())[0] > 0


def test_a_long_run_says_what_it_summarised(read):
    trips = 40_000
    page = read(TINY_TILES.on(f"rand:65536:f32 {trips}"))
    total, kept, cut, _ = numbers_in(page.text("#summarised"))
    assert total == 6 * trips
    assert kept < total
    _, end = page.range()
    assert cut / end == pytest.approx(kept / total, rel=0.05)
    assert "A summary of" in page.tooltip_at(*page.point(page.lane("MTE2"), (cut + end) / 2))
    page.row(TINY_TILES.line_of("pto.tadds")).locator(".busy").hover()
    assert f"{trips:,} times" in page.text("#tooltip")


def test_a_short_run_is_whole(read):
    page = read(TINY_TILES)
    assert not page("#summarised").is_visible()
    assert numbers_in(page.text("#coverage")) == [6 * 20]


def test_dark_follows_the_system_and_the_button(read):
    page = read(SOFTMAX, scheme="dark")
    background = "(body) => getComputedStyle(body).backgroundColor"
    for is_dark in (True, False):
        assert (max(numbers_in(page("body").evaluate(background))) < 50) == is_dark
        assert page.pixels("inset") > 1000
        page("#theme").click()


@pytest.mark.parametrize("run", [MIXED, RACE], ids=["mixed", "race"])
def test_a_narrow_window_does_not_scroll_sideways(read, run):
    page = read(run, width=380)
    assert page("html").evaluate("(html) => html.scrollWidth") <= 380
    assert page.pixels("pipe-V") > 0


def test_in_a_sandboxed_frame(write_reports, visit, tmp_path):
    path, report = write_reports(RACE)
    notebook = tmp_path / "notebook.html"
    notebook.write_text(
        '<meta charset="utf-8"><div style="height: 1200px"></div>'
        f'<iframe sandbox="allow-scripts" width="900" height="820" '
        f'srcdoc="{html.escape(path.read_text())}"></iframe>'
    )
    tab = visit(notebook)
    page = Reader(tab.frame_locator("iframe"), report)
    assert page.text("h1") == "softmax"
    assert tab.evaluate("scrollY") == 0
    page(".finding .link").first.click()
    assert page.chosen_lines() == [report["findings"][0]["locations"][0]["line"]]
