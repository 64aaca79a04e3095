#pragma once

#include <optional>
#include <span>
#include <vector>

#include "quell/methods/chains.hpp"
#include "quell/stft/analyzer.hpp"

namespace quell::inline QUELL_ISA {

/// The first pass over a recording, for the methods that `fits_a_model`. Push all of it, then give this to a
/// RecordingDenoiser or a Denoiser with the same options. Its memory does not grow with the recording.
template <std::floating_point T>
class RecordingFit {
 public:
  explicit RecordingFit(const DenoiserOptions& options) : options_(options) {
    detail::require(fits_a_model(options.method), "this method fits no model to a recording");
    detail::require_channels(options.channels);
    const FrameLayout layout = frame_layout(options);
    Channel channel{Analyzer<T>(layout, {.skip_near_silence = true})};
    if (options.method == Method::wmm_batch) {
      channel.wmm.emplace(MinimumStatistics<T>(layout), WmmFit<T>(layout));
    } else if (options.method == Method::steady) {
      channel.steady.emplace(layout);
    } else {
      channel.subband.emplace(layout, detail::subband_options(options.method));
    }
    channels_.assign(static_cast<std::size_t>(options.channels), channel);
  }

  /// Interleaved blocks, with any number of samples for each channel.
  void push(std::span<const T> samples) noexcept {
    for (std::size_t c = 0; c < channels_.size() && c < samples.size(); ++c) {
      Channel& channel = channels_[c];
      const auto learn = [&](Frame<T>& frame) {
        if (channel.wmm) channel.wmm->process(frame);
        if (channel.subband) channel.subband->process(frame);
        if (channel.steady) channel.steady->process(frame);
      };
      channel.analyzer.push(samples.subspan(c), learn, options_.channels);
    }
  }

  detail::FittedModel<T> model(const DenoiserOptions& options, int channel) const {
    detail::require(options.method == options_.method && options.channels == options_.channels &&
                        frame_layout(options) == frame_layout(options_),
                    "the RecordingFit was made with other options");
    detail::require(channel >= 0 && channel < options.channels, "there is no such channel");
    const Channel& fit = channels_[static_cast<std::size_t>(channel)];
    if (fit.wmm) return {.wmm = fit.wmm->template get<WmmFit<T>>().model()};
    if (fit.steady) return {.noise_psd = fit.steady->noise_psd()};
    return {.subband = fit.subband->model()};
  }

 private:
  struct Channel {
    Analyzer<T> analyzer;
    std::optional<Chain<MinimumStatistics<T>, WmmFit<T>>> wmm{};
    std::optional<SubbandFit<T>> subband{};
    std::optional<SteadyNoiseFit<T>> steady{};
  };

  DenoiserOptions options_;
  std::vector<Channel> channels_;
};

}  // namespace quell::inline QUELL_ISA
