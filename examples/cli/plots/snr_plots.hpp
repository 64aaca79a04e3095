#pragma once

#include <map>
#include <quell/statistics/log_power_histogram.hpp>
#include <quell/blind_snr/estimate.hpp>
#include <string>
#include <vector>

namespace quell::cli {

struct WindowEstimate {
  int channel;
  double start_s;
  double end_s;
  SnrEstimate estimate;
};

/// One recording: the first channel's levels with the mixture fitted to them, and each channel's SNR over time.
std::string recording_plot(const std::string& title, const LogPowerHistogram& levels,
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
