"""Two builds of the headers, for different instruction sets, each give in one process what they give alone."""

import concurrent.futures
import pathlib
import sys

import pytest
from commands import COMPILE, ROOT, run

SOURCE = """
#include <quell/quell.hpp>

// The denoiser stays alive, and with it the tables that another build must not share.
extern "C" void NAME(float* samples, int count) {
  static quell::Denoiser<float> denoiser({.sample_rate = 16000});
  denoiser.process(std::span(samples, count), std::span(samples, count));
}
"""
# Prints a hash of the output of each LIBRARY:FUNCTION.
CALLER = f"""
import ctypes, numpy, soundfile, sys, zlib
for library, function in (argument.split(":") for argument in sys.argv[2:]):
    samples = soundfile.read("{ROOT}/examples/demo/speech.wav", dtype="float32")[0]
    loaded = ctypes.CDLL(f"./{{library}}.so", getattr(ctypes, sys.argv[1]))
    getattr(loaded, function)(ctypes.c_void_p(samples.ctypes.data), len(samples))
    assert numpy.isfinite(samples).all()
    print(zlib.crc32(samples))
"""
FLAGS = {"baseline": "-march=x86-64", "native": "-march=native"}

pytestmark = [
    pytest.mark.skipif("avx2" not in pathlib.Path("/proc/cpuinfo").read_text(), reason="needs two instruction sets"),
    pytest.mark.parametrize("order", [("baseline", "native"), ("native", "baseline")], ids="-".join),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")

    def build(name):
        flags = ["-O2", "-fPIC", FLAGS[name], f"-DNAME={name}"]
        run(*COMPILE, *flags, "-c", "-xc++", "-", "-o", f"{name}.o", input=SOURCE, cwd=folder)
        run("g++", "-shared", f"{name}.o", "-o", f"{name}.so", cwd=folder)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(build, FLAGS))
    return folder


def hashes(folder, calls, mode="RTLD_LOCAL"):
    return run(sys.executable, "-c", CALLER, mode, *calls, cwd=folder).split()


@pytest.fixture
def alone(folder, order):
    first, second = (hashes(folder, [f"{name}:{name}"])[0] for name in order)
    assert first != second  # they round differently, which shows whose code ran
    return [first, second]


def test_linked_together(folder, order, alone):
    run("g++", "-shared", *(f"{name}.o" for name in order), "-o", "both.so", cwd=folder)
    assert hashes(folder, [f"both:{name}" for name in order]) == alone


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_loaded_at_run_time(folder, order, alone, mode):
    assert hashes(folder, [f"{name}:{name}" for name in order], mode) == alone
