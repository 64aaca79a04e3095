#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "quell/blind_snr/estimate.hpp"
#include "quell/core/layout.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Turns each frame's chance of speech into stretches of speech.
///
/// Frames that more likely hold speech than not are joined across short gaps. A stretch counts only if the network was
/// sure of it for a syllable's length, since many a noise sounds like speech for a moment.
class Segmenter {
 public:
  Segmenter(const FrameLayout& layout, bool keeps_list) noexcept : hop_s_(layout.hop_ms() / 1000), keeps_(keeps_list) {}

  /// For the frame that ends at `time_s`.
  void add(double time_s, double probability) {
    if (probability < 0.5) return;
    const double start_s = std::max(time_s - 1.5 * hop_s_, 0.0);  // the hop about the frame's centre
    if (!open_ || start_s - open_->end_s > longest_gap_s) {
      if (is_sure()) close();
      open_ = {start_s, start_s};
      sure_s_ = 0;
    }
    open_->end_s = time_s - 0.5 * hop_s_;
    if (probability > sure_probability) sure_s_ += hop_s_;
  }

  bool found_speech() const noexcept { return closed_any_ || is_sure(); }

  std::vector<SpeechSegment> list() const {
    std::vector<SpeechSegment> all = closed_;
    if (keeps_ && is_sure()) all.push_back(*open_);
    return all;
  }

  void reset() noexcept {
    closed_.clear();
    open_.reset();
    closed_any_ = false;
    sure_s_ = 0;
  }

 private:
  static constexpr double longest_gap_s = 0.2;
  static constexpr double sure_probability = 0.8;
  static constexpr double least_sure_s = 0.06;

  bool is_sure() const noexcept { return sure_s_ >= least_sure_s; }

  void close() {
    closed_any_ = true;
    if (keeps_) closed_.push_back(*open_);
  }

  double hop_s_;
  bool keeps_;
  std::vector<SpeechSegment> closed_;
  std::optional<SpeechSegment> open_;
  bool closed_any_ = false;
  double sure_s_ = 0;  // of the open stretch
};

}  // namespace quell::inline QUELL_ISA::detail
