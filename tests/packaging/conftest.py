import shutil

import pytest
from commands import ROOT, run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The library alone, installed by plain CMake and then moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "-S", ROOT, "-B", folder / "build", "-DBUILD_TESTING=OFF", "-DQUELL_BUILD_PROGRAMS=OFF")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    shutil.rmtree(folder / "build")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def consumer(tmp_path):
    """A user's project, outside the checkout."""
    folder = shutil.copytree(ROOT / "tests/packaging/consumer", tmp_path / "consumer")
    shutil.copy(ROOT / "examples/test_signal.hpp", folder)
    return folder
