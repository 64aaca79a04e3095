#include "plots/spectrogram.hpp"

#include <array>
#include <cstdint>
#include <quell/stft/analyzer.hpp>
#include <vector>

#include "plots/svg.hpp"

namespace quell::cli {
namespace {

/// From black through purple and orange to pale yellow, brighter all the way. Few steps keep the PNG small.
void append_colour(std::vector<unsigned char>& rgb, float share) {
  constexpr std::array<std::array<float, 3>, 5> stops{
      {{0, 0, 8}, {80, 20, 120}, {185, 55, 115}, {250, 140, 80}, {252, 250, 190}}};
  const float position = std::round(std::clamp(share, 0.0F, 1.0F) * 32) / 8;
  const auto stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  for (std::size_t c = 0; c < 3; ++c) {
    rgb.push_back(
        static_cast<unsigned char>(std::lerp(stops[stop][c], stops[stop + 1][c], position - static_cast<float>(stop))));
  }
}

}  // namespace

/// Whenever the picture is full, pairs of columns merge.
class BeforeAndAfter::Spectrogram {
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

BeforeAndAfter::Spectrogram::Spectrogram(int sample_rate, int channels)
    : analyzer_(FrameLayout({.sample_rate = sample_rate, .window = Window::hann})),
      channels_(channels),
      bins_per_row_((analyzer_.layout().bins() + 254) / 256),
      rows_((analyzer_.layout().bins() - 1) / bins_per_row_),
      power_(Eigen::ArrayXXf::Zero(rows_, max_columns)) {}

void BeforeAndAfter::Spectrogram::push(std::span<const float> samples) {
  const auto add = [this](const Frame<float>& frame) {
    make_room_for(frame.index);
    float* const column = &power_(0, frame.index / frames_per_column_);
    for (Index bin = 0; bin < rows_ * bins_per_row_; ++bin) column[bin / bins_per_row_] += frame.periodogram[bin];
  };
  analyzer_.push(samples, add, channels_);
  samples_ += std::ssize(samples) / channels_;
  make_room_for(analyzer_.frame().index);  // silence makes no frames, but takes time
}

void BeforeAndAfter::Spectrogram::make_room_for(std::int64_t frame_index) {
  for (; frame_index >= max_columns * frames_per_column_; frames_per_column_ *= 2) {
    for (Index i = 0; i < max_columns / 2; ++i) power_.col(i) = power_.col(2 * i) + power_.col(2 * i + 1);
    power_.rightCols(max_columns / 2) = 0;
  }
}

Eigen::ArrayXXf BeforeAndAfter::Spectrogram::levels_db() const {
  const Index columns = std::max<Index>(samples_ / analyzer_.layout().hop_size() / frames_per_column_, 1);
  return 10 * (power_.leftCols(columns) / static_cast<float>(frames_per_column_ * bins_per_row_) + 1e-20F).log10();
}

BeforeAndAfter::BeforeAndAfter(std::string title, int sample_rate, int channels)
    : title_(std::move(title) + (channels > 1 ? ", channel 0" : "")),
      before_(std::make_unique<Spectrogram>(sample_rate, channels)),
      after_(std::make_unique<Spectrogram>(sample_rate, channels)) {}

BeforeAndAfter::~BeforeAndAfter() = default;

void BeforeAndAfter::push(std::span<const float> before, std::span<const float> after) {
  before_->push(before);
  after_->push(after);
}

std::string BeforeAndAfter::svg() const {
  constexpr float range_db = 80;
  const float top_db = 10 * std::ceil(before_->levels_db().maxCoeff() / 10);
  std::vector<unsigned char> key;
  for (int step = 64; step >= 0; --step) append_colour(key, static_cast<float>(step) / 64);

  Figure figure(title_, 2);
  for (const Spectrogram* const spectrogram : {before_.get(), after_.get()}) {
    const Eigen::ArrayXXf levels = spectrogram->levels_db();
    std::vector<unsigned char> rgb;
    for (Index row = levels.rows() - 1; row >= 0; --row) {
      for (Index column = 0; column < levels.cols(); ++column)
        append_colour(rgb, 1 + (levels(row, column) - top_db) / range_db);
    }
    figure.start_panel(spectrogram == before_.get() ? "Before" : "After", {"Time (s)", 0, spectrogram->seconds()},
                       {"Frequency (kHz)", 0, spectrogram->top_hz() / 1000});
    figure.image(rgb, static_cast<int>(levels.cols()));
    figure.colour_bar(key, {"Level (dB)", top_db - range_db, top_db});
  }
  return figure.svg();
}

}  // namespace quell::cli
