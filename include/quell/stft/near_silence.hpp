#pragma once

#include <algorithm>
#include <cmath>

#include "quell/stft/silence.hpp"
#include "quell/stft/steady_floor.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Finds the frames that fall under a signal's own steady floor: dither in a gap, a codec's silence, a mute, a gate, a
/// duck. A noise tracker follows such a dip down at once, and then takes the returning noise for speech.
///
/// The noise may also have stopped for good. While nothing happens in the dip the two are alike, and neither holds
/// anything to keep. So the floor stands until something is heard in the dip, or the level stays only a little lower.
/// All levels are relative, so nothing depends on the signal's scale.
template <class T>
class NearSilence {
 public:
  explicit NearSilence(const FrameLayout& layout) noexcept
      : bands_(layout), floor_(layout, bands_.count()), hop_ms_(layout.hop_ms()) {}

  /// A fragment is a frame at the edge of a dip, with sound in it.
  Content judge(const Bins<T>& periodogram) noexcept {
    const BandLevels<T> levels = bands_.measure(periodogram);
    if (floor_.floor() && lies_under(levels.level_db, dip_db)) {
      const Content content = judge_dip(levels.level_db);
      if (doubt_ms_ < most_doubt_ms) return content;
      reset();
    }
    in_dip_ = false;
    doubt_ms_ = std::max(doubt_ms_ - 2 * hop_ms_, 0.0);
    floor_.update(levels);
    return Content::sound;
  }

  /// Whether the 0.2 s up to the latest frame were steady noise and nothing else.
  bool is_steady_noise() const noexcept { return !in_dip_ && floor_.is_steady_noise(); }

  void reset() noexcept {
    floor_.reset();
    in_dip_ = false;
    doubt_ms_ = 0;
  }

 private:
  static constexpr T dip_db = 3.5;
  static constexpr T deep_dip_db = 10;
  /// How far a band must rise, or stand out from the rest, to be more than the scatter of noise.
  static constexpr T sound_db = 6;
  /// A level that is only a little lower is believed after this long, and a sound in the dip much sooner.
  static constexpr double most_doubt_ms = 300;

  Content judge_dip(const PerBand<T>& level_db) noexcept {
    if (!in_dip_) dip_level_db_ = level_db;
    in_dip_ = true;
    const bool over_floor = rises_over(floor_.floor()->level_db, level_db);
    const bool eventful = rises_over(dip_level_db_, level_db) && !has_floors_shape(level_db);
    for (Index band = 0; band <= bands_.count(); ++band) {
      const T rise_db = level_db[band] - dip_level_db_[band];
      dip_level_db_[band] += rise_db * static_cast<T>(std::min(hop_ms_ / (rise_db > 0 ? 300 : 60), 1.0));
    }
    const double weight = over_floor ? 8 : eventful ? 4 : lies_under(level_db, deep_dip_db) ? -1 : 1;
    doubt_ms_ = std::max(doubt_ms_ + weight * hop_ms_, 0.0);
    return over_floor ? Content::fragment : Content::near_silence;
  }

  /// In more than half of the bands whose floor is known.
  bool lies_under(const PerBand<T>& level_db, T depth_db) const noexcept {
    const Floor<T>& floor = *floor_.floor();
    T votes = 0;
    for (Index band = 0; band < bands_.count(); ++band)
      votes += level_db[band] < floor.level_db[band] - depth_db ? floor.is_known[band] : -floor.is_known[band];
    return votes > 0;
  }

  /// In any band.
  bool rises_over(const PerBand<T>& reference_db, const PerBand<T>& level_db) const noexcept {
    for (Index band = 0; band <= bands_.count(); ++band) {
      if (level_db[band] > reference_db[band] + sound_db) return true;
    }
    return false;
  }

  /// As when the noise is fading in or out.
  bool has_floors_shape(const PerBand<T>& level_db) const noexcept {
    const Floor<T>& floor = *floor_.floor();
    T sum_db = 0;
    T known = 0;
    for (Index band = 0; band < bands_.count(); ++band) {
      sum_db += floor.is_known[band] * (level_db[band] - floor.level_db[band]);
      known += floor.is_known[band];
    }
    PerBand<T> lowered_db = floor.level_db;
    lowered_db.all() += sum_db / known;
    return !rises_over(lowered_db, level_db);
  }

  CoarseBands<T> bands_;
  SteadyFloor<T> floor_;
  double hop_ms_;
  bool in_dip_ = false;
  PerBand<T> dip_level_db_;  // follows a fall quickly and a rise slowly
  double doubt_ms_ = 0;      // that the floor is still there
};

}  // namespace quell::inline QUELL_ISA::detail
