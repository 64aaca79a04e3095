#pragma once

#include <concepts>

#include "quell/core/frame.hpp"
#include "quell/core/layout.hpp"

namespace quell::inline QUELL_ISA {

/// A stage: anything that works on one frame after another. `process` and `reset` run in the audio path, so they must
/// not allocate, lock or throw.
///
/// A stage may also declare `static constexpr Field reads` and `writes`, which Stream checks at compile time;
/// `bool fits(const FrameLayout&)`, which it checks at construction; and `on_silence(Frame&)`, which it calls in place
/// of `process` for a frame of silence or near-silence. Only the periodogram and the gain of that frame are its own.
template <class P>
concept FrameProcessor = std::copy_constructible<P> && requires(P stage, Frame<typename P::Scalar>& frame) {
  stage.process(frame);
  stage.reset();
};

template <class P>
inline constexpr Field fields_read = [] {
  if constexpr (requires { P::reads; }) {
    return P::reads;
  } else {
    return Field::none;
  }
}();

template <class P>
inline constexpr Field fields_written = [] {
  if constexpr (requires { P::writes; }) {
    return P::writes;
  } else {
    return Field::none;
  }
}();

template <FrameProcessor P>
bool stage_fits(const P& stage, const FrameLayout& layout) noexcept {
  if constexpr (requires { stage.fits(layout); }) {
    return stage.fits(layout);
  } else {
    return true;
  }
}

template <FrameProcessor P>
void notify_of_silence(P& stage, Frame<typename P::Scalar>& frame) noexcept {
  if constexpr (requires { stage.on_silence(frame); }) stage.on_silence(frame);
}

/// An optional base that makes a stage's declarations in one line, and ties it to the layout that it was built for.
template <std::floating_point T, Field Reads, Field Writes>
class Stage {
 public:
  using Scalar = T;
  static constexpr Field reads = Reads;
  static constexpr Field writes = Writes;

  explicit Stage(const FrameLayout& layout) noexcept : layout_(layout) {}

  const FrameLayout& layout() const noexcept { return layout_; }
  bool fits(const FrameLayout& layout) const noexcept { return layout == layout_; }
  /// For a stage that has no state.
  void reset() noexcept {}

 private:
  FrameLayout layout_;
};

}  // namespace quell::inline QUELL_ISA
