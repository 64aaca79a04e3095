"""Speech detection, frame by frame, beside webrtcvad and Silero VAD."""

import functools
import importlib.metadata

import numpy as np
import onnxruntime
import quell
import scipy.ndimage
import webrtcvad
from corpus import RATE, noise_at, read, silence
from pages import numbers

FRAME = RATE // 100
SNRS_DB = (0, 5, 10, 20)


def bridged(frames):
    """With the gaps of under 200 ms closed. The truth and every detector get this."""
    return scipy.ndimage.minimum_filter1d(scipy.ndimage.maximum_filter1d(frames, 21), 21)


def spoken_frames(clean):
    """Those within 30 dB of the loud ones, above 100 Hz."""
    spectra = np.fft.rfft(clean[: len(clean) // FRAME * FRAME].reshape(-1, FRAME) * np.hanning(FRAME))
    power = np.sum(np.abs(spectra[:, 2:]) ** 2, axis=1)
    return bridged(power > 1e-3 * np.percentile(power, 95))


def conversation(corpus, random):
    """Three sentences of one talker, with pauses of 0.5 to 2 s."""
    paths = corpus.files("speech", random.choice(corpus.talkers()) + "_*")
    parts = [part for path in random.choice(paths, 3) for part in (silence(random.uniform(0.5, 2)), read(path))]
    speech = np.concatenate([*parts, silence(1)])
    return speech * np.float32(0.03 / speech.std())


def by_segments(signal):
    times = (np.arange(len(signal) // FRAME) + 0.5) / 100
    frames = np.zeros(len(times), bool)
    for start_s, end_s in quell.speech_segments(signal, RATE):
        frames |= (times >= start_s) & (times < end_s)
    return frames


def by_webrtc(mode, signal):
    detector = webrtcvad.Vad(mode)
    pcm = np.clip(signal[: len(signal) // FRAME * FRAME] * 32768, -32768, 32767).astype(np.int16)
    return np.array([detector.is_speech(frame.tobytes(), RATE) for frame in pcm.reshape(-1, FRAME)])


@functools.cache
def _silero():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = importlib.metadata.distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
    return onnxruntime.InferenceSession(str(model), options)


def by_silero(signal):
    """Its model takes 512 samples at a time, after the 64 before them."""
    state, chances = np.zeros((2, 1, 128), np.float32), []
    for block in np.lib.stride_tricks.sliding_window_view(np.pad(signal, (64, 512)), 576)[::512]:
        chance, state = _silero().run(None, {"input": block[None], "state": state, "sr": np.array(RATE)})
        chances.append(chance.item())
    return np.array(chances)[(np.arange(len(signal) // FRAME) * FRAME + FRAME // 2) // 512] > 0.5


def error_rates(detect, clips):
    """The share of frames that are wrong at each SNR, then the shares of all speech missed and of all pauses taken."""
    found, truth = (
        [np.concatenate([label(*clip) for clip in clips[snr_db]]) for snr_db in SNRS_DB]
        for label in (lambda noisy, _: bridged(detect(noisy)), lambda _, spoken: spoken)
    )
    wrong = [np.mean(a != b) for a, b in zip(found, truth, strict=True)]
    found, truth = np.concatenate(found), np.concatenate(truth)
    return 100 * np.array([*wrong, np.mean(wrong), np.mean(~found[truth]), np.mean(found[~truth])])


def run(corpus, pages):
    random, rows = np.random.default_rng(1), []
    for folder, name in (("noise", "everyday noise"), ("noisex", "NOISEX")):
        clips = {snr_db: [] for snr_db in SNRS_DB}
        for path in corpus.thinned(corpus.files(folder), 4):
            for snr_db in SNRS_DB:
                clean = conversation(corpus, random)
                noisy = clean + noise_at(snr_db, clean, read(path), random.integers(10 * RATE))
                clips[snr_db].append((noisy, spoken_frames(clean)))
        modes = [error_rates(functools.partial(by_webrtc, mode), clips) for mode in range(4)]
        best = int(np.argmin([rates[len(SNRS_DB)] for rates in modes]))
        rows += [
            [f"quell, {name}", *numbers(error_rates(by_segments, clips), 1)],
            [f"webrtcvad (mode {best}), {name}", *numbers(modes[best], 1)],
            [f"Silero VAD, {name}", *numbers(error_rates(by_silero, clips), 1)],
        ]
    pages.table("detection", ["% of frames wrong", *[f"{snr} dB" for snr in SNRS_DB], "All", "Missed", "False"], rows)
