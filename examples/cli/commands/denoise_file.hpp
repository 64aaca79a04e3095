#pragma once

#include "commands/commands.hpp"
#include "progress.hpp"

namespace quell::cli {

/// Denoises the one file that the arguments name, and returns its length in seconds.
double denoise_file(const DenoiseArguments& arguments, Progress::File& progress);

}  // namespace quell::cli
