#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "quell/stft/coarse_bands.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The level of the noise in each coarse band.
template <class T>
struct Floor {
  PerBand<T> level_db;
  /// 1 for a band that was seen to rest there, and 0 for one that has only been no lower.
  PerBand<T> is_known;
};

/// Finds the floor of steady noise that a signal rests on, if it has one. It shows in two ways: all bands hold still
/// for 0.2 s, as in a pause; or most bands keep coming back to their lowest level, as under speech. Either way their
/// bins must scatter as those of noise do, so a held note is no floor.
template <class T>
class SteadyFloor {
 public:
  SteadyFloor(const FrameLayout& layout, Index bands) noexcept
      : bands_(bands),
        most_scatter_(T(layout.window() == Window::hann || layout.window() == Window::hamming ? 7.5 : 5.3)),
        proof_frames_(std::max(layout.frames_in(190), 5 * layout.window_size() / layout.hop_size())),
        patience_frames_(proof_frames_ * 3 / 2) {}

  void update(const BandLevels<T>& levels) noexcept {
    extend_run(levels);
    is_steady_noise_ = run_frames_ >= proof_frames_ && 4 * noise_like_bands() >= 3 * bands_;
    for (Index band = 0; band <= bands_; ++band) {
      if (is_steady_noise_) {
        rest(band) = {run_.level_db[band], run_.unevenness_db[band], proof_frames_, 0};
      } else {
        visit(rest(band), levels.level_db[band], levels.unevenness_db[band]);
      }
    }
    adopt_rests();
  }

  /// Whether the last 0.2 s were steady noise and nothing else.
  bool is_steady_noise() const noexcept { return is_steady_noise_; }
  /// The latest that was found.
  const std::optional<Floor<T>>& floor() const noexcept { return floor_; }

  void reset() noexcept {
    run_frames_ = 0;
    is_steady_noise_ = false;
    rests_ = {};
    floor_.reset();
  }

 private:
  static constexpr T most_unevenness_db = T(3.4);
  static constexpr T lowest_visit_db = T(-5);
  static constexpr T highest_visit_db = T(3);

  /// The lowest level that a band has had of late.
  struct Rest {
    T level_db = 0;
    T unevenness_db = 0;
    Index visits = 0;
    Index frames_away = 0;
  };

  Rest& rest(Index band) noexcept { return rests_.data()[band]; }

  void extend_run(const BandLevels<T>& levels) noexcept {
    T scatter = 0;
    for (Index band = 0; band <= bands_; ++band) {
      const T change_db = levels.level_db[band] - run_.level_db[band];
      scatter += change_db * change_db;
    }
    // The mean of a short run scatters too.
    const auto frames = static_cast<T>(run_frames_);
    const bool continues = scatter * frames < most_scatter_ * static_cast<T>(bands_ + 1) * (frames + 1);
    run_frames_ = continues ? std::min(run_frames_ + 1, proof_frames_) : 1;
    const T weight = 1 / static_cast<T>(run_frames_);
    for (Index band = 0; band <= bands_; ++band) {
      run_.level_db[band] += weight * (levels.level_db[band] - run_.level_db[band]);
      run_.unevenness_db[band] += weight * (levels.unevenness_db[band] - run_.unevenness_db[band]);
    }
  }

  Index noise_like_bands() const noexcept {
    Index count = 0;
    for (Index band = 0; band < bands_; ++band) count += run_.unevenness_db[band] < most_unevenness_db;
    return count;
  }

  void visit(Rest& rest, T level_db, T unevenness_db) const noexcept {
    const T height_db = level_db - rest.level_db;
    if (rest.visits == 0 || height_db < lowest_visit_db || rest.frames_away > patience_frames_) {
      rest = {level_db, unevenness_db, 1, 0};
    } else if (height_db > highest_visit_db) {
      ++rest.frames_away;
    } else {
      rest.visits = std::min(rest.visits + 1, proof_frames_);
      rest.frames_away = 0;
      const T weight = 1 / static_cast<T>(rest.visits);
      rest.level_db += weight * height_db;
      rest.unevenness_db += weight * (unevenness_db - rest.unevenness_db);
    }
  }

  void adopt_rests() noexcept {
    Floor<T> floor;
    Index known = 0;
    for (Index band = 0; band <= bands_; ++band) {
      const bool is_known =
          band < bands_ && rest(band).visits == proof_frames_ && rest(band).unevenness_db < most_unevenness_db;
      floor.level_db[band] = rest(band).level_db;
      floor.is_known[band] = is_known;
      known += is_known;
    }
    if (2 * known > bands_) floor_ = floor;
  }

  Index bands_;
  /// The mean square of the bands' changes in dB that ends a run: three times what noise gives with this window.
  T most_scatter_;
  Index proof_frames_;
  Index patience_frames_;
  BandLevels<T> run_;  // the mean of the latest frames, since all bands last moved
  Index run_frames_ = 0;
  bool is_steady_noise_ = false;
  std::array<Rest, 9> rests_{};
  std::optional<Floor<T>> floor_;
};

}  // namespace quell::inline QUELL_ISA::detail
