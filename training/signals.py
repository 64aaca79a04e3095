"""Random curves, filters and sources, from which voices and noises are made."""

import numpy as np
import scipy.fft
import scipy.signal
from numpy.typing import NDArray

from training.corpus import RATE, Random, Signal

SCENE = 100_000  # samples; a size that the FFT likes
HZ = scipy.fft.rfftfreq(SCENE, 1 / RATE).astype(np.float32)
_COARSE = 25  # responses are drawn on every 25th frequency, which is 4 Hz apart
COARSE_HZ = HZ[::_COARSE] + 2


def amplitude(db: float) -> float:
    return float(10 ** (db / 20))


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def uniform_in_one(random: Random, chances: dict[tuple[float, float], float]) -> float:
    """Of several ranges."""
    return random.uniform(*list(chances)[random.choice(len(chances), p=list(chances.values()))])


def samples(seconds: float) -> int:
    return max(round(seconds * RATE), 1)


def power(signal: Signal) -> float:
    return float(signal @ signal) / len(signal) + 1e-30


def normalised(signal: Signal) -> Signal:
    return signal * np.float32(power(signal) ** -0.5)


def white(random: Random, size: int) -> Signal:
    return (random.random(size, np.float32) - 0.5) * np.float32(12**0.5)


def wander(random: Random, size: int, turns_per_s: float) -> Signal:
    """A curve of about unit spread that turns so often."""
    step = max(int(RATE / turns_per_s), 2)
    knots = random.standard_normal(size // step + 3, np.float32)
    curve = (knots[:-1, None] + np.diff(knots)[:, None] * np.linspace(0, 1, step, False, dtype=np.float32)).ravel()
    start = random.integers(step)
    result: Signal = curve[start : start + size]
    return result


def fade(size: int, rise_s: float, fall_s: float) -> Signal:
    time = np.arange(size, dtype=np.float32) / RATE
    result: Signal = np.minimum(np.minimum(time / rise_s, time[::-1] / fall_s), 1)
    return result


def buzz(pitch_hz: Signal, top_hz: float = 7800) -> Signal:
    """Equal harmonics up to a frequency, by the closed form of their sum."""
    turns = np.cumsum(pitch_hz / RATE, dtype=np.float64)
    half_phase = (np.pi * (turns - np.round(turns))).astype(np.float32)
    half_phase[np.abs(half_phase) < 1e-6] = 1e-6
    harmonics = max(int(top_hz / pitch_hz.max()), 1)
    return normalised(np.asarray(np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1))


def resonate(signal: Signal, hz: float, width_hz: float) -> Signal:
    radius = np.exp(-np.pi * width_hz / RATE)
    poles = np.array([1, -2 * radius * np.cos(2 * np.pi * hz / RATE), radius**2], np.float32)
    return normalised(scipy.signal.lfilter(np.ones(1, np.float32), poles, signal))


def colour_db(random: Random, depth_db: float, tilt_db: float = 0) -> NDArray[np.float32]:
    """A random response on COARSE_HZ: hills and valleys an octave or so wide, and a tilt for each octave."""
    octaves = np.log2(np.maximum(COARSE_HZ, 8) / 1000)
    knots = np.linspace(-7, 3, random.integers(5, 16))
    hills = np.interp(octaves, knots, random.normal(0, depth_db, len(knots)))
    return np.asarray(hills + tilt_db * octaves, np.float32)


def low_pass_db(hz: float, db_per_octave: float) -> NDArray[np.float32]:
    return np.asarray(-db_per_octave * np.maximum(np.log2(COARSE_HZ / hz), 0), np.float32)


def high_pass_db(hz: float, db_per_octave: float) -> NDArray[np.float32]:
    return np.asarray(db_per_octave * np.minimum(np.log2(COARSE_HZ / hz), 0), np.float32)


def filtered(signal: Signal, response_db: NDArray[np.float32], room: Signal | None = None) -> Signal:
    """Plays a signal in the time of one scene, whatever its length, through a response and perhaps a room."""
    spectrum = np.zeros(len(HZ), np.complex64)
    own = scipy.fft.rfft(signal)[: len(HZ)]
    spectrum[: len(own)] = own
    spectrum *= np.repeat(10 ** (np.maximum(response_db, -200) / 20), _COARSE)[: len(HZ)]
    if room is not None:
        spectrum *= scipy.fft.rfft(room, SCENE)
    return normalised(scipy.fft.irfft(spectrum, SCENE))


def source_size(random: Random, slowest: float, fastest: float) -> int:
    """How many samples `filtered` must get, to play them at a random speed."""
    return int(scipy.fft.next_fast_len(int(SCENE * log_uniform(random, slowest, fastest)), real=True))


def add_at(track: Signal, start: int, sound: Signal) -> None:
    part = sound[max(-start, 0) : max(len(track) - start, 0)]
    track[max(start, 0) : max(start, 0) + len(part)] += part
