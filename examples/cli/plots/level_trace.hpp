#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "plots/svg.hpp"

namespace quell::cli {

/// The first channel's level over time, less DC, in fixed memory: whenever it is full, pairs of steps merge.
class LevelTrace {
 public:
  LevelTrace(int sample_rate, int channels)
      : sample_rate_(sample_rate),
        channels_(static_cast<std::size_t>(channels)),
        step_size_(std::round(0.02 * sample_rate)) {}

  /// Interleaved samples.
  void push(std::span<const float> samples) {
    for (std::size_t i = 0; i < samples.size(); i += channels_) {
      if (steps_.back().count == step_size_) start_step();
      const double sample = std::isfinite(samples[i]) ? samples[i] : 0;
      steps_.back() += {1, sample, sample * sample};
    }
  }

  /// Seconds and dBFS. Digital silence has no point.
  std::vector<Point> points() const {
    std::vector<Point> points;
    Step whole{0, 0, 0};
    for (const Step& step : steps_) whole += step;
    const double dc = whole.sum / whole.count;
    double start = 0;
    for (const Step& step : steps_) {
      const double power = (step.squares - 2 * dc * step.sum) / step.count + dc * dc;
      if (step.squares > 0 && power > 1e-15)
        points.push_back({(start + step.count / 2) / sample_rate_, 10 * std::log10(power)});
      start += step.count;
    }
    return points;
  }

 private:
  static constexpr std::size_t most_steps = 1024;

  struct Step {
    double count;
    double sum;
    double squares;

    void operator+=(const Step& other) { *this = {count + other.count, sum + other.sum, squares + other.squares}; }
  };

  void start_step() {
    if (steps_.size() == most_steps) {
      for (std::size_t i = 0; i < most_steps / 2; ++i) {
        steps_[i] = steps_[2 * i];
        steps_[i] += steps_[2 * i + 1];
      }
      steps_.resize(most_steps / 2);
      step_size_ *= 2;
    }
    steps_.emplace_back();
  }

  double sample_rate_;
  std::size_t channels_;
  double step_size_;
  std::vector<Step> steps_{Step{0, 0, 0}};
};

}  // namespace quell::cli
