import os
import pathlib
import subprocess

import numpy as np
import pytest
import soundfile
from audio import RATE, SPEECH

os.environ["LSAN_OPTIONS"] = f"suppressions={pathlib.Path(__file__).with_name('known_leaks.txt')}:print_suppressions=0"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def quell():
    """Runs the program, and checks its exit status."""

    def run(*arguments, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("timeout", 120)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run([os.environ["QUELL"], *map(str, arguments)], stderr=subprocess.PIPE, **options)
        assert status in (result.returncode, None), result.stderr
        return result

    return run


@pytest.fixture
def refused(quell):
    """Checks for one line that holds every one of `words`, and that the folder is as it was."""

    def run(*arguments, words, status=1, **options):
        def contents():
            return {path: path.is_file() and path.read_bytes() for path in pathlib.Path().rglob("*")}

        before = contents()
        [line] = quell(*arguments, status=status, **options).stderr.decode().splitlines()
        assert all(word in line for word in words), line
        assert contents() == before
        return line

    return run


@pytest.fixture
def noisy():
    """Writes noisy.wav, and returns its samples."""
    soundfile.write("noisy.wav", SPEECH + np.random.default_rng(1).normal(0, 0.02, len(SPEECH)), RATE)
    return soundfile.read("noisy.wav")[0]
