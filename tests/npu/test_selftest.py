import json

import pytest
from stand_in import when_long, write_program


def selftest(shell, *flags, **options):
    """Gives the report, with its cases by name."""
    done = shell.tilewright("selftest", "--report", "report.json", *flags, **options)
    report = json.loads((shell.folder / "report.json").read_text())
    assert report["version"] == 1
    assert report["complete"]
    assert "{passed} passed, {failed} failed, {skipped} skipped".format(**report) in done.stdout
    return {case["name"]: case for case in report["cases"]}


def test_it_compares_a_card_with_the_model(shell):
    names = [
        "vector_add",
        "softmax_buffer",
        *when_long("atomic_sum", "mscatter", "tprint", "tgemv"),
    ]
    cases = selftest(shell, "--only", ",".join(names))
    assert list(cases) == names
    for case in cases.values():
        assert case["status"] == "passed"
        assert case["error"] < 1e-6
        # The stand-in's clock is the model's estimate too.
        assert case["measured_microseconds"] == pytest.approx(case["estimated_microseconds"], 0.01)


def test_it_skips_what_the_card_lacks(shell):
    cases = selftest(shell, "--only=hello,matmul", STAND_IN_SOC="Ascend310P3")
    assert [case["status"] for case in cases.values()] == ["passed", "skipped"]
    assert "Ascend310P3 has no matmul" in cases["matmul"]["message"]


def test_it_goes_on_after_a_failure(shell):
    cases = selftest(
        shell, "--only=vector_add,softmax_buffer", status=1, STAND_IN_FAIL="launch 507899"
    )
    assert [case["status"] for case in cases.values()] == ["failed"] * 2
    assert "the launch of vector_add has failed" in cases["vector_add"]["message"]


def test_it_stops_at_once_without_the_vendors_headers(shell):
    done = shell.tilewright("selftest", status=2, TILEWRIGHT_PTO_ISA_PATH=".")
    assert "needs the vendor's pto/pto-inst.hpp" in done.stderr
    assert done.stdout == ""


def test_it_notices_wrong_values(shell, own_cann):
    (own_cann / "bin/bisheng").rename(shell.folder / "bisheng")
    write_program(
        own_cann / "bin/bisheng",
        """for word; do case $word in *.cpp) sed -i 's/TADD(/TSUB(/' "$word" ;; esac; done
        exec ./bisheng "$@" """,
    )
    case = selftest(shell, "--only=vector_add", status=1)["vector_add"]
    assert case["status"] == "failed"
    assert case["message"].startswith("array 2 is off by")


@pytest.mark.parametrize("soc", ["Ascend910B1", *when_long("Ascend950PR_9599", "Ascend310P3")])
def test_every_case_is_sound(shell, soc):
    """Only what the chip lacks is skipped."""
    cases = selftest(shell, "--device=model", "--soc", soc)
    skipped = {name: case["message"] for name, case in cases.items() if case["status"] != "passed"}
    assert len(cases) - len(skipped) > 50
    lacking = soc, "the 310P has no", "the model lacks it"
    assert {name: why for name, why in skipped.items() if not any(x in why for x in lacking)} == {}
    assert {name for name, why in skipped.items() if "the model" in why} <= {
        "thistogram",
        "trandom",
    }
