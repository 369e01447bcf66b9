"""`tilewright cc`, the programs that it builds, and the CMake package."""

import json
import re

import pytest

BISHENG_FLAGS = [
    "-xcce",
    "--cce-aicore-arch=dav-c220-vec",
    "-O2",
    "-std=c++17",
    "-fPIC",
    "-DMEMORY_BASE",
    "-Wall",
    "-Werror",
    "-Xhost-start",
    "-Xhost-end",
    "-mllvm",
    "-cce-aicore-stack-size=0x8000",
]
RIGHT = "constructed\n-1 -103 -5 7, status 0 on Ascend910B1\n"


@pytest.fixture(scope="module")
def program(each_shell):
    shell = each_shell
    shell.cc(*BISHENG_FLAGS, "-MD", "-c", "negate.cce")
    shell.cc("--cce-fatobj-link", "-shared", "negate.o", "-o", "libnegate.so", "-lruntime")
    libraries = ["-L.", "-lnegate", "-Wl,-rpath,$ORIGIN", "-lascendcl"]
    shell.cc("--npu-arch=dav-2201", "program.asc", "-o", "program", *libraries)
    return lambda fault, **options: shell("./program", fault, **options)


def test_launches_are_found_in_macros_and_headers_but_not_in_strings(program, each_shell):
    done = program(0)
    assert (done.stdout, done.stderr) == (RIGHT, "")
    assert (each_shell.folder / "negate.d").read_text().startswith("negate.o: negate.cce")


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        (1, 507035, ["launch.hh:6:", "4 bytes past the end of out, which holds 16"]),
        (2, 0, ["program.asc:11:", "error: race"]),
        (3, 507014, ["program.asc:15:3: error: deadlock"]),
        (4, 507035, ["negate.cce:2:", "values (freed, or not from aclrtMalloc)"]),
        (5, 0, ["cannot launch negate: it has been called without <<<"]),
        (6, 0, ["aclrtMemcpy reads 16 bytes from byte 4 of device allocation 1"]),
        (8, 0, ["aclrtFree frees device allocation 1 (values of negate), which has been freed"]),
    ],
)
def test_a_fault_is_printed_and_fails_the_program(program, fault, status, words):
    done = program(fault, status=1)
    assert f"status {status} " in done.stdout
    for each in words:
        assert each in done.stderr


def test_each_kernel_gets_a_page_and_the_program_keeps_its_values(program, tmp_path):
    # On several threads, either block may win the race.
    done = program(2, status=1, TILEWRIGHT_THREADS="1", TILEWRIGHT_DUMP_DIR=str(tmp_path))
    plain = program(2, status=1, TILEWRIGHT_THREADS="1")
    assert (done.stdout, done.stderr) == (plain.stdout, plain.stderr)
    negate, race = (
        json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(), re.S)[1])
        for page in (tmp_path / "negate.html", tmp_path / "race.html")
    )
    assert (negate["absence"], negate["findings"]) == ("", [])
    assert "values[i] = -values[i]" in negate["files"][0]["text"]
    assert sorted(mark["core"] for mark in race["findings"][0]["marks"]) == [0, 1]


def test_a_leak_is_a_warning(program):
    assert "warning: leak: " in program(7).stderr
    assert "16 bytes in 1 allocation" in program(7, status=1, TILEWRIGHT_STRICT="1").stderr


def test_the_chip_must_have_the_programs_architecture(program):
    assert program(0, TILEWRIGHT_SOC="Ascend910B4").stdout == RIGHT.replace("B1", "B4")
    errors = program(0, status=1, TILEWRIGHT_SOC="Ascend950PR_9599").stderr
    assert "built for dav-c220 (Ascend910B1), and cannot run on Ascend950PR_9599" in errors


def test_one_thread_loads_kernels_while_another_launches(shell):
    shell.cc("-shared", "-fPIC", "plugin.asc", "-o", "libplugin.so")
    shell.cc("plugin_host.asc", "-o", "host", "-rdynamic", "-pthread", "-ldl")
    done = shell("./host")
    assert (done.stdout, done.stderr) == ("15\n", "")


def test_a_library_launches_as_it_is_loaded_and_unloaded(each_shell):
    shell = each_shell
    # Not the default chip, so the device code must be known before the first launch.
    shell.cc("--npu-arch=dav-3510", "-shared", "-fPIC", "eager_plugin.asc", "-o", "libeager.so")
    shell.write(
        "loader.cpp",
        """
        #include <dlfcn.h>
        int main() { return dlclose(dlopen("./libeager.so", RTLD_LAZY)); }
        """,
    )
    shell.cc("loader.cpp", "-o", "loader", "-ldl")
    # A helper thread does not get a core to run every time.
    for _ in range(5):
        done = shell("./loader", TILEWRIGHT_THREADS="4")
        assert (done.stdout, done.stderr) == ("300000\n300000\n", "")


@pytest.mark.parametrize("attribute", ["", "__attribute__((used, retain))"])
def test_a_kernels_variable_is_constructed(shell, attribute):
    shell.write(
        "seeded.asc",
        f"""
        #include "acl/acl.h"
        int seed() {{ volatile int seven = 7; return seven; }}
        {attribute} int base = seed();
        __global__ __aicore__ void get(__gm__ int* out) {{ *out = base; }}
        int main() {{
          int *device, host = 0;
          aclInit(nullptr);
          aclrtSetDevice(0);
          aclrtMalloc((void**)&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
          get<<<1, nullptr, nullptr>>>(device);
          aclrtSynchronizeStream(nullptr);
          aclrtMemcpy(&host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
          return host;
        }}
        """,
    )
    shell.cc("seeded.asc", "-o", "seeded")
    shell("./seeded", status=7)


def test_constructors_of_host_and_device_cannot_share_a_file(shell):
    shell.write(
        "both.asc",
        """
        #include "acl/acl.h"
        int seed() { volatile int seven = 7; return seven; }
        int base = seed();
        __global__ __aicore__ void get(__gm__ int* out) { *out = base; }
        static const int status = aclInit(nullptr);
        """,
    )
    errors = shell.cc("-c", "both.asc", status=1).stderr
    assert "both.asc:4: note: get uses a variable that gets its value as the program" in errors


def test_device_code_has_a_name_that_a_debugger_can_open(program):
    """Under /proc/self, gdb opens a pipe of its own and hangs."""
    loads = re.findall(r"(\d+):\s+file=/proc/(\w+)/fd/", program(0, LD_DEBUG="files").stderr)
    assert loads
    assert all(process == folder for process, folder in loads)


def test_a_program_of_another_release_is_refused(program, each_shell):
    built = (each_shell.folder / "program").read_bytes()
    other = each_shell.folder / "other"
    other.write_bytes(built.replace(b"tilewright device code 1", b"tilewright device code 9"))
    other.chmod(0o755)
    errors = each_shell(other, 0, status=1).stderr
    assert "launch.hh:5: error: cannot launch fill: another release of Tilewright built" in errors


def test_the_host_api_has_canns_codes(shell):
    shell.cc("-std=c99", "-Wall", "-Werror", "host_api.c", "-o", "host_api")
    assert shell("./host_api").stdout == "done\n"


@pytest.mark.parametrize(
    ("text", "flags", "status", "words"),
    [
        ("void f() {\n  k<<<1, 0(x);\n}", [], 1, "k.asc:2: error: expected a launch like"),
        ("\n\n__global__ int k() { return 0; }", [], 1, "k.asc:1: error: the entry k must return"),
        ("__global__ __mix__(2, 2) void k() {}", [], 1, "unknown cores '2,2'"),
        ("__global__ void k() {\n  nothing();\n}", [], 1, "k.asc:2:3: error: "),
        ("", ["--npu-arch=dav-9"], 2, "unknown architecture 'dav-9'"),
        ("", ["-o", "k.asc"], 2, "inputs are never changed"),
    ],
)
def test_bad_input_is_explained(shell, text, flags, status, words):
    shell.write("k.asc", text + "\n")
    assert words in shell.cc("-c", "k.asc", *flags, status=status).stderr


def test_the_cmake_package_builds_kernels(shell):
    shell.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(User CXX)
        find_package(Tilewright 0.1 REQUIRED)
        tilewright_add_kernel(kernels program.asc negate.cce)
        tilewright_add_kernel(scaling SHARED scale.cce)
        add_executable(by_name by_name.cc)
        set_target_properties(by_name PROPERTIES CXX_STANDARD 11)
        target_link_libraries(by_name PRIVATE scaling)
        file(TOUCH empty.cpp)
        add_executable(program empty.cpp)
        target_link_libraries(program PRIVATE kernels)
        """,
    )
    configure = ["cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={shell.prefix}"]
    shell(*configure, "-DRUN_MODE=sim", "-DSOC_VERSION=Ascend910B3")
    shell("cmake", "--build", "out")
    assert shell("out/program", 0).stdout == RIGHT.replace("B1", "B3")
    by_name = shell("out/by_name", status=1)
    assert by_name.stdout == "0: 7.5 7.5 0, then 107000\n"
    assert "cannot launch scale: ACLRT_LAUNCH_KERNEL must pass" in by_name.stderr
    assert "Ascend910B1" in shell(*configure, "-DSOC_VERSION=Ascend1", status=1).stderr
