#pragma once

#include <string>
#include <vector>

#include "commands/commands.hpp"
#include "files/commit_group.hpp"
#include "progress.hpp"

namespace quell::cli {

/// One input, and what is made from it. The last two may be empty.
struct DenoisePaths {
  Path input;
  Path output;
  Path residual;
  Path plot;
};

struct DenoisedFile {
  /// Whole, but not yet committed. The audio is last, since a resumed batch takes it as the sign that all are there.
  CommitGroup::Outputs outputs{};
  double seconds = 0;
  /// The ways in which the output falls short of the input.
  std::vector<std::string> notes{};
};

DenoisedFile denoise_file(const DenoisePaths& paths, const DenoiseSettings& settings, Progress::File& progress);

/// All on which the output depends, as text.
std::string recipe_of(const DenoisePaths& paths, const DenoiseSettings& settings);

}  // namespace quell::cli
