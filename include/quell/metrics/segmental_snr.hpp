#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "quell/core/layout.hpp"

namespace quell::inline QUELL_ISA {

struct SegmentalSnrOptions {
  double segment_ms = 20;
  /// Each segment's SNR is held within these, so that pauses and perfect segments do not rule the mean.
  double floor_db = -10;
  double ceiling_db = 35;
};

/// The mean, over segments that do not overlap, of clean power over the power of (processed - clean), in dB. Segments
/// in which both signals are digital silence do not count, nor does an unfinished last one.
class SegmentalSnr {
 public:
  explicit SegmentalSnr(SampleRate sample_rate, const SegmentalSnrOptions& options = {}) : options_(options) {
    detail::require_within(options.segment_ms, 1, 10000, "segment_ms must be from 1 to 10000");
    detail::require_within(options.floor_db, -200, options.ceiling_db, "floor_db must not exceed ceiling_db");
    segment_size_ = std::lround(detail::checked_hz(sample_rate) * options.segment_ms / 1000);
  }

  void add(double clean, double processed) noexcept {
    signal_ += clean * clean;
    error_ += (processed - clean) * (processed - clean);
    if (++filled_ < segment_size_) return;
    if (signal_ + error_ > 0) {
      sum_db_ += std::clamp(detail::bounded_ratio_db(signal_, error_), options_.floor_db, options_.ceiling_db);
      segments_ += 1;
    }
    signal_ = error_ = 0;
    filled_ = 0;
  }

  /// Empty until a segment has counted.
  std::optional<double> db() const noexcept {
    return segments_ > 0 ? std::optional(sum_db_ / segments_) : std::nullopt;
  }

 private:
  SegmentalSnrOptions options_;
  Index segment_size_;
  Index filled_ = 0;
  double signal_ = 0;
  double error_ = 0;
  double sum_db_ = 0;
  double segments_ = 0;
};

}  // namespace quell::inline QUELL_ISA
