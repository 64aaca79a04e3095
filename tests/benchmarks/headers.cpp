// The headers, built for this CPU.

#include <algorithm>
#include <chrono>
#include <quell/quell.hpp>

#include "audio.hpp"

namespace {

using benchmark::State;

template <class T>
void live(State& state) {
  const std::vector<float> speech = noisy_speech(state);
  quell::Denoiser<T> denoiser({.sample_rate = rate_of(state)});
  time_blocks(state, std::vector<T>(speech.begin(), speech.end()), rate_of(state) / 100,
              [&](auto in, auto out) { denoiser.process(in, out); });
}

/// Over speech, a tail that fades through the subnormal numbers, and silence. Each frame's time is its least in all
/// repeats, which leaves out the operating system's interruptions.
void slowest_frame(State& state) {
  const std::vector<float> speech = noisy_speech(state);
  std::vector<float> input = speech;
  for (std::size_t i = 0; i < speech.size(); ++i) {
    const double fade = std::pow(1e-60, static_cast<double>(i) / static_cast<double>(speech.size()));
    input.push_back(static_cast<float>(speech[i] * fade));
  }
  quell::Denoiser<float> denoiser({.sample_rate = rate_of(state)});
  const auto hop = static_cast<std::size_t>(denoiser.layout().hop_size());
  std::vector<float> output(hop);
  std::vector<double> times(input.size() / hop, 1);
  for ([[maybe_unused]] auto repeat : state) {
    denoiser.reset();
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
      const auto start = std::chrono::steady_clock::now();
      denoiser.process(std::span(input).subspan(frame * hop, hop), output);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      times[frame] = std::min(times[frame], time.count());
    }
  }
  state.counters["value"] = 1e6 * *std::max_element(times.begin(), times.end());
}

const bool registered = [] {
  add("headers float", live<float>);
  add("headers double", live<double>);
  add("slowest frame", slowest_frame);
  return true;
}();

}  // namespace
