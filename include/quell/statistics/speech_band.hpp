#pragma once

#include "quell/core/frame.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The bins from 110 to 4000 Hz, or to a lower top. They are above hum and rumble, and there at every common rate, so a
/// level that is taken over them means the same for all.
template <class T>
class SpeechBand {
 public:
  explicit SpeechBand(const FrameLayout& layout, double top_hz = 4000) noexcept
      : begin_(layout.bins_up_to(110)), end_(std::max(layout.bins_up_to(top_hz), begin_ + 1)) {}

  /// Of `term(k)`.
  template <class Term>
  T mean(Term term) const noexcept {
    const T share = static_cast<T>(end_ - begin_) / static_cast<T>(end_);
    return quell::mean<T>(
               end_, [&](auto k) { return k.first < begin_ ? select(bin_numbers(k) < begin_, 0, term(k)) : term(k); }) /
           share;
  }

 private:
  Index begin_;
  Index end_;
};

}  // namespace quell::inline QUELL_ISA::detail
