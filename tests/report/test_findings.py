"""Each finding is listed, and its sides are marked in every view."""

import pytest
from runs import DEADLOCK, DOUBLE, RACE, RACE_OF_CORES, TOO_LARGE


def badge_lines(page):
    rows = page("#source-lines .row:has(.badge)").all()
    return {
        letter: int(row.locator(".line-number").inner_text())
        for row in rows
        for letter in row.locator(".badge").all_text_contents()
    }


def test_each_race_has_both_accesses_in_all_three_views(read):
    page = read(RACE)
    findings = page.report["findings"]
    assert page.text("#verdict").startswith(f"{len(findings)} errors")
    assert page(".finding").count() == len(findings) + len(page.report["warnings"])
    races = [(index, each) for index, each in enumerate(findings) if each["kind"] == "race"]
    assert len(races) == 2
    assert page("#fix-first").is_visible()
    for index, finding in races:
        card = page(".finding").nth(index)
        card.locator("> button").click()
        assert card.locator(".message").inner_text() == finding["message"].splitlines()[0]
        assert finding["fix"] in card.locator(".fix").inner_text()
        lines = [place["line"] for place in finding["locations"]]
        assert badge_lines(page) == dict(zip("AB", lines, strict=True))
        assert page.pixels("error", page.lane("V")) > 0
        assert page.pixels("error", page.lane("MTE2")) > 0
        assert page.pixels("error", page.lane("MTE3")) == 0
        assert page.pixels("error", stage=".map") > 0
        assert page.texts("#lane-stage .badge") == page.texts(".map .badge") == ["A", "B"]


def test_a_race_between_cores_shows_both_and_the_tensor(read):
    page = read(RACE_OF_CORES)
    assert page.texts(".core-label") == ["core 0, vector", "core 1, vector"]
    assert page.texts("#lane-stage .badge") == ["A", "B"]
    tensor = page(".map").filter(has_text="global memory")
    assert tensor.locator("h3 > :first-child").inner_text() == "%x"
    assert "bytes 0 to 255" in tensor.inner_text()
    assert tensor.locator(".badge").all_text_contents() == ["A", "B"]


def test_a_deadlock_shows_where_the_pipes_stand_and_no_estimate(read):
    page = read(DEADLOCK)
    (finding,) = page.report["findings"]
    assert page.text(".finding .pill") == "deadlock"
    assert "ended early" in page.text("#verdict")
    assert badge_lines(page)["A"] == finding["locations"][0]["line"]
    assert page.pixels("error", page.lane("MTE3")) > page.lane("MTE3")["width"]
    for part in ("#headlines", "#advice", "#roofline", "#pipes"):
        assert not page(part).is_visible()


@pytest.mark.parametrize("width", [1400, 700])
def test_a_fault_before_the_run_has_its_line_and_no_timeline(read, width):
    page = read(TOO_LARGE, width=width)
    (finding,) = page.report["findings"]
    assert page.text(".finding .pill") == "capacity"
    assert badge_lines(page)["A"] == finding["locations"][0]["line"]
    assert page.row(finding["locations"][0]["line"]).is_visible()
    assert page.text("#absence")
    assert not page("#timeline").is_visible()


def test_a_launch_on_the_cpu_is_not_called_clean(read):
    page = read(DOUBLE.on(f"{DOUBLE.arguments} --device cpu"))
    assert "--device model" in page.text("#absence")
    assert page.text("#launch") == ""
    for part in ("#verdict", "#headlines", "#timeline"):
        assert not page(part).is_visible()
