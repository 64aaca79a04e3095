// The compiled runtime, on the instruction set that QUELL_INSTRUCTION_SET names, and the C library on top of it.

#include <malloc.h>
#include <quell/quell.h>

#include <array>

#include "audio.hpp"
#include "runtime/arrays.hpp"

namespace {

using benchmark::State;
using quell::DenoiserOptions;
using quell::Method;
namespace runtime = quell::runtime;

auto denoiser_for(const State& state, DenoiserOptions options = {.sample_rate = 0}) {
  options.sample_rate = rate_of(state);
  return runtime::make_denoiser(options);
}

void live(State& state, const DenoiserOptions& options, int block_size = 0) {
  const auto denoiser = denoiser_for(state, options);
  const std::vector<float> input = noisy_speech(state);
  if (options.method == Method::steady) denoiser->prime(std::span(input).first(input.size() / 20));
  time_blocks(state, input, block_size > 0 ? block_size : rate_of(state) / 100 * options.channels,
              [&](auto in, auto out) { denoiser->process(in, out); });
}

void in_int16(State& state) {
  const auto denoiser = denoiser_for(state);
  time_blocks(state, to_int16(noisy_speech(state)), rate_of(state) / 100,
              [&](auto in, auto out) { denoiser->process(in, out); });
}

void planar_stereo(State& state) {
  const auto denoiser = denoiser_for(state, {.sample_rate = 0, .channels = 2});
  time_blocks(state, noisy_speech(state), rate_of(state) / 50, [&](auto in, auto out) {
    const std::size_t count = in.size() / 2;
    denoiser->process_planar(std::array{in.data(), in.data() + count}.data(),
                             std::array{out.data(), out.data() + count}.data(), count);
  });
}

void through_c(State& state) {
  const quell_options options = quell_default_options(rate_of(state));
  quell_denoiser* denoiser = nullptr;
  if (quell_denoiser_create(&options, &denoiser) != QUELL_OK) return state.SkipWithError(quell_last_error());
  time_blocks(state, noisy_speech(state), rate_of(state) / 100,
              [&](auto in, auto out) { quell_denoiser_process(denoiser, in.data(), out.data(), in.size()); });
  quell_denoiser_destroy(denoiser);
}

void many_streams(State& state) {
  std::vector<float> input = noisy_speech(state);
  input.resize(static_cast<std::size_t>(rate_of(state)) * 4 / 25);  // ten whole hops
  std::vector<std::unique_ptr<runtime::Denoiser>> denoisers(500);
  for (auto& denoiser : denoisers) denoiser = denoiser_for(state);
  time_blocks(state, input, rate_of(state) / 100, [&](auto in, auto out) {
    for (const auto& denoiser : denoisers) denoiser->process(in, out);
  });
  state.counters["audio_s"].value *= static_cast<double>(denoisers.size());
}

void recording(State& state, Method method) {
  const std::vector<float> input = noisy_speech(state);
  time_blocks(state, input, static_cast<int>(input.size()), [&](auto in, auto out) {
    runtime::denoise<float>({.sample_rate = rate_of(state), .method = method}, in, out.data(), {});
  });
}

void meter(State& state, quell::SnrMethod method) {
  const std::vector<float> input = noisy_speech(state);
  time_blocks(state, input, static_cast<int>(input.size()), [&](auto in, auto /*out*/) {
    const auto meter = runtime::make_meter(rate_of(state), method);
    meter->push(in, 1);
    benchmark::DoNotOptimize(meter->estimate());
  });
}

// In these two, another denoiser keeps alive the tables that all share.

void construction(State& state) {
  const auto first = denoiser_for(state);
  for ([[maybe_unused]] auto repeat : state) benchmark::DoNotOptimize(denoiser_for(state));
  state.counters["audio_s"] = 1;
}

void memory(State& state, Method method) {
  const auto bytes_in_use = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const auto first = denoiser_for(state, {.sample_rate = 0, .method = method});
  for ([[maybe_unused]] auto repeat : state) {
    std::array<std::unique_ptr<runtime::Denoiser>, 100> denoisers;  // so many that malloc's own caches do not count
    const double before = bytes_in_use();
    for (auto& denoiser : denoisers) denoiser = denoiser_for(state, {.sample_rate = 0, .method = method});
    state.counters["value"] = (bytes_in_use() - before) / denoisers.size() / 1000;
  }
}

const bool registered = [] {
  for (const auto& [name, named] : quell::method_names) {
    const Method method = named;
    add("recording " + std::string(name), [=](State& s) { recording(s, method); });
    if (method == Method::wmm_batch) continue;
    add("live " + std::string(name), [=](State& s) { live(s, {.sample_rate = 0, .method = method}); });
    add("memory " + std::string(name), [=](State& s) { memory(s, method); });
  }
  for (const auto& [name, method] : quell::snr_method_names) {
    add("meter " + std::string(name), [method = method](State& s) { meter(s, method); });
  }
  add("blocks of 16", [](State& s) { live(s, {.sample_rate = 0}, 16); });
  add("low latency", [](State& s) { live(s, {.sample_rate = 0, .low_latency = true}); });
  add("interleaved stereo", [](State& s) { live(s, {.sample_rate = 0, .channels = 2}); });
  add("linked stereo", [](State& s) { live(s, {.sample_rate = 0, .channels = 2, .link_channels = true}); });
  add("planar stereo", planar_stereo);
  add("int16", in_int16);
  add("c", through_c);
  add("500 streams", many_streams);
  add("construction", construction);
  return true;
}();

}  // namespace
