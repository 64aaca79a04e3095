"""quell's C++ code, through bridge.cpp."""

import ctypes
import functools
import os

import numpy as np

METHODS = ("default", "wmm", "wmm-batch", "dd-lsa", "gmm-map", "gmm-cdf", "ms-wiener")


@functools.cache
def _library():
    return ctypes.CDLL(os.environ["QUELL_BRIDGE"])


def _call(name, *arguments):
    def converted(argument):
        if isinstance(argument, np.ndarray):
            return ctypes.c_void_p(argument.ctypes.data)
        return argument.encode() if isinstance(argument, str) else argument

    return getattr(_library(), "quell_" + name)(*map(converted, arguments))


def _floats(signal):
    return np.ascontiguousarray(signal, np.float32)


def _size(signal):
    return ctypes.c_size_t(len(signal))


def denoise(signal, rate=16000, method="default", causal=False, low_latency=False):
    output = np.empty(len(signal), np.float32)
    _call("denoise", _floats(signal), _size(signal), rate, method, int(causal), int(low_latency), output)
    return output


def estimate_snr(signal, rate, method="default"):
    """snr_db and segmental_snr_db, which are NaN unless the status is ok."""
    measures = np.empty(2)
    _call("estimate_snr", _floats(signal), _size(signal), rate, method, measures)
    return measures


def score(clean, processed, rate=16000):
    """SI-SDR and segmental SNR."""
    measures = np.empty(2)
    _call("score", _floats(clean), _floats(processed), _size(clean), rate, measures)
    return measures


def paper_chain(speech, noise, shape, exact=True, with_errors=True):
    """The output, and its ISD in dB and LEV. `shape` is (alpha, beta), or None for decision-directed."""
    output, errors = np.empty(len(speech), np.float32), np.empty(2) if with_errors else None
    shape = None if shape is None else np.array(shape, float)
    _call("paper_chain", _floats(speech), _floats(noise), _size(speech), shape, int(exact), output, errors)
    return output, errors


def fit_wmm(signal, shape, bin_index):
    parameters = np.empty(5)
    _call("fit_wmm", _floats(signal), _size(signal), np.array(shape, float), bin_index, parameters)
    return parameters


def bin_power(signal, bin_index):
    power = np.empty(len(signal), np.float32)
    return power[: _call("bin_power", _floats(signal), _size(signal), bin_index, power)]
