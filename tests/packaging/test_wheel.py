"""The Python package, installed by pip from git into a clean environment."""

import os
import re
import sys

import pytest
from commands import ROOT, run

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture(scope="module")
def python(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", f"git+{repository}", env=CLEAN)
    return lambda *arguments: run(folder / "bin/python", *arguments, cwd=folder, env=CLEAN)


def test_the_manual_runs_with_nothing_but_numpy(python):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    given = f"""
import numpy, wave
speech = numpy.frombuffer(wave.open("{ROOT}/examples/demo/speech.wav").readframes(-1), "<i2") / 32768
samples = speech + numpy.random.default_rng(1).normal(0, 0.03, len(speech))
blocks = numpy.array_split(samples, 100)
"""
    assert len(blocks) >= 3
    python("-c", given + "".join(blocks) + "assert (clean - speech).std() < (samples - speech).std() / 1.5")


def test_the_wheel_holds_the_typed_package_alone_at_the_version_of_the_library(python):
    script = "import importlib.metadata as m, quell; print(m.version('quell-audio') == quell.__version__)"
    agree, *files = python("-c", script + "; print(*m.files('quell-audio'))").split()
    assert agree == "True"
    assert {"quell/py.typed", "quell/_native.pyi"} <= set(files)
    assert all(re.match(r"quell/|quell_audio-.*dist-info/", file) for file in files)
