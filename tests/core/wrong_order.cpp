// Each chain here must fail to compile, with a sentence that names what is missing. See tests/CMakeLists.txt.

#include <quell/core/chain.hpp>
#include <quell/gain/attenuation_limit.hpp>
#include <quell/gain/wiener.hpp>
#include <quell/metrics/level_meter.hpp>
#include <quell/noise/minimum_statistics.hpp>
#include <quell/prior_snr/wmm/wmm.hpp>
#include <quell/stft/stream.hpp>

int main() {
  const quell::FrameLayout layout({.sample_rate = 16000});
  const quell::MinimumStatistics<float> tracker(layout);
  const quell::WmmSnr<float> estimator(layout);
  const quell::WienerGain<float> rule(layout);
#if defined(LATE_TRACKER)
  const quell::Stream stream(layout, estimator | tracker | rule);
#elif defined(NO_ESTIMATOR)
  const quell::Stream stream(layout, tracker | rule);
#elif defined(NO_GAIN_RULE)
  const quell::Stream stream(layout, tracker | estimator | quell::AttenuationLimit<float>(layout));
#elif defined(RULE_AFTER_LIMIT)
  const quell::Stream stream(layout, tracker | estimator | rule | quell::AttenuationLimit<float>(layout) | rule);
#elif defined(METER_WITHOUT_LIMIT)
  const quell::Stream stream(layout, tracker | estimator | rule | quell::LevelMeter<float>(layout));
#elif defined(MIXED_SCALARS)
  const quell::Stream stream(layout, tracker | estimator | quell::WienerGain<double>(layout));
#else
  const quell::Stream stream(layout, tracker | estimator | rule);
#endif
}
