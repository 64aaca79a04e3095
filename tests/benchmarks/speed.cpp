// quell through each of its interfaces. The argument of a benchmark is the sample rate.

#include <algorithm>
#include <chrono>
#include <quell/quell.hpp>

#include "audio.hpp"

namespace {

using benchmark::State;
using quell::Denoiser;
using quell::DenoiserOptions;

int rate_of(const State& state) { return static_cast<int>(state.range()); }

template <class T, class Sample = T>
void stream(State& state, const DenoiserOptions& options, const std::vector<Sample>& input, int block_size) {
  Denoiser<T> denoiser(options);
  time_blocks(state, input, block_size, seconds_of(input, rate_of(state)),
              [&](auto in, auto out) { denoiser.process(in, out); });
}

void live(State& state, DenoiserOptions options, int block_size = 0) {
  options.sample_rate = rate_of(state);
  stream<float>(state, options, noisy_speech(rate_of(state)),
                block_size > 0 ? block_size : rate_of(state) / 100 * options.channels);
}

void in_double(State& state) {
  const std::vector<float> input = noisy_speech(rate_of(state));
  stream<double>(state, {.sample_rate = rate_of(state)}, {input.begin(), input.end()}, rate_of(state) / 100);
}

void in_int16(State& state) {
  stream<float>(state, {.sample_rate = rate_of(state)}, to_int16(noisy_speech(rate_of(state))), rate_of(state) / 100);
}

void planar_stereo(State& state) {
  const std::vector<float> input = noisy_speech(rate_of(state));
  Denoiser<float> denoiser({.sample_rate = rate_of(state), .channels = 2});
  time_blocks(state, input, rate_of(state) / 50, seconds_of(input, rate_of(state)), [&](auto in, auto out) {
    const std::size_t count = in.size() / 2;
    denoiser.process_planar(std::array{in.data(), in.data() + count}.data(),
                            std::array{out.data(), out.data() + count}.data(), count);
  });
}

void many_streams(State& state, int streams) {
  std::vector<float> input = noisy_speech(rate_of(state));
  input.resize(static_cast<std::size_t>(rate_of(state)) * 4 / 25);  // ten whole hops
  std::vector denoisers(static_cast<std::size_t>(streams), Denoiser<float>({.sample_rate = rate_of(state)}));
  time_blocks(state, input, rate_of(state) / 100, streams * seconds_of(input, rate_of(state)), [&](auto in, auto out) {
    for (Denoiser<float>& denoiser : denoisers) denoiser.process(in, out);
  });
}

template <class Call>
void whole(State& state, Call call) {
  const std::vector<float> input = noisy_speech(rate_of(state));
  for ([[maybe_unused]] auto repeat : state) benchmark::DoNotOptimize(call(input));
  state.counters["audio_s"] = seconds_of(input, rate_of(state));
}

void construction(State& state) {
  for ([[maybe_unused]] auto repeat : state) benchmark::DoNotOptimize(Denoiser<float>({.sample_rate = rate_of(state)}));
  state.counters["audio_s"] = 1;
}

/// Over speech, a tail that fades through the subnormal numbers, and silence. Each frame's time is its least in all
/// repeats, which leaves out the operating system's interruptions.
void slowest_frame(State& state) {
  const std::vector<float> speech = noisy_speech(rate_of(state));
  std::vector<float> input = speech;
  for (std::size_t i = 0; i < speech.size(); ++i) {
    input.push_back(
        static_cast<float>(speech[i] * std::pow(1e-60, static_cast<double>(i) / static_cast<double>(speech.size()))));
  }
  Denoiser<float> denoiser({.sample_rate = rate_of(state)});
  const auto hop = static_cast<std::size_t>(denoiser.layout().hop_size());
  std::vector<float> output(hop);
  std::vector<double> times(input.size() / hop, 1);
  for ([[maybe_unused]] auto repeat : state) {
    denoiser.reset();
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
      const auto start = std::chrono::steady_clock::now();
      denoiser.process(std::span(input).subspan(frame * hop, hop), output);
      times[frame] =
          std::min(times[frame], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  const double slowest = *std::max_element(times.begin(), times.end());
  times.resize(speech.size() / hop);
  std::sort(times.begin(), times.end());
  state.counters["ratio"] = slowest / times[times.size() / 2];
}

template <class Function>
void add(const std::string& name, Function function) {
  benchmark::RegisterBenchmark(name.c_str(), function)->Arg(16000)->Arg(48000);
}

const bool registered = [] {
  for (const auto& [name, named] : quell::method_names) {
    const quell::Method method = named;
    if (method != quell::Method::wmm_batch)
      add(std::string(name), [=](State& s) { live(s, {.sample_rate = 0, .method = method}); });
    add("denoise " + std::string(name), [=](State& s) {
      whole(s, [&](const auto& input) { return quell::denoise(input, {.sample_rate = rate_of(s), .method = method}); });
    });
  }
  for (const auto& [name, named] : quell::snr_method_names) {
    add("estimate_snr " + std::string(name), [method = named](State& s) {
      whole(s, [&](const auto& input) { return quell::estimate_snr(input, rate_of(s), method); });
    });
  }
  add("blocks of 16", [](State& s) { live(s, {.sample_rate = 0}, 16); });
  add("low latency", [](State& s) { live(s, {.sample_rate = 0, .low_latency = true}); });
  add("interleaved stereo", [](State& s) { live(s, {.sample_rate = 0, .channels = 2}); });
  add("linked stereo", [](State& s) { live(s, {.sample_rate = 0, .channels = 2, .link_channels = true}); });
  add("planar stereo", planar_stereo);
  add("double", in_double);
  add("int16", in_int16);
  for (const int streams : {500, 3000})
    add(std::to_string(streams) + " streams", [=](State& s) { many_streams(s, streams); });
  add("construction", construction);
  add("slowest frame", slowest_frame);
  return true;
}();

}  // namespace
