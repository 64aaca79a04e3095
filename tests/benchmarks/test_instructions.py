"""Catches a silent loss of vectorisation with no timing: under callgrind, instruction counts repeat exactly."""

import pathlib
import platform
import re
import subprocess

import pytest

HERE = pathlib.Path(__file__).parent
AUDIO_S = 16
# Thousands of instructions per second of audio with AVX2: about 10 % over what g++ 12 gives.
BUDGETS = {
    ("default", 16000): 3150,
    ("default", 48000): 5100,
    ("wmm", 16000): 3550,
    ("dd-lsa", 16000): 2600,
    ("gmm-cdf", 16000): 4460,
    ("meter", 16000): 820,
}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the budgets are for AVX2")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("instructions") / "program"
    flags = ["-std=c++20", "-O2", "-march=x86-64-v3", "-I", HERE.parents[1] / "include", "-isystem/usr/include/eigen3"]
    subprocess.run(["g++", *flags, HERE / "instructions.cpp", "-o", path], check=True)
    return path


@pytest.mark.parametrize(("method", "rate"), BUDGETS)
def test_the_audio_path_stays_within_its_budget(program, method, rate):
    command = ["valgrind", "--tool=callgrind", "--toggle-collect=counted", "--callgrind-out-file=/dev/null"]
    log = subprocess.run([*command, program, method, str(rate)], capture_output=True, text=True, check=True).stderr
    thousands = int(re.search(r"Collected : (\d+)", log)[1]) / AUDIO_S / 1000
    assert BUDGETS[method, rate] / 2 < thousands <= BUDGETS[method, rate]
