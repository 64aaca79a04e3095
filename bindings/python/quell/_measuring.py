from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import as_float32, audio, channels_of, chosen_channel


@dataclass(frozen=True)
class SnrEstimate:
    """A measure that the status does not allow is None. Digital silence counts in no measure of speech or noise."""

    status: Literal["ok", "silent", "no_speech", "too_short"]
    snr_db: float | None
    """Speech power over noise power, both averaged over the whole recording."""
    active_snr_db: float | None
    """The same with the speech power averaged over the time that speech is active."""
    segmental_snr_db: float | None
    """The mean, over the frames that hold speech, of each frame's SNR in dB."""
    noise_dbfs: float | None
    """The noise's mean square: 0 for a full-scale square wave."""
    speech_fraction: float | None
    """The share of time in which speech is active."""
    speech_band_snr_db: float | None
    """`snr_db` from 100 Hz to 8 kHz, so that rumble does not fail a good take. The GMM methods do not give it."""
    duration_s: float
    sample_rate: float
    peak_dbfs: float
    """Of the largest sample, and -200 for digital silence."""
    clipped_fraction: float
    """The share of samples within 1 % of full scale, or beyond it."""
    bandwidth_hz: float
    """Where the mean spectrum ends: about 4000 for telephone audio at any rate."""


def _fed(meter: _native.Meter, samples: NDArray[Any], channel: int | None) -> _native.Meter:
    array = audio(samples)
    channels = channels_of(array)
    meter.push(array, channels, chosen_channel(channel, channels))
    return meter


def estimate_snr(
    samples: NDArray[Any], sample_rate: float, *, method: str = "default", channel: int | None = None
) -> SnrEstimate:
    """Measures the signal-to-noise ratio of speech with no clean reference.

    Args:
        samples: (samples,) or (samples, channels), of float32, float64 or int16.
        sample_rate: From 4000 to 384000 Hz.
        method: One of `SNR_METHODS`.
        channel: Which to measure, if there are several.

    Raises:
        ValueError: For an array or an option that is none of these.
    """
    return SnrEstimate(**_fed(_native.make_meter(sample_rate, method, False), samples, channel).estimate())


class SpeechSegment(NamedTuple):
    """In seconds from the first sample."""

    start_s: float
    end_s: float


def speech_segments(samples: NDArray[Any], sample_rate: float, *, channel: int | None = None) -> list[SpeechSegment]:
    """Finds the stretches of speech. The arguments are those of `estimate_snr`, and so are the errors."""
    meter = _fed(_native.make_meter(sample_rate, "default", True), samples, channel)
    return [SpeechSegment(*times) for times in meter.segments()]


@dataclass(frozen=True, eq=False)
class Analysis:
    """A method's estimates as tables of (frames, bins), with a row for every whole hop.

    White noise of variance v has a power of v in every bin. Ratios are linear, not in dB. Where the input is silent
    nothing is estimated: the powers and `prior_snr` are 0, and `gain` is 1.
    """

    time_s: NDArray[np.float64]
    """(frames,): the end of each frame."""
    frequency_hz: NDArray[np.float64]
    """(bins,): the centre of each bin. Some methods have wider bins above 8 kHz."""
    periodogram: NDArray[np.float32]
    """The input's power."""
    noise_psd: NDArray[np.float32]
    """The noise's expected power."""
    prior_snr: NDArray[np.float32]
    """The a priori SNR: the speech's expected power over the noise's."""
    gain: NDArray[np.float32]
    """What the spectrum is multiplied by, after the limit."""

    @property
    def silent(self) -> NDArray[np.bool_]:
        """(frames,): where nothing was estimated."""
        silent: NDArray[np.bool_] = self.periodogram[:, 0] == 0
        return silent


def analyze(
    samples: NDArray[Any],
    sample_rate: float,
    *,
    method: str = "default",
    max_attenuation_db: float | None = None,
    low_latency: bool = False,
    causal: bool = False,
    channel: int | None = None,
) -> Analysis:
    """Shows what the forward pass of `denoise` makes of one channel, in each bin of each frame.

    The arguments are those of `denoise`, with the `channel` of `estimate_snr`, and it raises ValueError as they do.
    """
    array = audio(samples)
    channels = channels_of(array)
    mono = as_float32(array.reshape(-1, channels)[:, chosen_channel(channel, channels)])
    options = _native.Options(sample_rate, 1, method, max_attenuation_db, bool(low_latency), False, bool(causal))
    time_s, frequency_hz, *tables = _native.analyze(options, mono)
    return Analysis(time_s, frequency_hz, *(table.reshape(len(time_s), len(frequency_hz)) for table in tables))
