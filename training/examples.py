"""Scenes as the network's features, with what it should make of them."""

import dataclasses

import numpy as np
import scipy.fft
import scipy.ndimage
from numpy.typing import NDArray
from quell import _learned

from training.corpus import Corpus, Random, Signal
from training.scenes import scene

EDGES = np.asarray(_learned.sub_band_edges())
SUB_BANDS = len(EDGES) - 1
WIDTHS = np.diff(EDGES).astype(np.float32)
CENTRES_HZ = (EDGES[:-1] + (WIDTHS - 1) / 2) * 31.25

CHUNK = 128  # frames through which a gradient goes
CHUNKS = 3  # in a scene; the state is carried from each to the next
FRAMES = CHUNK * CHUNKS

# An example is (frames, rows, sub-bands), with powers as logarithms to base 2. The library makes the first rows, of
# which MORE holds the end of the summary, the comb, and in its last place whether the frame is spoken.
POWER, PEAK, POSTERIOR, SUMMARY, MORE, SPEECH, NOISE, COHERENCE = range(8)
ROWS = 8
PITCH, COMB, SPOKEN = slice(0, 24), slice(32, 96), -1
Example = NDArray[np.float16]

_POOL = np.repeat(np.eye(SUB_BANDS, dtype=np.float32) / WIDTHS, 2 * np.diff(EDGES), axis=0)


def library_rows(signal: Signal, low_latency: bool) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """And the number of each frame's hop, since silent ones are left out."""
    features, frames = _learned.features(signal, low_latency)
    padded = np.pad(features, ((0, 0), (0, SPEECH * SUB_BANDS - features.shape[1])))
    return padded.reshape(-1, SPEECH, SUB_BANDS), np.array(frames)


def sub_band_power(signal: Signal, frames: NDArray[np.int64], low_latency: bool) -> NDArray[np.float32]:
    window, hop = _learned.framing(low_latency)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(signal, (len(window) - hop, 0)), len(window))
    parts = scipy.fft.rfft(windows[frames * hop] * np.array(window, np.float32)).view(np.float32)[:, : len(_POOL)]
    return np.asarray(np.square(parts) @ _POOL + 1e-12)


def spoken(speech_power: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Frames within 30 dB of the loudest nearby, with the gaps inside a phrase closed."""
    level = speech_power @ WIDTHS
    loud = level > np.maximum(scipy.ndimage.maximum_filter1d(level, 61), 0.03 * level.max() + 1e-3) * 1e-3
    return np.asarray(scipy.ndimage.minimum_filter1d(scipy.ndimage.maximum_filter1d(loud, 7), 7))


def example(random: Random, corpus: Corpus) -> Example:
    while True:
        speech, noise = scene(random, corpus)
        low_latency = bool(random.random() < 0.17)
        features, frames = library_rows(speech + noise, low_latency)
        if len(frames) >= FRAMES:
            break
    features, frames = features[:FRAMES], frames[:FRAMES]
    speech_power, noise_power = (sub_band_power(part, frames, low_latency) for part in (speech, noise))
    power = np.exp2(features[:, POWER])
    result = np.empty((FRAMES, ROWS, SUB_BANDS), np.float16)
    result[:, :SPEECH] = features
    result[:, SPEECH] = np.log2(speech_power)
    result[:, NOISE] = np.log2(noise_power)
    # The cosine of the angle between speech and mixture, by the law of cosines.
    result[:, COHERENCE] = np.clip((power + speech_power - noise_power) / (2 * np.sqrt(power * speech_power)), -1, 1)
    result[:, MORE, SPOKEN] = spoken(speech_power)
    return result


@dataclasses.dataclass
class Bank:
    """Making an example costs more than learning from it, so each is used several times before it is replaced.

    Each lane of a batch goes through one example chunk by chunk, and then takes another.
    """

    corpus: Corpus
    random: Random
    lanes: int
    size: int
    examples: list[Example] = dataclasses.field(default_factory=list)
    playing: dict[int, Example] = dataclasses.field(default_factory=dict)

    def renew(self, count: int) -> None:
        self.examples += [example(self.random, self.corpus) for _ in range(count)]
        del self.examples[: -self.size]

    def batch(self, step: int) -> tuple[Example, NDArray[np.bool_]]:
        """(rows, frames, lanes, sub-bands), and the lanes whose state starts afresh."""
        chunks = np.empty((ROWS, CHUNK, self.lanes, SUB_BANDS), np.float16)
        fresh = np.zeros(self.lanes, bool)
        for lane in range(self.lanes):
            chunk = (step + lane) % CHUNKS
            if chunk == 0 or lane not in self.playing:
                self.playing[lane] = self.examples[self.random.integers(len(self.examples))]
                fresh[lane] = self.random.random() < 0.7  # the rest learn to go on for long, and through changes
            chunks[:, :, lane] = self.playing[lane][chunk * CHUNK : (chunk + 1) * CHUNK].swapaxes(0, 1)
        return chunks, fresh
