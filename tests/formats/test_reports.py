"""What reads the JSON of an earlier release finds the same keys, with the same meaning."""

import json
import shutil

import pytest
from stored import sample_id, samples, tilewright


def outline(value, path=""):
    """The path and the type of each value that is there."""
    if isinstance(value, dict):
        return {each for key in value for each in outline(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {(path, list)} | {each for item in value for each in outline(item, f"{path}[]")}
    return {(path, float if type(value) is int else type(value))}


def written_again(file, folder, *arguments, status):
    """The stored JSON, and today's."""
    shutil.copy(file.with_name("race.pto"), folder)
    tilewright(*arguments, file.name, folder=folder, status=status)
    old, new = json.loads(file.read_text()), json.loads((folder / file.name).read_text())
    assert outline(old) - outline(new) == set()
    return old, new


def pick(value, *keys):
    return [value[key] for key in keys]


RACE = ["run", "race.pto", "rand:128:f32", 128]


@pytest.mark.parametrize("file", samples("report.json"), ids=sample_id)
def test_the_report(file, tmp_path):
    old, new = written_again(file, tmp_path, *RACE, "--report", status=1)
    facts = "version", "kernel", "chip", "blocks", "complete", "traffic"
    assert pick(new, *facts) == pick(old, *facts)
    old_findings, new_findings = (
        [pick(finding, "kind", "locations", "count") for finding in report["findings"]]
        for report in (old, new)
    )
    assert new_findings == old_findings != []


@pytest.mark.parametrize("file", samples("trace.json"), ids=sample_id)
def test_the_trace(file, tmp_path):
    old, new = written_again(file, tmp_path, *RACE, "--trace", status=1)
    facts = "version", "kernel", "chip", "cut"
    assert pick(new["otherData"], *facts) == pick(old["otherData"], *facts)
    old_slices, new_slices = (
        {(each["name"], each["args"]["line"]) for each in trace["traceEvents"] if each["ph"] == "X"}
        for trace in (old, new)
    )
    assert new_slices >= old_slices != set()


@pytest.mark.parametrize("file", samples("selftest.json"), ids=sample_id)
def test_the_report_of_the_self_test(file, tmp_path):
    names = ",".join(case["name"] for case in json.loads(file.read_text())["cases"])
    command = ["selftest", "--device=model", "--only", names, "--report"]
    old, new = written_again(file, tmp_path, *command, status=0)
    facts = "version", "device", "soc", "complete", "passed", "failed"
    assert pick(new, *facts) == pick(old, *facts)
    assert old["passed"] > 0
