"""The training loop, and the checkpoint from which it resumes."""

import contextlib
import dataclasses
import multiprocessing
import pickle
import time
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import jax
import numpy as np
import optax
from tqdm import tqdm

from training import network, optimiser, pupil
from training.corpus import write_whole

CHECKPOINT = "checkpoint.pickle"
PUPILS = 2
WARM_UP_STEPS = 200
SAVE_EVERY_S = 60


@dataclasses.dataclass
class Checkpoint:
    weights: network.Weights
    average: network.Weights  # of the last few hundred steps, which is better than any one of them
    moments: optax.OptState
    step: int = 0
    seconds: float = 0

    @classmethod
    def start(cls, weights: network.Weights) -> "Checkpoint":
        return cls(weights, weights, optimiser.OPTIMISER.init(weights))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        return cls(**pickle.loads(path.read_bytes()))

    def learn(self, gradients: list[network.Weights], rate: float) -> None:
        self.weights, self.moments = optimiser.update(self.weights, self.moments, gradients, rate)
        self.average = optimiser.follow(self.average, self.weights, max(10 / (self.step + 10), 0.002))
        self.step += 1

    def write(self, path: Path) -> None:
        write_whole(path, pickle.dumps(jax.device_get(vars(self))))


def lessons(checkpoint: Checkpoint, data: Path, work: Path, steps: int, seed: int) -> Iterator[list[pupil.Result]]:
    """Each step's gradients. They are of the weights one step before, so that no process waits for another."""
    sources = [pupil.Source(data, work, (seed, checkpoint.step, n)) for n in range(PUPILS)]
    spawn = multiprocessing.get_context("spawn")  # JAX does not survive a fork
    with contextlib.ExitStack() as stack:
        processes = {
            source: stack.enter_context(ProcessPoolExecutor(1, spawn, pupil.end_with_parent)) for source in sources
        }

        def ask(step: int) -> list[Future[list[pupil.Result]]]:
            weights = jax.device_get(checkpoint.weights)
            return [process.submit(pupil.gradients, source, weights, step) for source, process in processes.items()]

        asked = ask(checkpoint.step)
        for step in range(checkpoint.step, steps):
            due, asked = asked, ask(step + 1)
            yield [result for future in due for result in future.result()]


def train(checkpoint: Checkpoint, data: Path, work: Path, steps: int, rate: float, seed: int) -> None:
    """Goes on to the last step, while the rate falls to zero."""
    losses = []
    saved = time.monotonic()
    each_step = lessons(checkpoint, data, work, steps, seed)
    progress = tqdm(each_step, initial=checkpoint.step, total=steps, unit=" steps", mininterval=10)
    for results in progress:
        step = checkpoint.step
        losses += [terms for _, terms in results]
        if not all(np.isfinite(list(terms.values())).all() for _, terms in results):
            raise SystemExit(f"the loss is not finite at step {step}; resume with a lower --rate")
        checkpoint.learn([slopes for slopes, _ in results], rate * min((step + 1) / WARM_UP_STEPS, 1 - step / steps))
        if time.monotonic() - saved > SAVE_EVERY_S or checkpoint.step == steps:
            checkpoint.seconds += time.monotonic() - saved
            saved = time.monotonic()
            checkpoint.write(work / CHECKPOINT)
            progress.set_postfix({name: f"{np.mean([terms[name] for terms in losses]):.4f}" for name in losses[0]})
            losses.clear()
