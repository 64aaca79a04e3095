"""The demo's job gives on each platform what the Python package gives on this one."""

import shutil

import numpy as np
import pytest
import quell
from toolchains import (
    CORTEX_M7,
    HERE,
    ROOT,
    SPEECH,
    STRICT,
    WEBASSEMBLY,
    WINDOWS,
    build_firmware,
    run,
    write_noisy_speech,
)

RATE = 16000

hosted = pytest.mark.parametrize("toolchain", [WINDOWS, WEBASSEMBLY], ids=["windows", "webassembly"])


def assert_same(actual, expected):
    assert len(actual) == len(expected)
    assert 10 * np.log10(np.mean((actual - expected) ** 2) / np.mean(expected**2) + 1e-30) < -50


def check_job(toolchain, program):
    noisy = write_noisy_speech(program.parent)
    snr_db = float(toolchain.run(program).split()[0])
    assert_same(np.fromfile(program.parent / "clean.f32", "<f4"), quell.denoise(noisy, RATE))
    assert snr_db == pytest.approx(quell.estimate_snr(noisy, RATE).snr_db, abs=0.02)


@hosted
def test_the_headers(toolchain, tmp_path):
    check_job(toolchain, toolchain.build(tmp_path, HERE / "job.cpp", *toolchain.header_flags))


@hosted
def test_the_c_library(toolchain, tmp_path):
    prefix = toolchain.build_c_library(tmp_path / "build")
    flags = [*STRICT, f"-I{prefix}/include"]
    libraries = [prefix / "lib/libquell.a"]
    check_job(toolchain, toolchain.build(tmp_path, HERE / "job.cpp", *flags, "-DTHROUGH_C", libraries=libraries))

    if toolchain is WINDOWS:
        shutil.copy(prefix / "bin/libquell.dll", tmp_path)
        libraries = [prefix / "lib/libquell.dll.a"]
    flags += ["-std=c99", f'-DQUELL_SPEECH="{SPEECH}"']
    test = toolchain.build(tmp_path, ROOT / "tests/bindings/c_test.c", *flags, libraries=libraries)
    assert " 0 failures" in toolchain.run(test)


@pytest.mark.parametrize("method", ["default", "statistical"])
def test_a_chain_on_a_cortex_m7(method, tmp_path):
    noisy = write_noisy_speech(tmp_path)
    CORTEX_M7.run(build_firmware(tmp_path, method))
    assert_same(np.fromfile(tmp_path / "clean.f32", "<f4"), quell.Denoiser(RATE, method=method).process(noisy))


def test_the_facades_compile_for_a_cortex_m7():
    run(CORTEX_M7.cxx, *CORTEX_M7.flags, *CORTEX_M7.header_flags, "-fsyntax-only", HERE / "job.cpp")
