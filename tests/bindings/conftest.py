import pathlib

import numpy as np
import pytest
import soundfile

ROOT = pathlib.Path(__file__).parents[2]


@pytest.fixture(scope="session")
def speech():
    return soundfile.read(ROOT / "examples/demo/speech.wav", dtype="float32")[0]


@pytest.fixture(scope="session")
def noise(speech):
    """10 dB under the speech."""
    return np.random.default_rng(1).normal(0, speech.std() / 10**0.5, len(speech)).astype(np.float32)


@pytest.fixture(scope="session")
def noisy(speech, noise):
    mixture = speech + noise
    mixture.flags.writeable = False
    return mixture
