import ctypes
import os

import pytest
from stand_in import CLANG, Shell, make_cann

# A shell would split it, expand it, and run a part of it.
AWKWARD = "a b's $(false);"


@pytest.fixture(scope="session", autouse=True)
def cann(tmp_path_factory):
    """The root of the stand-in, which this process and its children then use."""
    home = tmp_path_factory.mktemp("npu") / AWKWARD
    (home / "tmp").mkdir(parents=True)
    for name in list(os.environ):
        if name.startswith(("ASCEND_", "TILEWRIGHT_")) and "_TEST_" not in name:
            del os.environ[name]
    os.environ.update(
        ASCEND_HOME_PATH=str(make_cann(home / "cann")),
        CXX=CLANG,
        TILEWRIGHT_ACL_DEVICES="2",
        TILEWRIGHT_CACHE_DIR=str(home / "cache"),
        TMPDIR=str(home / "tmp"),
    )
    return home / "cann"


@pytest.fixture
def shell(tmp_path):
    (tmp_path / AWKWARD).mkdir()
    return Shell(tmp_path / AWKWARD)


@pytest.fixture
def own_cann(shell, monkeypatch):
    """One that the test may damage."""
    root = make_cann(shell.folder / "cann")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(root))
    return root


@pytest.fixture
def acl(cann, capfd):
    """Puts this process on the npu. Gives the library, with the functions of stand_in_acl.h."""
    import tilewright as tw

    tw.set_platform("NPU")
    library = ctypes.CDLL(str(cann / "lib64/libacl_rt.so"))
    library.stand_in_take_failure.restype = ctypes.c_char_p
    yield library
    library.stand_in_take_failure()
    # The model prints what a card would let pass, such as a race.
    assert "error" not in capfd.readouterr().err
