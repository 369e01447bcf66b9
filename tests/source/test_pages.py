"""The profile behind the page of a kernel in C++."""

import json
import re

KERNEL = """
    #include "kernel_operator.h"
    using namespace AscendC;

    extern "C" __global__ __vector__ void doubles(__gm__ float* x, __gm__ int* trips, int waits) {
      GlobalTensor<float> rows;
      rows.SetGlobalBuffer(x);
      LocalMemAllocator<Hardware::UB> memory;
      const LocalTensor<float> row = memory.Alloc<float>(64);
      const LocalTensor<float> sum = memory.Alloc<float>(64);
      for (; *trips > 0; --*trips) {
        DataCopy(row, rows[64 * *trips], 64);
        if (waits) SetFlag<HardEvent::MTE2_V>(0);
        if (waits) WaitFlag<HardEvent::MTE2_V>(0);
        Add(sum, row, row, 64);
        PipeBarrier<PIPE_V>();
        PipeBarrier<PIPE_ALL>();
      }
    }
"""


def page_of(shell, waits, status):
    shell.write("doubles.asc", KERNEL)
    (shell.folder / "trips.bin").write_bytes((3).to_bytes(4, "little"))
    # The array is too large for a launch to keep unasked.
    arguments = ["zeros:400000:f32", "trips.bin", waits, "--cce-auto-sync", "off"]
    shell.run("doubles.asc", *arguments, "--report", "page.html", status=status)
    text = (shell.folder / "page.html").read_text()
    return json.loads(re.search(r'id="data">(.*?)</script>', text, re.S)[1])


def lines_of(data, statements):
    return [data["statements"][index]["place"][1] for index in statements]


def test_a_kernel_that_changes_what_steers_it_is_replayed_as_it_ran(shell):
    data = page_of(shell, waits=1, status=0)
    assert (data["absence"], data["caveat"], data["emitted"]) == ("", "", None)
    assert {each["name"]: each["count"] for each in data["statements"]}["Add"] == 3
    assert {"row", "sum"} <= set(data["names"])
    assert [unit["operations"] for unit in data["roofline"]["units"]] == [3 * 64]
    (advice,) = [each for each in data["advice"] if each["topic"] == "sync"]
    spare = [lines_of(data, each["statements"]) for each in advice["examples"]]
    assert spare == [[shell.line_of("doubles.asc", "<PIPE_V>")]]


def test_a_race_has_both_its_accesses(shell):
    data = page_of(shell, waits=0, status=1)
    (race,) = data["findings"]
    lines = [shell.line_of("doubles.asc", call) for call in ("Add(", "DataCopy(")]
    assert lines_of(data, [mark["statement"] for mark in race["marks"]]) == lines
    assert [data["pipes"][mark["pipe"]] for mark in race["marks"]] == ["V", "MTE2"]
