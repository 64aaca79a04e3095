#pragma once

#include <map>
#include <string>
#include <vector>

#include "plots/svg.hpp"
#include "runtime/runtime.hpp"

namespace quell::cli {

struct WindowEstimate {
  int channel;
  double start_s;
  double end_s;
  SnrEstimate estimate;
  std::vector<SpeechSegment> segments;
};

// One recording: what the method makes of its first channel, and below that each channel's SNR over time.

/// The level over time, with the stretches of speech and the noise's level.
std::string speech_plot(const std::string& title, const std::vector<Point>& levels, const WindowEstimate& whole,
                        const std::vector<WindowEstimate>& timeline);
/// The histogram of levels, with the mixture that the GMM methods fit to it.
std::string mixture_plot(const std::string& title, const std::vector<runtime::LevelCell>& levels,
                         const std::vector<WindowEstimate>& timeline);

/// How the SNR is spread over many recordings.
class SnrDistribution {
 public:
  void add(const SnrEstimate& estimate);
  std::string svg() const;

 private:
  std::map<int, double> counts_by_db_;
  std::size_t measured_ = 0;
  std::size_t without_snr_ = 0;
};

}  // namespace quell::cli
