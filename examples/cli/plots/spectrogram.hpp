#pragma once

#include <cstdint>
#include <quell/stft/analyzer.hpp>
#include <span>
#include <string>
#include <vector>

namespace quell::cli {

/// The first channel's spectrogram, in fixed memory: whenever the picture is full, pairs of columns merge.
class Spectrogram {
 public:
  Spectrogram(int sample_rate, int channels);

  /// Interleaved samples.
  void push(std::span<const float> samples);

  double seconds() const { return static_cast<double>(samples_) / analyzer_.layout().sample_rate(); }
  double top_hz() const { return analyzer_.layout().frequency_hz(rows_ * bins_per_row_); }
  /// The mean power in dBFS, with a row for each band from the lowest, and a column for each stretch of time.
  Eigen::ArrayXXf levels_db() const;

 private:
  static constexpr Index max_columns = 1024;

  void make_room_for(std::int64_t frame_index);

  Analyzer<float> analyzer_;
  int channels_;
  Index bins_per_row_;
  Index rows_;
  Index frames_per_column_ = 1;
  std::int64_t samples_ = 0;
  Eigen::ArrayXXf power_;
};

/// The picture for `quell denoise --plot`.
class BeforeAndAfter {
 public:
  BeforeAndAfter(std::string title, int sample_rate, int channels)
      : title_(std::move(title) + (channels > 1 ? ", channel 0" : "")),
        before_(sample_rate, channels),
        after_(sample_rate, channels) {}

  void push(std::span<const float> before, std::span<const float> after) {
    before_.push(before);
    after_.push(after);
  }

  std::string svg() const;

 private:
  std::string title_;
  Spectrogram before_;
  Spectrogram after_;
};

}  // namespace quell::cli
