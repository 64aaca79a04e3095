"""Weights as the C++ header that the library includes, and back."""

import re

import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from training.network import SHAPES, Weights

OPENING = """#pragma once

// Made by ./run.sh train, in {steps} steps; do not edit. docs/learned.md says from what.

#include <cstddef>
#include <cstdint>

namespace quell::learned_weights {{

template <std::ptrdiff_t Inputs, std::ptrdiff_t Outputs>
struct Layer {{
  static constexpr std::ptrdiff_t inputs = Inputs;
  static constexpr std::ptrdiff_t outputs = Outputs;

  /// For each two inputs, a word for each output. See `weight_pair`.
  alignas(64) std::uint32_t pairs[static_cast<std::size_t>(Inputs / 2 * Outputs)];
  float biases[static_cast<std::size_t>(Outputs)];
}};

// clang-format off
"""
CLOSING = """// clang-format on

}  // namespace quell::learned_weights
"""


def packed(matrix: NDArray[np.float32]) -> NDArray[np.int64]:
    """The second of two rows in each word's low half, and the high half that brings the word nearest to the first."""
    normal = np.where(np.abs(matrix) < 1e-6, np.float32(1e-6), matrix)  # a subnormal weight would be slow
    bits = normal.view(np.uint32).astype(np.int64)
    low = (bits[1::2] + 0x8000) >> 16
    return np.asarray((bits[0::2] - low + 0x8000) >> 16 << 16 | low)


def unpacked(words: NDArray[np.uint32]) -> NDArray[np.float32]:
    return np.stack([words, words << np.uint32(16)], axis=1).view(np.float32).reshape(-1, words.shape[1])


def braced(items: list[str], per_line: int) -> str:
    return "{\n" + "".join(",".join(items[at : at + per_line]) + ",\n" for at in range(0, len(items), per_line)) + "}"


def to_text(weights: Weights, steps: int) -> str:
    text = OPENING.format(steps=steps)
    for name, (inputs, outputs) in SHAPES.items():
        matrix, biases = map(np.asarray, weights[name])
        pairs = braced([f"{word:#010x}" for word in packed(matrix).ravel()], 10)
        rest = braced([f"{bias:.6f}F" for bias in biases], 10)
        text += f"inline constexpr Layer<{inputs}, {outputs}> {name}{{{pairs}, {rest}}};\n"
    return text + CLOSING


def from_text(text: str) -> Weights:
    weights = {}
    for name, pairs, rest in re.findall(r"> (\w+)\{\{(.*?)\}, \{(.*?)\}\};", text, re.DOTALL):
        words = np.array([int(word, 16) for word in pairs.split(",")[:-1]], np.uint32)
        biases = np.array([float(bias) for bias in rest.split("F,")[:-1]], np.float32)
        weights[name] = jnp.asarray(unpacked(words.reshape(-1, len(biases)))), jnp.asarray(biases)
    return weights
