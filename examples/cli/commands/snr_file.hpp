#pragma once

#include <string>
#include <vector>

#include "commands/commands.hpp"
#include "plots/snr_plots.hpp"
#include "progress.hpp"

namespace quell::cli {

struct Measurement {
  std::string file;
  /// Each channel's, for each window in turn. With no window, the whole file is one.
  std::vector<WindowEstimate> estimates{};
  /// Why there are none, if there are none.
  std::string error{};
  std::string svg{};
};

Measurement measure_file(const Path& path, const SnrArguments& arguments, bool plotted, Progress::File& progress);

}  // namespace quell::cli
