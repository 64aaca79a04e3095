#include "commands/denoise_file.hpp"
#include "files/audio_format.hpp"
#include "files/file_list.hpp"
#include "files/pending_file.hpp"
#include "jobs.hpp"

namespace quell::cli {
namespace {

struct Outcome {
  double seconds = 0;
  bool skipped = false;
  bool failed = false;
};

void require_distinct_paths(const DenoiseArguments& arguments) {
  const std::vector<Path> paths{arguments.input, arguments.noise, arguments.output, arguments.residual, arguments.plot};
  constexpr std::size_t first_output = 2;
  for (std::size_t written = first_output; written < paths.size(); ++written) {
    for (std::size_t other = 0; other < written; ++other) {
      if (paths[written].empty() || paths[other].empty()) continue;
      const bool clash =
          same_file(paths[written], paths[other]) || (other >= first_output && paths[written] == paths[other]);
      if (!clash) continue;
      if (written != first_output || other != 0) throw FileError(paths[written], "is named twice");
      if (!arguments.force) throw FileError(paths[written], "is the input; add --force to replace it");
    }
  }
}

/// The arguments for one file of a folder, in which every output is a folder too.
DenoiseArguments for_file_in_folder(DenoiseArguments arguments, const Path& file) {
  const Path relative = file.lexically_relative(arguments.input);
  arguments.input = file;
  for (Path* const output : {&arguments.output, &arguments.residual, &arguments.plot}) {
    if (output->empty()) continue;
    *output /= relative;
    std::filesystem::create_directories(output->parent_path());
  }
  if (!arguments.plot.empty()) arguments.plot += ".svg";
  return arguments;
}

Outcome denoise_in_folder(const DenoiseArguments& folder, const Path& file, Progress& progress) {
  Progress::File file_progress(progress);
  try {
    DenoiseArguments arguments = for_file_in_folder(folder, file);
    if (!arguments.force && std::filesystem::is_regular_file(arguments.output)) return {.skipped = true};
    return {.seconds = denoise_file(arguments, file_progress)};
  } catch (const std::exception& error) {
    progress.say(error.what());
    return {.failed = true};
  }
}

std::string audio_in_time(double seconds, const Progress& progress) {
  return fixed(seconds, 1) + " s of audio in " + fixed(progress.elapsed_s(), 2) + " s";
}

int denoise_folder(const DenoiseArguments& arguments) {
  if (is_standard_stream(arguments.output) ||
      (std::filesystem::exists(arguments.output) && !is_folder(arguments.output))) {
    throw FileError(arguments.output, "must be a folder, since the input is one");
  }
  std::vector<Path> files = audio_files_in(arguments.input, {arguments.output, arguments.residual});
  if (files.empty()) throw FileError(arguments.input, "holds no audio files");

  Progress progress(files.size(), arguments.quiet);
  double seconds = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  run_in_order(
      files.size(), arguments.jobs, [&](std::size_t i) { return denoise_in_folder(arguments, files[i], progress); },
      [&](const Outcome& outcome) {
        seconds += outcome.seconds;
        skipped += outcome.skipped ? 1 : 0;
        failed += outcome.failed ? 1 : 0;
      });
  if (!arguments.quiet) {
    progress.say(std::to_string(files.size() - skipped - failed) + " denoised, " + std::to_string(skipped) +
                 " already there, " + std::to_string(failed) + " failed; " + audio_in_time(seconds, progress));
  }
  return failed > 0 ? exit_failure : exit_ok;
}

}  // namespace

int run_denoise(const DenoiseArguments& arguments) {
  if (arguments.options.method == Method::wmm_batch && arguments.options.causal) {
    throw UsageError("wmm-batch needs the whole recording, so it cannot be --causal; use wmm");
  }
  DenoiseArguments resolved = arguments;
  const bool into_folder = is_folder(arguments.output) && !is_folder(arguments.input);
  if (into_folder && !is_standard_stream(arguments.input)) resolved.output /= arguments.input.filename();
  require_distinct_paths(resolved);
  if (is_folder(resolved.input)) return denoise_folder(resolved);

  const bool quiet = arguments.quiet || is_standard_stream(arguments.output);
  Progress progress(1, quiet);
  const double seconds = [&] {
    Progress::File file_progress(progress);
    return denoise_file(resolved, file_progress);
  }();
  if (!quiet) progress.say("wrote " + resolved.output.string() + "; " + audio_in_time(seconds, progress));
  return exit_ok;
}

}  // namespace quell::cli
