"""A kernel and its host code in one file."""

import subprocess

from folders import COMMAND

SOURCE = """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline int architecture() {
#ifdef __NPU_ARCH__
  const int number = __NPU_ARCH__;
#endif
  return number;
}
__host__ __aicore__ inline int twice(int value) { return 2 * value; }
__aicore__ constexpr int one() { return 1; }

__global__ __vector__ void kernel() { printf("device %d\\n", twice(architecture())); }

int main() {
  aclrtSetDevice(0);
  kernel<<<one(), nullptr, nullptr>>>();
  aclrtSynchronizeDevice();
  printf("host %d\\n", twice(one()));
  return aclrtResetDevice(0);
}
"""


def test_the_host_ignores_device_functions_and_has_its_own_printf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "both.asc").write_text(SOURCE)
    subprocess.run([COMMAND, "cc", "--npu-arch=dav-2201", "both.asc", "-o", "both"], check=True)
    printed = subprocess.run(["./both"], check=True, capture_output=True, text=True).stdout
    assert printed == "device 4402\nhost 2\n"
