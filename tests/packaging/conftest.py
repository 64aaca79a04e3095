import shutil

import pytest
from commands import ROOT, committed, run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The headers alone, installed by plain CMake and then moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "-S", ROOT, "-B", folder / "build", "-DBUILD_TESTING=OFF", "-DQUELL_BUILD_PROGRAMS=OFF")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    shutil.rmtree(folder / "build")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session", params=[("deb", "dpkg-deb -x {} ."), ("tar.gz", "tar -xf {}")], ids=lambda p: p[0])
def package(request, packages, tmp_path_factory):
    """The prefix of each package, unpacked."""
    extension, unpack = request.param
    folder = tmp_path_factory.mktemp("package")
    archive = max(packages.glob(f"*.{extension}"), key=lambda path: path.stat().st_mtime)
    run(*(word.format(archive) for word in unpack.split()), cwd=folder)
    [program] = folder.glob("*/bin/quell")
    return program.parents[1]


@pytest.fixture(scope="session")
def packages():
    run(ROOT / "run.sh", "package")
    return ROOT / "build"


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The URL of a git repository that holds the checkout as it stands."""
    folder = tmp_path_factory.mktemp("git") / "quell"
    return committed(shutil.copytree(ROOT, folder, ignore=ignored))


def ignored(folder, names):
    return [name for name in names if name.startswith(".") or (folder == str(ROOT) and name.startswith("build"))]


@pytest.fixture
def consumer(tmp_path):
    """A user's project, outside the checkout."""
    folder = shutil.copytree(ROOT / "tests/packaging/consumer", tmp_path / "consumer")
    shutil.copy(ROOT / "examples/test_signal.hpp", folder)
    return folder
