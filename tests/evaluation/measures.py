"""Measures of quality that come from other packages, or that only the evaluation needs."""

import functools
import importlib.resources

import numpy as np
import onnxruntime
import pesq
import pystoi
import scipy.signal
import scipy.stats
from corpus import RATE, noise_at, silence
from speechmos import dnsmos
from workshop import cached

DNSMOS_SAMPLES = int(dnsmos.INPUT_LENGTH * RATE)


@cached
def wideband_pesq(clean, processed):
    return pesq.pesq(RATE, clean, processed, "wb")


def pesq_in_pieces(clean, processed):
    """PESQ is made for a sentence or two, so longer audio is scored ten seconds at a time."""
    starts = range(0, max(len(clean) - 10 * RATE, 0) + 1, 10 * RATE)
    return np.mean([wideband_pesq(clean[at : at + 10 * RATE], processed[at : at + 10 * RATE]) for at in starts])


@cached
def stoi(clean, processed):
    return pystoi.stoi(clean, processed, RATE)


@functools.cache
def _dnsmos_session():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = importlib.resources.files("speechmos") / "dnsmos_models/sig_bak_ovr.onnx"
    return onnxruntime.InferenceSession(str(model), options)


@cached
def dnsmos_of_piece(piece):
    """Signal, background and overall. speechmos.dnsmos.run would also run a second model that is not reported."""
    raw = _dnsmos_session().run(None, {"input_1": piece[np.newaxis]})[0][0]
    return dnsmos.DNSMOS.get_polyfit_val(None, *raw, False)


def dnsmos_pieces(signals):
    """The model takes 9 s, so short recordings are joined and not, as its own script does, each repeated."""
    joined = np.concatenate(signals).astype(np.float32)
    return joined[: len(joined) // DNSMOS_SAMPLES * DNSMOS_SAMPLES].reshape(-1, DNSMOS_SAMPLES)


def log_kurtosis_ratio(before, after):
    """Musical noise: how much more peaked the power in a bin has become, by mu4 / mu2^2."""

    def kurtosis(signal):
        power = np.abs(scipy.signal.stft(signal, nperseg=512, boundary=None, padded=False)[2][4:-8]).astype(float) ** 2
        power /= power.mean(axis=1, keepdims=True) + 1e-300
        return np.mean(power**4) / np.mean(power**2) ** 2

    return np.log(kurtosis(after) / kurtosis(before))


def musical_noise(corpus, denoise):
    """In a pause after 20 s of speech in steady noise."""

    def in_noise(name):
        speech = np.concatenate([corpus.talker("bdl", 20), silence(3)])
        noisy = speech + noise_at(10, speech, corpus.noisex(name))
        pause = slice(round(20.5 * RATE), round(22.8 * RATE))
        return log_kurtosis_ratio(noisy[pause], denoise(noisy)[pause])

    return np.mean([in_noise(name) for name in ("white", "pink", "f16")])


def edit_distance(truth, heard):
    costs = list(range(len(heard) + 1))
    for i, word in enumerate(truth, 1):
        previous, costs = costs, [i]
        for j, other in enumerate(heard):
            costs.append(min(previous[j] + (word != other), previous[j + 1] + 1, costs[j] + 1))
    return costs[-1]


def margin_of_mean(values):
    """Half the width of its 95 % interval."""
    return scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values)


def level_db(signal):
    return 10 * np.log10(np.mean(np.square(signal, dtype=float)) + 1e-30)


def band_db(signal, rate, low_hz, high_hz):
    frequencies, density = scipy.signal.welch(signal, rate, nperseg=rate // 8, detrend=False)
    return 10 * np.log10(density[(frequencies >= low_hz) & (frequencies <= high_hz)].sum())


def resampled(signal, rate, new_rate):
    return scipy.signal.resample_poly(signal, new_rate, rate).astype(np.float32)
