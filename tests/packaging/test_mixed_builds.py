"""Two builds of the headers, for different instruction sets, in one process."""

import concurrent.futures
import platform

import pytest
from commands import COMPILE, ROOT, run

SOURCE = """
#include <quell/quell.hpp>
#include "test_signal.hpp"

// The denoiser stays alive, and with it the tables that another build must not share.
extern "C" double NAME() {
  static quell::Denoiser<float> denoiser({.sample_rate = TestSignal::sample_rate});
  const TestSignal signal;
  std::vector<float> output(signal.noisy.size());
  denoiser.process(signal.noisy, output);
  return signal.improvement_db(output, denoiser.latency_samples());
}
"""
LINKED = """
#include <stdio.h>
double baseline(void), native(void);
int main(void) { printf("%f %f", baseline(), native()); }
"""
LOADED = """
import ctypes, sys
for name in sys.argv[1:]:
    function = getattr(ctypes.CDLL(f"./{name}.so", ctypes.RTLD_GLOBAL), name)
    function.restype = ctypes.c_double
    print(function())
"""
FLAGS = {"baseline": "-march=x86-64", "native": "-march=native"}

pytestmark = [
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs two instruction sets"),
    pytest.mark.parametrize("order", [("baseline", "native"), ("native", "baseline")], ids="-".join),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")

    def build(name):
        flags = ["-O1", "-fPIC", FLAGS[name], f"-DNAME={name}", f"-I{ROOT}/examples"]
        run(*COMPILE, *flags, "-c", "-xc++", "-", "-o", f"{name}.o", input=SOURCE, cwd=folder)
        run("g++", "-shared", f"{name}.o", "-o", f"{name}.so", cwd=folder)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(build, FLAGS))
    return folder


def check(output):
    first, second = map(float, output.split())
    assert first > 4 and second == pytest.approx(first, abs=0.05)


def test_linked_statically(folder, order):
    run("g++", *(f"{name}.o" for name in order), "-xc", "-", "-o", "linked", input=LINKED, cwd=folder)
    check(run(folder / "linked"))


def test_loaded_at_run_time(folder, order):
    check(run("python3", "-c", LOADED, *order, cwd=folder))
