// The system's speexdsp, in the 20 ms frames that the scoreboard gives it.

#include <speex/speex_preprocess.h>

#include <algorithm>

#include "audio.hpp"

namespace {

void speexdsp(benchmark::State& state) {
  const int frame_size = rate_of(state) / 50;
  SpeexPreprocessState* const speex = speex_preprocess_state_init(frame_size, rate_of(state));
  time_blocks(state, to_int16(noisy_speech(state)), frame_size, [speex](auto in, auto out) {
    std::copy(in.begin(), in.end(), out.begin());
    speex_preprocess_run(speex, out.data());
  });
  speex_preprocess_state_destroy(speex);
}

const bool registered = [] {
  add("speexdsp", speexdsp);
  return true;
}();

}  // namespace
