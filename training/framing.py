"""The library's two ways from samples to spectra and back. Spectra are (real or imaginary, frames, clips, bins)."""

import jax
import jax.numpy as jnp
import numpy as np
import scipy.fft
from jax import Array
from numpy.typing import NDArray
from quell import _learned

from training.corpus import Signal
from training.features import SUB_BANDS, WIDTHS

BINS = 256  # the one at half the rate is left out
TO_BINS = np.repeat(np.eye(SUB_BANDS, dtype=np.float32), WIDTHS.astype(int), axis=1)
TO_SUB_BANDS = TO_BINS.T / WIDTHS


def to_bins(sub_bands: Array) -> Array:
    return sub_bands @ TO_BINS


def sub_band_product(one: Array, other: Array) -> Array:
    """Of a spectrum with itself, this is its power."""
    return (one[0] * other[0] + one[1] * other[1]) @ TO_SUB_BANDS


class Framing:
    def __init__(self, low_latency: bool) -> None:
        analysis, synthesis, phases = _learned.framing(low_latency)
        self.low_latency = low_latency
        self.analysis = np.array(analysis, np.float32)
        self.synthesis = np.array(synthesis, np.float32) * BINS  # our inverse FFT scales itself
        self.hop = len(synthesis) // 2
        self.phases: int = phases  # the copies of the network's state that take turns, each in a lane

    def spectra(self, signal: Signal, hops: NDArray[np.int64]) -> NDArray[np.float32]:
        """Of one clip."""
        size = len(self.analysis)
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(signal, (size - self.hop, 0)), size)
        spectra = scipy.fft.rfft(windows[hops * self.hop] * self.analysis)[:, None, :BINS]
        return np.stack([spectra.real, spectra.imag])

    def in_order(self, lanes: Array) -> Array:
        """From (steps, lanes) to (frames, clips)."""
        turns = lanes.reshape(len(lanes), -1, self.phases, *lanes.shape[2:]).swapaxes(1, 2)
        return turns.reshape(-1, *turns.shape[2:])

    def heard_frames(self, frames: int) -> NDArray[np.int64]:
        """The frame that lies nearest to each of those that `as_heard` makes."""
        return np.arange(1, (frames - 1) * self.hop // USUAL.hop) * USUAL.hop // self.hop

    def as_heard(self, spectra: Array) -> Array:
        """The usual spectra of the samples that these make."""
        frames = jnp.fft.irfft(jax.lax.complex(spectra[0], spectra[1]), 2 * BINS)[..., -2 * self.hop :] * self.synthesis
        hops = frames[:-1, :, self.hop :] + frames[1:, :, : self.hop]
        clips = hops.shape[1]
        samples = hops.swapaxes(0, 1).reshape(clips, -1)[:, : len(hops) * self.hop // USUAL.hop * USUAL.hop]
        halves = samples.reshape(clips, -1, USUAL.hop).swapaxes(0, 1)
        heard = jnp.fft.rfft(jnp.concatenate([halves[:-1], halves[1:]], axis=-1) * USUAL.analysis)[..., :BINS]
        return jnp.stack([heard.real, heard.imag])


USUAL = Framing(low_latency=False)
LOW_LATENCY = Framing(low_latency=True)
