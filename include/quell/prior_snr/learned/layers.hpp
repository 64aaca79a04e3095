#pragma once

// The network's layers. They work in float whatever the chain's type, since a weight holds only 16 bits.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "quell/prior_snr/learned/values.hpp"
#include "quell/simd/bin_math.hpp"

// An array stays in registers only if every loop over it is unrolled.
#if defined(__GNUC__)
#define QUELL_UNROLL _Pragma("GCC unroll 16")
#else
#define QUELL_UNROLL
#endif

namespace quell::inline QUELL_ISA::learned {

/// The probability for a natural logarithm of odds.
template <class T>
QUELL_INLINE Pack<T> logistic(Pack<T> x) noexcept {
  return probability(x * std::numbers::log2e);
}

/// A word holds the weights of two inputs, which halves the memory that a frame must read. Read as a float, it is the
/// first. Its low half, moved up, is the second.
QUELL_INLINE std::array<Pack<float>, 2> weight_pair(const std::uint32_t* words) noexcept {
  Pack<float> first;
  std::memcpy(&first, words, sizeof first);
  return {first, detail::with_bits(first, [](auto bits) { return bits << 16; })};
}

/// How many packs of outputs are summed at once: enough to keep the multipliers busy, and few enough for the registers.
constexpr Index packs_at_once(Index packs) noexcept {
  Index count = std::min<Index>(packs, Pack<float>::lanes == 16 ? 16 : 12);
  while (packs % count != 0) --count;
  return count;
}

/// A matrix times the inputs, plus the biases.
template <class Layer, Index Size>
QUELL_FLATTEN Values<float, Layer::outputs> dense(const Layer& layer, const Values<float, Size>& inputs) noexcept {
  static_assert(Layer::inputs <= Size);
  constexpr Index lanes = Pack<float>::lanes;
  constexpr Index at_once = packs_at_once(Layer::outputs / lanes);
  Values<float, Layer::outputs> outputs;
  for (Index first = 0; first < Layer::outputs; first += at_once * lanes) {
    Pack<float> sums[at_once];
    QUELL_UNROLL
    for (Index n = 0; n < at_once; ++n) sums[n] = Pack<float>::load(layer.biases + first + n * lanes);
    for (Index i = 0; i < Layer::inputs; i += 2) {
      const std::uint32_t* const row = layer.pairs + i / 2 * Layer::outputs + first;
      QUELL_UNROLL
      for (Index n = 0; n < at_once; ++n) {
        const auto weights = weight_pair(row + n * lanes);
        sums[n] = multiply_add(weights[1], inputs[i + 1], multiply_add(weights[0], inputs[i], sums[n]));
      }
    }
    QUELL_UNROLL
    for (Index n = 0; n < at_once; ++n) sums[n].store(outputs.data() + first + n * lanes);
  }
  return outputs;
}

template <Index Size>
Values<float, Size> rectified(const Values<float, Size>& values) noexcept {
  Values<float, Size> result;
  for (const auto k : packs(values)) result[k] = max(values[k], 0);
  return result;
}

template <Index Size>
Values<float, 2 * Size> joined(const Values<float, Size>& front, const Values<float, Size>& back) noexcept {
  Values<float, 2 * Size> both;
  for (const auto k : packs(front)) {
    both[k] = front[k];
    both.part(Size, Size)[k] = back[k];
  }
  return both;
}

/// One step of an update-gate RNN (Collins, Sohl-Dickstein and Sussillo 2017): each value of the state moves towards a
/// candidate, as far as its gate lets it. For each weight it does as well as a GRU.
template <class Layer, Index Size>
void recur(const Layer& layer, const Values<float, Size>& inputs, Values<float, Size>& state) noexcept {
  auto drives = dense(layer, joined(inputs, state));
  for (const auto k : packs(drives)) drives[k] = logistic(2 * drives[k]);
  const Bins<float> gate = drives.part(0, Size);
  const Bins<float> candidate = drives.part(Size, Size);
  for (const auto k : packs(state)) state[k] = blend(2 * candidate[k] - 1, state[k], gate[k]);
}

}  // namespace quell::inline QUELL_ISA::learned
