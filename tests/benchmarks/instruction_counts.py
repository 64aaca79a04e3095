"""Thousands of instructions per second of audio, with AVX2. Under callgrind they repeat exactly."""

import json
import pathlib
import re
import subprocess

HERE = pathlib.Path(__file__).parent
BUDGETS = HERE / "budgets.json"
AUDIO_S = 16


def budgets():
    """By case, which is a method or "meter", and a rate."""
    return json.loads(BUDGETS.read_text())


def build(folder):
    flags = ["-std=c++20", "-O2", "-march=x86-64-v3", "-isystem/usr/include/eigen3"]
    flags += [f"-I{HERE.parents[1] / name}" for name in ("include", "examples")]
    subprocess.run(["g++", *flags, HERE / "instructions.cpp", "-o", folder / "instructions"], check=True)
    return folder / "instructions"


def thousands(program, case):
    command = ["valgrind", "--tool=callgrind", "--toggle-collect=counted", "--callgrind-out-file=/dev/null"]
    log = subprocess.run([*command, program, *case.split()], capture_output=True, text=True, check=True).stderr
    return int(re.search(r"Collected : (\d+)", log)[1]) / AUDIO_S / 1000
