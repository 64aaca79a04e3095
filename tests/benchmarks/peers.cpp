// The system's speexdsp and WebRTC suppressor, at their default settings, in 10 ms blocks.

#include <speex/speex_preprocess.h>
#include <webrtc/modules/audio_processing/include/audio_processing.h>

#include <algorithm>
#include <memory>

#include "audio.hpp"

namespace {

void speexdsp(benchmark::State& state) {
  const auto rate = static_cast<int>(state.range());
  const std::vector<std::int16_t> input = to_int16(noisy_speech(rate));
  SpeexPreprocessState* const speex = speex_preprocess_state_init(rate / 100, rate);
  time_blocks(state, input, rate / 100, seconds_of(input, rate), [speex](auto in, auto out) {
    std::copy(in.begin(), in.end(), out.begin());
    speex_preprocess_run(speex, out.data());
  });
  speex_preprocess_state_destroy(speex);
}
BENCHMARK(speexdsp)->Arg(16000)->Arg(48000);

void webrtc_suppressor(benchmark::State& state) {
  const auto rate = static_cast<int>(state.range());
  const std::vector<float> input = noisy_speech(rate);
  const std::unique_ptr<webrtc::AudioProcessing> processor(webrtc::AudioProcessing::Create());
  processor->noise_suppression()->Enable(true);
  const webrtc::StreamConfig mono(rate, 1);
  time_blocks(state, input, rate / 100, seconds_of(input, rate), [&](auto in, auto out) {
    const float* const from = in.data();
    float* const to = out.data();
    if (processor->ProcessStream(&from, mono, mono, &to) != 0) state.SkipWithError("WebRTC refused a block");
  });
}
BENCHMARK(webrtc_suppressor)->Arg(16000)->Arg(48000);

}  // namespace
