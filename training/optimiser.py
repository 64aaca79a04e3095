"""One step of learning."""

import functools

import jax
import jax.numpy as jnp
import optax
from jax import Array

from training import loss, network
from training.examples import Chunk
from training.framing import Framing

# Muon for the matrices and Adam for the biases. The caller applies the rate.
OPTIMISER = optax.chain(optax.zero_nans(), optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, weight_decay=0.02))


@functools.partial(jax.jit, static_argnames="framing")
def gradient(
    weights: network.Weights, state: network.State, chunks: Chunk, fresh: Array, framing: Framing
) -> tuple[network.Weights, tuple[network.State, dict[str, Array]]]:
    """With the state after these chunks, and the terms of the loss."""
    exact: Chunk = jax.tree.map(lambda values: values.astype(jnp.float32), chunks)

    def total(trial: network.Weights) -> tuple[Array, tuple[network.State, dict[str, Array]]]:
        outputs, after = network.run(trial, exact.features, state, fresh)
        terms = loss.terms(outputs, exact, framing)
        return loss.total(terms), (after, terms)

    slopes, results = jax.grad(total, has_aux=True)(weights)
    return slopes, results


@jax.jit
def update(
    weights: network.Weights, moments: optax.OptState, gradients: list[network.Weights], rate: float
) -> tuple[network.Weights, optax.OptState]:
    mean = jax.tree.map(lambda *parts: sum(parts) / len(parts), *gradients)
    steps, moments = OPTIMISER.update(mean, moments, weights)
    return jax.tree.map(lambda weight, step: weight + rate * step, weights, steps), moments


follow = jax.jit(lambda average, weights, share: optax.incremental_update(weights, average, share))
