#pragma once

// What the C library and the Python package both need: whole arrays of float, double or int16, and methods by name.

#include <algorithm>
#include <concepts>
#include <stdexcept>
#include <string>

#include "runtime/runtime.hpp"

namespace quell::runtime {

/// Looks a name up in `method_names` or `snr_method_names`.
template <class Names>
auto method_named(const Names& names, std::string_view name) {
  std::string known;
  for (const auto& [candidate, method] : names) {
    if (candidate == name) return method;
    known.append(known.empty() ? "" : ", ").append(candidate);
  }
  throw std::invalid_argument("there is no method '" + std::string(name) + "'; there are " + known);
}

inline constexpr float int16_full_scale = 32768;

template <class Sample>
float to_float(Sample sample) noexcept {
  return static_cast<float>(sample) / (std::integral<Sample> ? int16_full_scale : 1);
}

/// An int16 is rounded, and saturates.
template <class Sample>
Sample from_float(float sample) noexcept {
  if constexpr (std::integral<Sample>) {
    const float raised = sample * int16_full_scale + (int16_full_scale + 0.5F);  // so that truncation rounds
    return static_cast<Sample>(static_cast<int>(std::min(std::max(raised, 0.0F), 65535.0F)) - 32768);
  } else {
    return sample;
  }
}

/// Gives `use` all of the interleaved samples as floats: as they are, or converted in blocks that stay in the cache.
template <class Sample, class Use>
void in_float_blocks(std::span<const Sample> samples, int channels, Use use) {
  if constexpr (std::same_as<Sample, float>) {
    use(samples);
  } else {
    std::vector<float> block;
    while (!samples.empty()) {
      const auto part = samples.first(std::min(samples.size(), 2048 * static_cast<std::size_t>(channels)));
      block.resize(part.size());
      std::transform(part.begin(), part.end(), block.begin(), [](Sample sample) { return to_float(sample); });
      use(std::span<const float>(block));
      samples = samples.subspan(part.size());
    }
  }
}

/// Writes the samples at `output`, and returns the place after them.
template <class Sample>
Sample* write_samples(std::span<const float> samples, Sample* output) noexcept {
  return std::transform(samples.begin(), samples.end(), output,
                        [](float sample) { return from_float<Sample>(sample); });
}

/// quell::denoise, into room for as many samples, which may be the input's. `noise` may be empty.
template <class Sample>
void denoise(const DenoiserOptions& options, std::span<const Sample> input, Sample* output,
             std::span<const float> noise) {
  const auto recording = make_recording(options, [&](std::span<const float> /*input*/, std::span<const float> clean) {
    output = write_samples(clean, output);
  });
  if (!noise.empty()) recording->learn_noise(noise);
  if (recording->wants_first_pass()) {
    recording->first_pass({});  // an empty recording has had its first pass too
    in_float_blocks(input, options.channels, [&](auto block) { recording->first_pass(block); });
  }
  in_float_blocks(input, options.channels, [&](auto block) { recording->push(block); });
  recording->finish();
}

}  // namespace quell::runtime
