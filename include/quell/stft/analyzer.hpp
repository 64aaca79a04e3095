#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "quell/core/frame.hpp"
#include "quell/core/layout.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/stft/history.hpp"
#include "quell/stft/near_silence.hpp"
#include "quell/stft/periodogram.hpp"
#include "quell/stft/silence.hpp"
#include "quell/stft/windows.hpp"

namespace quell::inline QUELL_ISA {

struct AnalyzerOptions {
  /// Treats what falls far under the signal's own steady floor, such as dither in a gap, much as digital silence.
  bool skip_near_silence = false;
  /// An offset makes a step at the edge of digital silence, which is heard as a click once the offset is gone. This
  /// mirrors the sound into the silence instead.
  bool mirror_offsets = false;
};

/// Turns one channel's samples into frames.
///
/// A sample that is not finite, or is beyond 2^32, counts as zero. Where digital silence fills part of the window, the
/// periodogram is scaled to the part with sound.
template <std::floating_point T>
class Analyzer {
 public:
  explicit Analyzer(const FrameLayout& layout, const AnalyzerOptions& options = {})
      : layout_(layout),
        options_(options),
        fft_(detail::shared_table<detail::RealFft<T>>(layout.fft_size())),
        windows_(detail::shared_table<WindowPair<T>>(layout)),
        history_(layout),
        near_silence_(layout),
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
    drop_spectrum();
  }

  /// How many more samples complete the hop.
  Index samples_wanted() const noexcept { return history_.samples_wanted(); }

  /// Takes up to `samples_wanted()` samples, `stride` apart.
  template <class Sample>
  void write(const Sample* samples, Index stride, Index count) noexcept {
    history_.write(samples, stride, count);
  }

  /// How many values `analyze` needs for the spectrum.
  static Index spectrum_room(const FrameLayout& layout) noexcept { return 2 * padded_size(layout.spectrum_bins()); }

  /// Makes the next frame, once the hop is complete. The caller lends the room for its spectrum, until `drop_spectrum`.
  Content analyze(T* spectrum) noexcept {
    place_spectrum(spectrum, layout_.spectrum_bins());
    const Content content = measure(history_.screened());
    history_.advance();
    ++frame().index;
    frame().time_s = static_cast<double>(frame().index + 1) * layout_.hop_ms() / 1000;
    return content;
  }

  void drop_spectrum() noexcept { place_spectrum(nullptr, 0); }

  Frame<T>& frame() noexcept { return storage_.frame(); }
  const Frame<T>& frame() const noexcept { return storage_.frame(); }
  /// The samples of the latest frame that may be heard. Any others were made up, and must not be synthesised.
  Extent audible() const noexcept { return audible_; }
  const FrameLayout& layout() const noexcept { return layout_; }

  /// Starts a new signal at time zero. The frame keeps what the stages left in it.
  void rewind() noexcept {
    history_.reset();
    frame().index = -1;
  }

  void reset() noexcept {
    rewind();
    storage_.reset();
    near_silence_.reset();
    started_ = false;
  }

 private:
  Content measure(const Bins<T>& samples) noexcept {
    const auto [sounding, share] = detail::sounding_part(samples, windows_->analysis);
    if (share == 0) return Content::silence;
    const bool mirrored = options_.mirror_offsets && share < T(0.9999) && detail::has_offset(samples, sounding);
    audible_ = mirrored ? sounding : Extent{0, samples.size()};
    transform(samples);
    detail::measure_periodogram(layout_, frame(), mirrored ? 1 : 1 / share);
    // The trackers start from their first frame, which must therefore be whole.
    if (!started_ && share < T(0.98)) return mirrored ? Content::near_silence : Content::fragment;
    // What is mirrored has gaps in its spectrum that the signal has not.
    if (share < T(mirrored ? 0.98 : 0.1)) return Content::fragment;

    const Content content = near_silence_.judge(frame().periodogram);
    frame().is_steady_noise = near_silence_.is_steady_noise();
    if (content != Content::sound && options_.skip_near_silence) return content;
    copy(frame().speech_power, frame().enhanced_power);
    started_ = true;
    return Content::sound;
  }

  QUELL_OWN_STACK void transform(const Bins<T> samples) noexcept {
    auto work = windowed_.borrow();
    Bins<T> windowed = work;
    const Bins<T> window = windows_->analysis;
    for (const auto k : packs(window)) windowed[k] = samples[k] * window[k];
    detail::mirror_beyond(audible_, samples, window, windowed);
    std::fill(windowed.data() + window.size(), windowed.data() + windowed.size(), T(0));
    const detail::SplitComplex<T> spectrum{frame().spectrum.real.data(), frame().spectrum.imag.data()};
    for (T* const part : {spectrum.real, spectrum.imag})
      std::fill_n(part + layout_.fft_size() / 2, max_lanes, T(0));  // the pad lanes
    fft_->forward(windowed.data(), spectrum);
  }

  void place_spectrum(T* room, Index bins) noexcept {
    // Assigning a Map would copy its values, not rebind it.
    std::construct_at(&frame().spectrum.real, assume_padded, room, bins);
    std::construct_at(&frame().spectrum.imag, assume_padded, room + padded_size(bins), bins);
  }

  FrameLayout layout_;
  AnalyzerOptions options_;
  std::shared_ptr<const detail::RealFft<T>> fft_;
  std::shared_ptr<const WindowPair<T>> windows_;
  detail::History<T> history_;
  detail::NearSilence<T> near_silence_;
  Extent audible_;
  detail::FrameWorkSpace<T> windowed_;
  detail::FrameWorkSpace<T> spectrum_;  // for `push`
  FrameStorage<T> storage_;
  bool started_ = false;
};

}  // namespace quell::inline QUELL_ISA
