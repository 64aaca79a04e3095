"""What the network gets of a signal. The library makes it, so that it is written once."""

from typing import NamedTuple

import numpy as np
from jax import Array
from numpy.typing import NDArray
from quell import _learned

from training.corpus import Signal

EDGES = np.asarray(_learned.sub_band_edges())
SUB_BANDS = len(EDGES) - 1
WIDTHS = np.diff(EDGES).astype(np.float32)
CENTRES_HZ = (EDGES[:-1] + (WIDTHS - 1) / 2) * 31.25
SUMMARY = 154  # the rest of the library's array is padding


class Features(NamedTuple):
    """As in include/quell/prior_snr/learned/features.hpp."""

    level: Array
    peak: Array
    posterior: Array
    summary: Array
    comb: Array


def measure(signal: Signal, low_latency: bool) -> tuple[Features, NDArray[np.int64]]:
    """And the number of each frame's hop, since silent ones are left out."""
    rows, hops = _learned.features(signal, low_latency)
    level, peak, posterior, summary, comb = np.split(rows, np.cumsum([SUB_BANDS] * 3 + [160]), axis=1)
    return Features._make([level, peak, posterior, summary[:, :SUMMARY], comb]), np.array(hops)
