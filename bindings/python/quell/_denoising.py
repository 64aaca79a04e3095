from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Sample, audio, channels_of, chosen_channel, noise_sample


def denoise(
    samples: NDArray[Sample],
    sample_rate: float,
    *,
    method: str = "default",
    max_attenuation_db: float | None = None,
    noise: NDArray[Any] | None = None,
    low_latency: bool = False,
    link_channels: bool = False,
    causal: bool = False,
) -> NDArray[Sample]:
    """Removes noise from a whole recording. The result is aligned with it, and has its shape and type.

    Args:
        samples: (samples,) or (samples, channels), of float32, float64 or int16.
        sample_rate: From 4000 to 384000 Hz.
        method: One of `METHODS`.
        max_attenuation_db: No frequency is turned down by more. None is the method's own limit; `math.inf` is none.
        noise: A sample of the noise alone, at the same rate: mono, or with the same channels.
        low_latency: Use the frames of a live denoiser whose latency is at most 10 ms.
        link_channels: One gain for all channels, so that a stereo image holds still.
        causal: Do not look ahead, and so give exactly what a `Denoiser` would, less its latency.

    Raises:
        ValueError: For an array or an option that is none of these.
    """
    array = audio(samples)
    channels = channels_of(array)
    options = _native.Options(
        sample_rate, channels, method, max_attenuation_db, bool(low_latency), bool(link_channels), bool(causal)
    )
    clean = np.empty(array.shape, array.dtype)
    _native.denoise(options, array, clean, np.empty(0, np.float32) if noise is None else noise_sample(noise, channels))
    return clean


@dataclass(frozen=True)
class Levels:
    """What a `Denoiser` makes of its input just now."""

    speech_probability: float
    """That the latest frame holds speech."""
    snr_db: float
    """In about the last 100 ms."""
    noise_dbfs: float


class Denoiser:
    """Removes noise from live audio. Its options are those of `denoise`, and it raises ValueError as that does."""

    def __init__(
        self,
        sample_rate: float,
        *,
        channels: int = 1,
        method: str = "default",
        max_attenuation_db: float | None = None,
        low_latency: bool = False,
        link_channels: bool = False,
    ) -> None:
        options = _native.Options(
            sample_rate, channels, method, max_attenuation_db, bool(low_latency), bool(link_channels), True
        )
        self._native = _native.Denoiser(options)
        self._channels = channels
        self._last_block: NDArray[Any] = np.empty((0, channels) if channels > 1 else 0, np.float32)

    @property
    def channels(self) -> int:
        return self._channels

    @property
    def latency_samples(self) -> int:
        """How late the output is, exactly."""
        return self._native.latency_samples()

    def process(self, block: NDArray[Sample]) -> NDArray[Sample]:
        """Takes the next block, of any length, and returns one of the same shape and type."""
        array = audio(block, self._channels)
        self._last_block = clean = np.empty(array.shape, array.dtype)
        self._native.process(array, clean)
        return clean

    def flush(self) -> NDArray[Any]:
        """At the end, returns the `latency_samples` that are still inside, in the form of the last block."""
        return self.process(np.zeros((self.latency_samples, *self._last_block.shape[1:]), self._last_block.dtype))

    def prime(self, noise: NDArray[Any]) -> None:
        """Learns from a sample of the noise alone. Call it before `process`: it drops any audio that is inside."""
        self._native.prime(noise_sample(noise, self._channels))

    def reset(self) -> None:
        """Forgets everything but the limit."""
        self._native.reset()

    def set_max_attenuation_db(self, db: float) -> None:
        """Moves the limit, which glides there in about 0.1 s."""
        if not db >= 0:
            raise ValueError(f"the limit must be 0 dB or more, not {db}")
        self._native.set_max_attenuation_db(db)

    def levels(self, channel: int = 0) -> Levels:
        """For a display."""
        return Levels(*self._native.levels(chosen_channel(channel, self._channels)))
