"""The parts of quell's C++ code that the Python package does not offer, through bridge.cpp."""

import ctypes
import functools
import os

import numpy as np

PAPER_BINS = 257


@functools.cache
def _library():
    return ctypes.CDLL(os.environ["QUELL_BRIDGE"])


def _call(name, *arguments):
    def converted(argument):
        return argument.ctypes.data_as(ctypes.c_void_p) if isinstance(argument, np.ndarray) else argument

    return getattr(_library(), "quell_" + name)(*map(converted, arguments))


def _floats(signal):
    return np.ascontiguousarray(signal, np.float32)


def _size(signal):
    return ctypes.c_size_t(len(signal))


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


def fit_wmm(signal, shape):
    """1 / sqrt(P_S), lambda_N_alpha, lambda_1, lambda_2 and pi_2, each for every bin."""
    parameters = np.empty((5, PAPER_BINS), np.float32)
    _call("fit_wmm", _floats(signal), _size(signal), np.array(shape, float), parameters)
    return parameters


def fit_gmm(signal, rate):
    """mu_X - mu_N in dB, and var_X - var_N in dB squared."""
    differences = np.empty(2)
    _call("fit_gmm", _floats(signal), _size(signal), rate, differences)
    return differences


def bin_power(signal, bin_index):
    power = np.empty(len(signal), np.float32)
    return power[: _call("bin_power", _floats(signal), _size(signal), bin_index, power)]
