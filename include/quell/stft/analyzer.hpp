#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "quell/core/frame.hpp"
#include "quell/core/layout.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/samples.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/simd/bin_math.hpp"
#include "quell/stft/pooling.hpp"
#include "quell/stft/windows.hpp"

namespace quell::inline QUELL_ISA {

/// What a frame holds.
enum class Content {
  /// Digital silence. The frame's arrays are stale.
  silence,
  /// Too little sound to measure, at the edge of digital silence. Only the spectrum is valid.
  fragment,
  sound,
};

/// Turns one channel's samples into frames: window, FFT and periodogram.
///
/// It is also the gate that keeps bad input from all statistics. A sample that is not finite, or is beyond 2^32,
/// counts as zero. Where digital silence fills part of the window, the periodogram is scaled to the part with sound.
template <std::floating_point T>
class Analyzer {
 public:
  explicit Analyzer(const FrameLayout& layout)
      : layout_(layout),
        fft_(detail::shared_table<detail::RealFft<T>>(layout.fft_size())),
        windows_(detail::shared_table<WindowPair<T>>(layout)),
        history_(layout.window_size() + max_lanes),
        windowed_(layout.fft_size()),
        spectrum_(spectrum_room(layout)),
        storage_(layout) {}

  /// Calls `on_frame(Frame<T>&)` for each frame of sound that these samples complete. For one channel of interleaved
  /// audio, start at that channel and pass the number of channels as `stride`.
  template <class OnFrame>
  void push(std::span<const T> samples, OnFrame&& on_frame, Index stride = 1) {
    const Index count = (std::ssize(samples) + stride - 1) / stride;
    auto spectrum = spectrum_.borrow();
    for (Index at = 0; at < count;) {
      const Index step = std::min(samples_wanted(), count - at);
      write(samples.data() + at * stride, stride, step);
      at += step;
      if (samples_wanted() == 0 && analyze(spectrum.data()) == Content::sound) on_frame(frame());
    }
    place_spectrum(nullptr, 0);
  }

  /// How many more samples complete the hop.
  Index samples_wanted() const noexcept { return layout_.hop_size() - written_; }

  /// Takes up to `samples_wanted()` samples, `stride` apart.
  template <class Sample>
  void write(const Sample* samples, Index stride, Index count) noexcept {
    detail::copy_samples(samples, stride, newest_hop() + written_, 1, count);
    written_ += count;
  }

  /// How many values `analyze` needs for the spectrum.
  static Index spectrum_room(const FrameLayout& layout) noexcept { return 2 * padded_size(layout.spectrum_bins()); }

  /// Makes the next frame, once the hop is complete. The caller lends the room for its spectrum.
  Content analyze(T* spectrum) noexcept {
    place_spectrum(spectrum, layout_.spectrum_bins());
    detail::screen_samples(newest_hop(), layout_.hop_size());
    const T filled = filled_share();
    // The trackers start from their first frame, which must therefore be whole.
    const Content content = filled == 0                         ? Content::silence
                            : filled < T(started_ ? 0.1 : 0.98) ? Content::fragment
                                                                : Content::sound;
    if (content != Content::silence) transform();
    if (content == Content::sound) {
      measure_periodogram(1 / filled);
      started_ = true;
    }
    ++frame().index;
    frame().time_s = static_cast<double>(frame().index + 1) * layout_.hop_ms() / 1000;
    std::copy_n(history_.data() + layout_.hop_size(), layout_.window_size() - layout_.hop_size(), history_.data());
    written_ = 0;
    return content;
  }

  Frame<T>& frame() noexcept { return storage_.frame(); }
  const FrameLayout& layout() const noexcept { return layout_; }

  /// Starts a new signal at time zero. The frame keeps what the stages left in it.
  void rewind() noexcept {
    history_.fill(0);
    written_ = 0;
    frame().index = -1;
  }

  void reset() noexcept {
    rewind();
    storage_.reset();
    started_ = false;
  }

 private:
  T* newest_hop() noexcept { return history_.data() + layout_.window_size() - layout_.hop_size(); }

  void place_spectrum(T* room, Index bins) noexcept {
    // Assigning a Map would copy its values, not rebind it.
    std::construct_at(&frame().spectrum.real, assume_padded, room, bins);
    std::construct_at(&frame().spectrum.imag, assume_padded, room + padded_size(bins), bins);
  }

  /// The share of the window's energy between its first and last sample that is not zero.
  T filled_share() const noexcept {
    const Index size = layout_.window_size();
    Index begin = 0;
    Index end = size;
    if (history_[0] != 0 && history_[size - 1] != 0) return 1;
    if (mean<T>(size, [&](auto k) { return abs(history_[k]); }) == 0) return 0;
    T empty = 0;
    for (; history_[begin] == 0; ++begin) empty += windows_->analysis[begin] * windows_->analysis[begin];
    for (; history_[end - 1] == 0; --end) empty += windows_->analysis[end - 1] * windows_->analysis[end - 1];
    return std::max(1 - empty, T(1e-3));
  }

  QUELL_OWN_STACK void transform() noexcept {
    auto work = windowed_.borrow();
    Bins<T> windowed = work;
    const Bins<T> window = windows_->analysis;
    const Bins<T> history = history_;
    for (const auto k : packs(window)) windowed[k] = history[k] * window[k];
    std::fill(windowed.data() + window.size(), windowed.data() + windowed.size(), T(0));
    const detail::SplitComplex<T> spectrum{frame().spectrum.real.data(), frame().spectrum.imag.data()};
    for (T* const part : {spectrum.real, spectrum.imag})
      std::fill_n(part + layout_.fft_size() / 2, max_lanes, T(0));  // the pad lanes
    fft_->forward(windowed.data(), spectrum);
  }

  QUELL_FLATTEN void measure_periodogram(T scale) noexcept {
    constexpr Index pool_size = FrameLayout::pool_size;
    Bins<T> periodogram = frame().periodogram;
    const auto power = [spectrum = frame().spectrum](PackIndex<T> k) {
      const auto squared = [](Pack<T> part) { return square(max(abs(part), 1e-15)); };  // never subnormal
      return squared(spectrum.real[k]) + squared(spectrum.imag[k]);
    };
    const Index fine = layout_.fine_bins();
    const T mean_power = mean<T>(layout_.bins(), [&](PackIndex<T> k) {
      const PackIndex<T> first_in_pool{fine + (k.first - fine) * pool_size};
      return periodogram[k] =
                 k.first < fine ? power(k) : detail::sum_of_runs<pool_size>(first_in_pool, power) * (1.0 / pool_size);
    });
    // A floor 100 dB under the frame spares every stage from zeros, and from rounding noise that varies with level.
    const T floor = std::max(mean_power, T(1e-19)) * T(1e-10);
    for (const auto k : packs(periodogram)) periodogram[k] = scale * max(periodogram[k], floor);
    std::fill(periodogram.data() + layout_.bins(), periodogram.data() + padded_size(layout_.bins()),
              periodogram[layout_.bins() - 1]);
  }

  FrameLayout layout_;
  std::shared_ptr<const detail::RealFft<T>> fft_;
  std::shared_ptr<const WindowPair<T>> windows_;
  PaddedArray<T> history_;
  detail::FrameWorkSpace<T> windowed_;
  detail::FrameWorkSpace<T> spectrum_;  // for `push`
  FrameStorage<T> storage_;
  Index written_ = 0;
  bool started_ = false;
};

}  // namespace quell::inline QUELL_ISA
