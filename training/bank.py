"""Batches of examples."""

import jax
import numpy as np
from numpy.typing import NDArray

from training.corpus import Corpus, Random
from training.examples import CHUNKS, Chunk, example
from training.framing import Framing

USES = 2  # of each example, on average; with more, the network learns the examples by heart


class Bank:
    """Making an example costs more than learning from it, so each is used more than once before it is replaced.

    Each place in a batch goes through one example chunk by chunk, and then takes another.
    """

    def __init__(self, corpus: Corpus, random: Random, framing: Framing, most_lanes: int, size: int) -> None:
        self.corpus, self.random, self.framing, self.size = corpus, random, framing, size
        self.playing: list[list[Chunk]] = [[] for _ in range(most_lanes // framing.phases)]
        self.lanes = len(self.playing) * framing.phases
        self.examples: list[list[Chunk]] = []
        self.draws = 0

    def draw(self) -> list[Chunk]:
        self.draws += 1
        # While the bank is small, its examples would come too often.
        if self.draws % (1 + (USES - 1) * len(self.examples) // self.size) != 0:
            return self.examples[self.random.integers(len(self.examples))]
        self.examples.append(example(self.random, self.corpus, self.framing))
        del self.examples[: -self.size]
        return self.examples[-1]

    def batch(self) -> tuple[Chunk, NDArray[np.bool_]]:
        """And the lanes whose state starts afresh."""
        fresh = np.zeros(len(self.playing), bool)
        for place, chunks in enumerate(self.playing):
            if not chunks:
                first_round = self.draws < len(self.playing)  # sets the places out of step
                chunks += self.draw()[: 1 + place % CHUNKS if first_round else CHUNKS]
                fresh[place] = self.random.random() < 0.7  # the rest learn to go on for long, and through changes
        batch = jax.tree.map(side_by_side, *(chunks.pop(0) for chunks in self.playing))
        return batch, fresh.repeat(self.framing.phases)


def side_by_side(*arrays: NDArray[np.float16]) -> NDArray[np.float16]:
    return np.concatenate(arrays, axis=max(arrays[0].ndim - 2, 1))
