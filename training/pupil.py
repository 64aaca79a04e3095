"""The work of one process: gradients, on mixtures of its own, so that a run repeats whichever process is faster."""

import functools
import multiprocessing
import os
import threading
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from training import corpus, network, optimiser
from training.bank import Bank
from training.framing import LOW_LATENCY, USUAL

LANES = 16  # more would outgrow the cache
BANK_SIZE = 3000

Result = tuple[network.Weights, dict[str, float]]  # a gradient, and the terms of the loss


class Source(NamedTuple):
    data: Path
    work: Path
    seed: tuple[int, ...]


class Pupil:
    def __init__(self, source: Source) -> None:
        audio, random = corpus.load(source.data, source.work), np.random.default_rng(source.seed)
        self.usual = Bank(audio, random, USUAL, LANES, BANK_SIZE)
        self.low_latency = Bank(audio, random, LOW_LATENCY, LANES, BANK_SIZE // 8)
        self.states = {bank: network.initial_state(bank.lanes) for bank in (self.usual, self.low_latency)}

    def study(self, weights: network.Weights, bank: Bank) -> Result:
        slopes, (self.states[bank], terms) = optimiser.gradient(weights, self.states[bank], *bank.batch(), bank.framing)
        result: Result = jax.device_get((slopes, terms))
        return result


pupil_of = functools.cache(Pupil)


def end_with_parent() -> None:
    """Or a trainer that is killed would leave its processes waiting, with gigabytes each."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def gradients(source: Source, weights: network.Weights, step: int) -> list[Result]:
    """Of two batches. One in four is at low latency."""
    pupil = pupil_of(source)
    return [pupil.study(weights, bank) for bank in (pupil.usual, pupil.usual if step % 2 else pupil.low_latency)]
