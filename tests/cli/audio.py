import pathlib
import shlex
import subprocess

import numpy as np
import soundfile

RATE = 16000
SPEECH = soundfile.read(pathlib.Path(__file__).parents[2] / "examples/demo/speech.wav")[0][: 3 * RATE]
SPEECH -= SPEECH.mean()


def read(path):
    return soundfile.read(path)[0]


def level_db(signal):
    return 10 * np.log10(np.mean(np.square(signal)) + 1e-30)


def tool(command, **options):
    """Runs ffmpeg, sox or the like, and returns its standard output."""
    return subprocess.run(shlex.split(command), capture_output=True, check=True, **options).stdout
