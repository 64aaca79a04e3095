"""Other denoisers. Each is a function of 16 kHz audio and one of its settings."""

import ctypes
import functools
import subprocess

import noisereduce
import numpy as np
import pywebrtc_audio
import scipy.signal
from corpus import RATE, silence
from measures import resampled
from pyrnnoise import rnnoise as rnnoise_library
from workshop import cached


def _blocks(signal, size):
    return np.pad(signal, (0, -len(signal) % size)).reshape(-1, size)


def speexdsp(signal, suppression_db):
    library = ctypes.CDLL("libspeexdsp.so.1")
    library.speex_preprocess_state_init.restype = ctypes.c_void_p
    state = ctypes.c_void_p(library.speex_preprocess_state_init(320, RATE))
    set_noise_suppress = 18
    library.speex_preprocess_ctl(state, set_noise_suppress, ctypes.byref(ctypes.c_int32(-suppression_db)))
    blocks = _blocks(np.clip(np.round(signal * 32768), -32768, 32767).astype(np.int16), 320)
    for block in blocks:
        library.speex_preprocess_run(state, ctypes.c_void_p(block.ctypes.data))
    library.speex_preprocess_state_destroy(state)
    return blocks.ravel() / 32768


def webrtc(signal, suppression_db):
    level = (6, 12, 18, 21).index(suppression_db)
    return pywebrtc_audio.NoiseSuppressor(RATE, 1, level).process(_blocks(signal, 160).ravel())


def rnnoise(signal, _setting):
    state = rnnoise_library.create()
    blocks = _blocks(np.clip(resampled(signal, RATE, 48000), -1, 1), rnnoise_library.FRAME_SIZE)
    output = np.concatenate([rnnoise_library.process_mono_frame(state, block)[0] for block in blocks])
    rnnoise_library.destroy(state)
    return resampled(output / 32767, 48000, RATE)


def afftdn(signal, setting):
    raw = ["-f", "f32le", "-ar", str(RATE), "-ac", "1"]
    command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", "afftdn=" + setting, *raw, "-"]
    return np.frombuffer(subprocess.run(command, input=signal.tobytes(), capture_output=True, check=True).stdout, "f4")


def reduce_noise(signal, setting):
    kind, share = setting.split()
    return noisereduce.reduce_noise(signal, RATE, stationary=kind == "stationary", prop_decrease=float(share))


# name: (function, settings to choose from, whether it is causal)
PEERS = {
    "speexdsp": (speexdsp, (10, 15, 25, 40), True),
    "WebRTC": (webrtc, (6, 12, 18, 21), True),
    "RNNoise": (rnnoise, ("",), True),
    "afftdn": (afftdn, ("nf=-50", "nr=20:nf=-40", "nr=20:nf=-30", "nr=20:nf=-40:tn=1"), True),
    "noisereduce": (reduce_noise, ("stationary 0.5", "stationary 0.8", "moving 0.5", "moving 0.8"), False),
}


@functools.cache
def _delay(name, setting):
    """From the peak of the cross-correlation, on gliding harmonics that every denoiser lets through."""
    time = np.arange(2 * RATE) / RATE
    probe = 0.1 * scipy.signal.sawtooth(2 * np.pi * (110 * time + 30 * time**2)) * (np.sin(2 * np.pi * 2 * time) < 0)
    probe = probe.astype(np.float32)
    return int(np.argmax(scipy.signal.correlate(PEERS[name][0](probe, setting), probe))) - len(probe) + 1


@cached
def run_peer(name, setting, signal):
    """The peer's output, aligned with its input."""
    delay = _delay(name, setting)
    padded = np.concatenate([signal, silence(0.1)]) if delay else signal
    return PEERS[name][0](padded, setting)[delay : delay + len(signal)].astype(np.float32)
