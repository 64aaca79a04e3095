"""What the package takes as audio, and why it refuses the rest."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Sample = TypeVar("Sample", np.float32, np.float64, np.int16)

_TYPES = (np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int16))
_MOST_CHANNELS = 64


def audio(samples: NDArray[Sample], channels: int | None = None) -> NDArray[Sample]:
    """The samples, interleaved in memory. They are copied only if they are not so already."""
    array = np.asarray(samples)
    if array.dtype not in _TYPES:
        if array.dtype.newbyteorder() not in _TYPES:
            raise ValueError(f"samples must be float32, float64 or int16, not {array.dtype}")
        array = array.astype(array.dtype.newbyteorder())
    if array.ndim not in (1, 2):
        raise ValueError(f"the shape must be (samples,) or (samples, channels), not {array.shape}")
    found = channels_of(array)
    if not 1 <= found <= _MOST_CHANNELS:
        raise ValueError(
            f"the shape must be (samples, channels) with 1 to {_MOST_CHANNELS} channels, not {array.shape}; "
            "for (channels, samples), pass its transpose"
        )
    if channels is not None and found != channels:
        raise ValueError(f"the shape must be (samples, {channels}), not {array.shape}")
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy(order="C")


def channels_of(array: NDArray[Any]) -> int:
    return 1 if array.ndim == 1 else int(array.shape[1])


def chosen_channel(channel: int | None, channels: int) -> int:
    if channel is None and channels > 1:
        raise ValueError(f"there are {channels} channels; choose one with channel=")
    if not 0 <= (channel or 0) < channels:
        raise ValueError(f"channel must be from 0 to {channels - 1}, not {channel}")
    return channel or 0


def as_float32(array: NDArray[Any]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):  # what overflows counts as zero, as in every other call
        floats = np.ascontiguousarray(array, np.float32)
    return floats / np.float32(32768) if array.dtype == np.int16 else floats


def noise_sample(noise: NDArray[Any], channels: int) -> NDArray[np.float32]:
    """A mono sample serves for every channel."""
    array = audio(noise)
    if channels_of(array) == 1 and channels > 1:
        array = np.repeat(array.reshape(-1, 1), channels, axis=1)
    return as_float32(audio(array, channels))
