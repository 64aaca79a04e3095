import shutil

import pytest
from commands import ROOT, run


@pytest.fixture(scope="module")
def packages():
    run(ROOT / "run.sh", "package")
    return ROOT / "build-portable"


@pytest.mark.parametrize(("pattern", "unpack"), [("*.deb", "dpkg-deb -x {} ."), ("*.tar.gz", "tar -xf {}")])
def test_the_demo_runs_from_a_package(packages, tmp_path, pattern, unpack):
    [package] = packages.glob(pattern)
    run(*(word.format(package) for word in unpack.split()), cwd=tmp_path)
    [program] = tmp_path.glob("*/bin/quell")
    assert (program.parents[1] / "lib/ladspa/quell.so").exists()
    assert (program.parents[1] / "share/cmake/quell/quellConfig.cmake").exists()
    assert "%ymm" not in run("objdump", "-d", program)

    demo = shutil.copytree(ROOT / "examples/demo", tmp_path / "demo")
    report = run(demo / "demo.sh", program, tmp_path / "out", cwd=tmp_path)
    assert float(report.split("improvement of ")[1].split()[0]) > 4
