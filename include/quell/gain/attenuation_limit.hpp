#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/detail/shared_value.hpp"

namespace quell::inline QUELL_ISA {

struct AttenuationLimitOptions {
  /// 0 passes the input unchanged; `unlimited` leaves the gain alone.
  double max_attenuation_db = 24;
};

/// No bin is turned down by more than the limit. A later stage that writes the gain would undo that, and does not
/// compile.
template <std::floating_point T>
class AttenuationLimit : public Stage<T, Field::gain, Field::gain | Field::speech_power> {
 public:
  explicit AttenuationLimit(const FrameLayout& layout, const AttenuationLimitOptions& options = {})
      : AttenuationLimit::Stage(layout), smoothing_(static_cast<T>(layout.keep(glide_ms))) {
    detail::require_attenuation(options.max_attenuation_db);
    set_max_attenuation_db(options.max_attenuation_db);
  }

  /// Safe from any thread while audio runs. The limit glides to its new value. A negative value or NaN is ignored.
  void set_max_attenuation_db(double db) noexcept {
    if (!detail::within(db, 0, unlimited)) return;
    target_.set(static_cast<float>(db_to_amplitude(-std::min(db, 200.0))));
  }

  void process(Frame<T>& frame) noexcept {
    detail::measure_speech_power(frame);
    limit(frame.gain);
  }

  void on_silence(Frame<T>& frame) noexcept { limit(frame.gain); }

  void reset() noexcept { started_ = false; }

 private:
  static constexpr double glide_ms = 40;

  void limit(Bins<T> gain) noexcept {
    const T target = target_.get();
    const T distance = floor_ - target;
    floor_ = started_ && std::abs(distance) > T(1e-5) ? target + smoothing_ * distance : target;
    started_ = true;
    for (const auto k : packs(gain)) gain[k] = max(gain[k], floor_);
  }

  T smoothing_;
  detail::SharedValue target_;
  T floor_ = 0;
  bool started_ = false;
};

}  // namespace quell::inline QUELL_ISA
