#pragma once

#include "quell/methods/chains.hpp"
#include "quell/methods/recording_fit.hpp"
#include "quell/stft/stream.hpp"

namespace quell::inline QUELL_ISA {

/// Removes noise from live speech with a named Method. It is a Stream, which describes the calls that carry audio.
template <std::floating_point T>
class Denoiser : private Stream<detail::MethodChain<T>> {
  using Base = Stream<detail::MethodChain<T>>;

 public:
  using Scalar = T;

  explicit Denoiser(const DenoiserOptions& options)
      : Denoiser(options, frame_layout(options), [](int /*channel*/) { return detail::FittedModel<T>{}; }) {}

  /// For the recording that `fit` has seen.
  Denoiser(const DenoiserOptions& options, const RecordingFit<T>& fit)
      : Denoiser(options, frame_layout(options), [&](int channel) { return fit.model(options, channel); }) {}

  using Base::channels;
  using Base::flush;
  using Base::frame;
  using Base::is_silent;
  using Base::latency_samples;
  using Base::layout;
  using Base::links_channels;
  using Base::prime;
  using Base::process;
  using Base::process_planar;
  using Base::reset;
  using Base::warm_up;

  /// Safe from any thread while audio runs. The limit glides to its new value. A negative value or NaN is ignored.
  void set_max_attenuation_db(double db) noexcept {
    if (!detail::within(db, 0, unlimited)) return;
    for (int c = 0; c < channels(); ++c) {
      this->chain(c).template get<AttenuationLimit<T>>().set_max_attenuation_db(db);
      detail::drop_residual_floor(this->chain(c));
    }
  }

  /// For meters. Safe from any thread while audio runs. A channel that the denoiser does not have reads as silence.
  Levels levels(int channel = 0) const noexcept {
    if (channel < 0 || channel >= channels()) return LevelMeter<T>::silence;
    return this->chain(channel).template get<LevelMeter<T>>().levels();
  }

 private:
  template <class ModelOf>
  Denoiser(const DenoiserOptions& options, const FrameLayout& layout, ModelOf model_of)
      : Base(layout, detail::stream_options(options),
             [&](int channel) { return detail::method_chain<T>(layout, options, model_of(channel)); }) {}
};

}  // namespace quell::inline QUELL_ISA
