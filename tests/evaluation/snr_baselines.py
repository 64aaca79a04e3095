"""Other blind SNR estimators, written from their descriptions."""

import functools

import numpy as np

_WADA_SNRS_DB = np.arange(-20.0, 101)


def _amplitude_spread(signal):
    magnitude = np.maximum(np.abs(signal), 1e-10)
    return np.log(magnitude.mean()) - np.log(magnitude).mean()


@functools.cache
def _wada_table():
    """The spread of speech with Gamma(0.4) amplitudes in Gaussian noise, by simulation."""
    random, count = np.random.default_rng(0), 1_000_000
    speech = random.gamma(0.4, size=count) * random.choice([-1, 1], count)
    speech, noise = speech / speech.std(), random.standard_normal(count)
    return np.maximum.accumulate([_amplitude_spread(speech * 10 ** (db / 20) + noise) for db in _WADA_SNRS_DB])


def wada(signal, _rate):
    """Waveform amplitude distribution analysis (Kim and Stern 2008)."""
    return np.interp(_amplitude_spread((signal - signal.mean()) / signal.std()), _wada_table(), _WADA_SNRS_DB)


def _levels_db(signal, rate):
    size = rate // 50
    frames = np.lib.stride_tricks.sliding_window_view(signal - signal.mean(), size)[:: size // 2]
    return 10 * np.log10(np.mean(frames**2, axis=1) + 1e-20)


def threshold_vad(signal, rate):
    """The mean level of the 20 ms frames that are 3 dB over the quietest fifth, less that of the others."""
    levels = _levels_db(signal, rate)
    active = levels > np.percentile(levels, 20) + 3
    return levels[active].mean() - levels[~active].mean() if active.any() else 0.0


def nist_style(signal, rate):
    """Peak speech (the 95th percentile of the levels) over the noise (the highest peak of their lower half)."""
    levels = _levels_db(signal, rate)
    candidates = levels[levels <= np.median(levels)]
    density = np.exp(-0.5 * (candidates[:, np.newaxis] - levels) ** 2).sum(axis=1)
    return np.percentile(levels, 95) - candidates[np.argmax(density)]
