"""The order between a host program and its streams, and several devices."""

import pytest
from conftest import CLANG, GCC, Shell


@pytest.fixture(scope="module")
def streams(tmp_path_factory, cache):
    shell = Shell(tmp_path_factory.mktemp("streams"), cache, GCC or CLANG)
    shell.cc("streams.asc", "-o", "streams")
    return lambda case, **options: shell("./streams", case, **options)


@pytest.mark.parametrize("case", ["in order", "pageable", "query"])
def test_work_that_is_in_order_has_no_finding(streams, case):
    done = streams(case)
    assert (done.stdout, done.stderr) == ("1 64\n", "")


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("no event", "before aclrtMemcpyAsync on stream 2 has written it"),
        ("halves overlap", "the kernel add_one may touch device allocation 1"),
        ("early copy", "aclrtMemcpy may touch device allocation 1 (values of add_one) before the"),
        ("early free", "aclrtFree may touch"),
        ("source changed", "the host has changed host allocation 1 while aclrtMemcpyAsync"),
    ],
)
def test_a_missing_wait_is_a_race(streams, case, words):
    errors = streams(case, status=1).stderr
    assert errors.startswith("error: race: ")
    assert words in errors


def test_a_queued_copy_reaches_the_host_only_once_it_has_waited(streams):
    assert streams("early read").stdout == "0 63\n"


def test_each_device_has_its_own_memory(streams):
    assert streams("in order", TILEWRIGHT_ACL_DEVICES="3").stdout == "1 64\n"
    errors = streams("other device", status=1, TILEWRIGHT_ACL_DEVICES="3").stderr
    assert "values (on device 2, not 0)" in errors
