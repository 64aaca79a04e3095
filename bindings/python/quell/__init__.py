"""Removes noise from speech, and measures a recording's SNR with no clean reference.

    clean = quell.denoise(samples, 16000)
    snr_db = quell.estimate_snr(samples, 16000).snr_db
    block = quell.Denoiser(48000).process(block)
    gain = quell.analyze(samples, 16000, method="wmm").gain

Audio is a numpy array of (samples,) or (samples, channels), in float32, float64 or int16. The work is done in float32,
without the GIL.
"""

from . import _native
from ._denoising import Denoiser, Levels, denoise
from ._measuring import Analysis, SnrEstimate, SpeechSegment, analyze, estimate_snr, speech_segments

__all__ = [
    "METHODS",
    "SNR_METHODS",
    "Analysis",
    "Denoiser",
    "Levels",
    "SnrEstimate",
    "SpeechSegment",
    "analyze",
    "denoise",
    "estimate_snr",
    "instruction_set",
    "speech_segments",
]

__version__ = _native.VERSION
METHODS = _native.METHODS
SNR_METHODS = _native.SNR_METHODS


def instruction_set() -> str:
    """The build that runs on this CPU, such as "avx2"."""
    return _native.instruction_set()
