import json
import os
import pathlib
import shlex
import struct
import subprocess

import numpy as np
import soundfile

RATE = 16000
SPEECH = soundfile.read(pathlib.Path(__file__).parents[2] / "examples/demo/speech.wav")[0][: 3 * RATE]
SPEECH -= SPEECH.mean()
SANITIZED = b"__asan_init" in pathlib.Path(os.environ["QUELL"]).read_bytes()
UNCHANGED = ("--max-attenuation", 0, "--method", "statistical")


def read(path):
    return soundfile.read(path)[0]


def level_db(signal):
    return 10 * np.log10(np.mean(np.square(signal)) + 1e-30)


def tool(command, **options):
    """Runs ffmpeg, sox or the like, and returns its standard output."""
    return subprocess.run(shlex.split(command), capture_output=True, check=True, **options).stdout


def decode(path, rate=RATE):
    """The first sound of any file, as FFmpeg's program gives it."""
    return np.frombuffer(tool(f"ffmpeg -i {path} -map 0:a:0 -ar {rate} -f f32le -"), "f4")


def probe(path):
    return json.loads(tool(f"ffprobe -of json -show_format -show_streams -show_chapters {path}"))


def load(path):
    return pathlib.Path(path).read_bytes()


def save(path, *parts):
    pathlib.Path(path).write_bytes(b"".join(parts))


def chunk(name, contents):
    return name + struct.pack("<I", len(contents)) + contents + bytes(len(contents) % 2)


def resembles(signal, original, db=10):
    """Whether a lossy copy has the original's waveform at the original's times."""
    return len(signal) >= len(original) and level_db(signal[: len(original)] - original) < level_db(original) - db
