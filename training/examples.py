"""Scenes as the network's features, with what it should make of them."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.ndimage
from jax import Array
from numpy.typing import NDArray

from training import features
from training.corpus import Corpus, Random
from training.features import CENTRES_HZ, WIDTHS, Features
from training.framing import BINS, TO_SUB_BANDS, Framing
from training.scenes import scene

STEPS = 128  # of the network in a chunk, through which a gradient goes
CHUNKS = 3  # in a scene; the state is carried from each to the next

# What the target keeps of the noise in each bin. Going deeper is not worth any of the network's few weights.
LEAST_GAIN = 10 ** (np.interp(np.arange(BINS) * 31.25, [500, 3000], [-33, -50]).astype(np.float32) / 20)
METER_SUMS = np.stack([WIDTHS, WIDTHS * (CENTRES_HZ > 100), WIDTHS * (CENTRES_HZ > 1000)], axis=1)

Levels = NDArray[np.float32]


class Chunk(NamedTuple):
    """Features are (steps, lanes, ...), and the rest (frames, clips, ...)."""

    features: Features
    mixture: Array  # spectra
    target: Array  # spectra, as heard
    speech: Array  # power in METER_SUMS, as logarithms to base 2
    noise: Array
    spoken: Array
    urgency: Array


@functools.partial(jax.jit, static_argnames="framing")
def finished(chunk: Chunk, framing: Framing) -> Chunk:
    """With its target as heard, and in half the memory."""
    heard = chunk._replace(target=framing.as_heard(chunk.target))
    compact: Chunk = jax.tree.map(lambda values: values.astype(np.float16), heard)
    return compact


def spoken_frames(speech: Levels) -> NDArray[np.bool_]:
    """Those within 30 dB of the loudest nearby, with the gaps inside a phrase closed. Levels are (steps, phases)."""
    loud = speech > np.maximum(scipy.ndimage.maximum_filter1d(speech, 61, 0), 0.03 * speech.max() + 1e-3) * 1e-3
    return np.asarray(scipy.ndimage.minimum_filter1d(scipy.ndimage.maximum_filter1d(loud, 7, 0), 7, 0))


def urgencies(spoken: NDArray[np.bool_], speech: Levels, noise: Levels) -> Levels:
    """How much it matters to keep each frame: more if it stands over the last second's noise, or ends a pause."""
    first = spoken & ~np.pad(spoken, ((3, 0), (0, 0)), constant_values=True)[:-3]
    lately = scipy.ndimage.maximum_filter1d(noise, 81, 0, mode="nearest", origin=40)
    return np.asarray(speech / (speech + 3 * lately) * (spoken + 3.0 * first), np.float32)


def example(random: Random, corpus: Corpus, framing: Framing) -> list[Chunk]:
    frames = STEPS * framing.phases
    while True:
        parts = scene(random, corpus)
        measured, hops = features.measure(parts[0] + parts[1], framing.low_latency)
        if len(hops) >= CHUNKS * frames:
            break
    speech, noise = (framing.spectra(part, hops[: CHUNKS * frames]) for part in parts)
    speech_sums, noise_sums = (
        (np.square(x).sum(axis=0) + 1e-12) @ (TO_SUB_BANDS @ METER_SUMS) for x in (speech, noise)
    )
    speech_level, noise_level = (sums[:, 0, 1].reshape(-1, framing.phases) for sums in (speech_sums, noise_sums))
    spoken = spoken_frames(speech_level)
    urgency = urgencies(spoken, speech_level, noise_level)

    def chunk(part: slice) -> Chunk:
        exact = Chunk(
            features=Features(*(values[part].reshape(STEPS, framing.phases, -1) for values in measured)),
            mixture=jnp.asarray(speech[:, part] + noise[:, part]),
            target=speech[:, part] + LEAST_GAIN * noise[:, part],
            speech=np.log2(speech_sums[part]),
            noise=np.log2(noise_sums[part]),
            spoken=jnp.asarray(spoken.reshape(-1, 1)[part]),
            urgency=jnp.asarray(urgency.reshape(-1, 1)[part]),
        )
        compact: Chunk = jax.device_get(finished(exact, framing))
        return compact

    return [chunk(slice(n * frames, (n + 1) * frames)) for n in range(CHUNKS)]
