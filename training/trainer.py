"""The training loop, and the checkpoint from which it resumes."""

import dataclasses
import pickle
import time
from pathlib import Path

import jax
import numpy as np
import optax
from tqdm import tqdm

from training import network, optimiser
from training.corpus import Corpus, write_whole
from training.examples import Bank

LANES = 16  # more would outgrow the cache
BATCHES = 2  # in a step
BANK_SIZE = 2048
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

    def write(self, path: Path) -> None:
        write_whole(path, pickle.dumps(jax.device_get(vars(self))))


def train(checkpoint: Checkpoint, corpus: Corpus, path: Path, steps: int, rate: float, seed: int) -> None:
    """Goes on to the last step, while the rate falls to zero."""
    bank = Bank(corpus, np.random.default_rng([seed, checkpoint.step]), LANES, BANK_SIZE)
    bank.renew(min(BANK_SIZE // 4, 8 * (steps - checkpoint.step)))
    state = network.initial_state(LANES)
    losses = []
    saved = time.monotonic()
    progress = tqdm(range(checkpoint.step, steps), initial=checkpoint.step, total=steps, unit=" steps", mininterval=10)
    for step in progress:
        bank.renew(1)
        gradients = []
        for batch in range(step * BATCHES, (step + 1) * BATCHES):
            gradient, (state, terms) = optimiser.gradient(checkpoint.weights, state, *bank.batch(batch))
            gradients.append(gradient)
            losses.append(jax.device_get(terms))
        if not np.isfinite(list(losses[-1].values())).all():
            raise SystemExit(f"the loss is not finite at step {step}; resume with a lower --rate")
        step_rate = rate * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        checkpoint.weights, checkpoint.moments = optimiser.update(
            checkpoint.weights, checkpoint.moments, gradients, step_rate
        )
        checkpoint.average = optimiser.follow(checkpoint.average, checkpoint.weights, max(10 / (step + 10), 0.002))
        checkpoint.step = step + 1
        if time.monotonic() - saved > SAVE_EVERY_S or checkpoint.step == steps:
            checkpoint.seconds += time.monotonic() - saved
            saved = time.monotonic()
            checkpoint.write(path)
            progress.set_postfix({name: f"{np.mean([terms[name] for terms in losses]):.4f}" for name in terms})
            losses.clear()
