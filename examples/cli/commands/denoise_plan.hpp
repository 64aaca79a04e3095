#pragma once

#include <string>
#include <vector>

#include "commands/denoise_file.hpp"

namespace quell::cli {

struct DenoiseJob {
  DenoisePaths paths;
  /// Why it must not run, if it must not.
  std::string refusal{};
};

/// The work when OUT is a folder. No two jobs write one file, and none writes another's input.
struct DenoisePlan {
  std::vector<DenoiseJob> jobs;
  /// Files of other kinds, and further names of a file that is planned already.
  std::size_t others = 0;
  /// A line for each recording that is left as it is.
  std::vector<std::string> remarks;
};

DenoisePlan plan_denoising(const DenoiseArguments& arguments);

/// Where a file goes in an output folder: under its name, with the extension that `--to` gives.
Path output_in(const Path& folder, const Path& name, const DenoiseArguments& arguments);

}  // namespace quell::cli
