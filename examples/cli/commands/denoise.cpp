#include <array>
#include <atomic>

#include "commands/denoise_plan.hpp"
#include "files/file_list.hpp"
#include "files/provenance.hpp"
#include "files/signals.hpp"
#include "jobs.hpp"

namespace quell::cli {
namespace {

namespace fs = std::filesystem;

void require_distinct_paths(const DenoisePaths& paths, const DenoiseSettings& settings) {
  const std::vector<Path> all{paths.input, settings.noise, paths.output, paths.residual, paths.plot};
  constexpr std::size_t first_output = 2;
  for (std::size_t written = first_output; written < all.size(); ++written) {
    for (std::size_t other = 0; other < written; ++other) {
      if (all[written].empty() || all[other].empty()) continue;
      const bool clash = same_file(all[written], all[other]) || (other >= first_output && all[written] == all[other]);
      if (!clash) continue;
      if (written != first_output || other != 0) throw FileError(all[written], "is named twice");
      if (!settings.force) throw FileError(all[written], "is the input; add --force to replace it");
    }
  }
}

std::string audio_in_time(double seconds, const Progress& progress) {
  return fixed(seconds, 1) + " s of audio in " + fixed(progress.elapsed_s(), 2) + " s";
}

int denoise_one(const DenoiseArguments& arguments) {
  DenoisePaths paths{arguments.inputs.front(), arguments.output, arguments.residual, arguments.plot};
  if (is_folder(paths.output) && !is_standard_stream(paths.input)) {
    paths.output = output_in(paths.output, paths.input.filename(), arguments);
  } else if (!arguments.extension.empty()) {
    throw UsageError("--to is for a folder; a file's own extension chooses its format");
  }
  require_distinct_paths(paths, arguments.settings);

  const bool is_filter = is_standard_stream(paths.output);
  DenoiseSettings settings = arguments.settings;
  settings.keeps_interrupted = !is_filter;
  Progress progress(1, arguments.quiet || is_filter);
  DenoisedFile result = [&] {
    Progress::File file_progress(progress);
    return denoise_file(paths, settings, file_progress);
  }();
  for (const auto& file : result.outputs) {
    if (interrupted()) file->step_aside(".interrupted");  // the old file may be what the pipe was reading
    file->commit();
  }
  if (!is_filter) {
    result.notes.insert(result.notes.begin(),
                        {"wrote " + result.outputs.back()->path().string(), audio_in_time(result.seconds, progress)});
  }
  if (interrupted()) result.notes.emplace_back("stopped by Ctrl-C");
  if (!arguments.quiet && !result.notes.empty()) progress.say(joined(result.notes, "; "));
  return exit_ok;
}

struct Outcome {
  enum Kind { denoised, already_there, there_unchecked, failed, kinds } kind;
  double seconds = 0;
  std::string message{};
};

/// For an output that exists and may not be replaced.
Outcome::Kind judge_old_output(const DenoisePaths& paths, const DenoiseSettings& settings) {
  const Provenance provenance = provenance_of(paths.output, recipe_of(paths, settings));
  if (provenance == Provenance::same_recipe) return Outcome::already_there;
  const bool looks_done =
      fs::file_size(paths.output) > 0 && fs::last_write_time(paths.output) >= fs::last_write_time(paths.input);
  if (provenance == Provenance::unknowable && looks_done) return Outcome::there_unchecked;
  throw FileError(paths.output,
                  "exists, but was not made from this input with these options; add --force to replace it");
}

Outcome run_job(const DenoiseJob& job, const DenoiseArguments& arguments, CommitGroup& commits, Progress& progress) {
  Progress::File file_progress(progress);
  const DenoisePaths& paths = job.paths;
  if (!job.refusal.empty()) return {.kind = Outcome::failed, .message = job.refusal};
  try {
    if (!arguments.settings.force && fs::is_regular_file(paths.output))
      return {judge_old_output(paths, arguments.settings)};
    for (const Path* const output : {&paths.output, &paths.residual, &paths.plot}) {
      if (!output->empty()) fs::create_directories(output->parent_path());
    }
    DenoisedFile result = denoise_file(paths, arguments.settings, file_progress);
    commits.add(std::move(result.outputs));
    const bool says = !arguments.quiet && !result.notes.empty();
    return {Outcome::denoised, result.seconds, says ? paths.output.string() + ": " + joined(result.notes, "; ") : ""};
  } catch (const std::bad_alloc&) {
    throw;  // which is no fault of this file's
  } catch (const std::exception& error) {
    return {.kind = Outcome::failed, .message = error.what()};
  }
}

struct Tally {
  std::array<std::size_t, Outcome::kinds> counts{};
  double seconds = 0;
};

Tally run_jobs(const std::vector<DenoiseJob>& jobs, const DenoiseArguments& arguments, Progress& progress) {
  Tally tally;
  std::atomic<std::size_t> not_committed = 0;
  CommitGroup commits([&](const FileError& error) {
    progress.say(error.what());
    ++not_committed;
  });
  run_in_order(
      jobs.size(), arguments.jobs, [&](std::size_t i) { return run_job(jobs[i], arguments, commits, progress); },
      [&](const Outcome& outcome) {
        tally.seconds += outcome.seconds;
        ++tally.counts[outcome.kind];
        if (!outcome.message.empty()) progress.say(outcome.message);
      });
  commits.finish();
  tally.counts[Outcome::denoised] -= not_committed;
  tally.counts[Outcome::failed] += not_committed;
  return tally;
}

std::string summary_of(const Tally& tally, std::size_t others) {
  const std::size_t unchecked = tally.counts[Outcome::there_unchecked];
  std::vector<std::string> parts{std::to_string(tally.counts[Outcome::denoised]) + " denoised",
                                 std::to_string(tally.counts[Outcome::already_there] + unchecked) + " already there",
                                 std::to_string(tally.counts[Outcome::failed]) + " failed"};
  if (unchecked > 0) parts[1] += " (this file system cannot record with which options)";
  if (others > 0) parts.push_back(other_files(others));
  return joined(parts, ", ");
}

int denoise_many(const DenoiseArguments& arguments) {
  if (is_standard_stream(arguments.output) || (fs::exists(arguments.output) && !is_folder(arguments.output))) {
    throw FileError(arguments.output, "must be a folder, since the input is a folder or a list of files");
  }
  const Path overwritten = arguments.extension.empty() ? arguments.output : Path();  // --to writes beside the inputs
  for (const Path& input : arguments.inputs) {
    if (is_folder(input)) require_distinct_paths({input, overwritten, arguments.residual, {}}, arguments.settings);
  }
  const DenoisePlan plan = plan_denoising(arguments);
  // A filter that passes nothing leaves an empty list, which is no fault.
  if (plan.jobs.empty() && plan.remarks.empty() && arguments.list.empty()) {
    throw FileError(arguments.inputs.front(), "holds no audio files");
  }

  Progress progress(plan.jobs.size(), arguments.quiet);
  const Tally tally = run_jobs(plan.jobs, arguments, progress);
  if (!arguments.quiet) {
    for (const std::string& remark : plan.remarks) progress.say(remark);
    progress.say(summary_of(tally, plan.others + plan.remarks.size()) + "; " + audio_in_time(tally.seconds, progress));
  }
  return tally.counts[Outcome::failed] > 0 ? exit_failure : exit_ok;
}

}  // namespace

int run_denoise(const DenoiseArguments& arguments) {
  const DenoiserOptions& options = arguments.settings.options;
  if (options.method == Method::wmm_batch && options.causal) {
    throw UsageError("wmm-batch needs the whole recording, so it cannot be --causal; use wmm");
  }
  const bool into_new_folder = !arguments.output.has_filename() && !is_folder(arguments.output);
  const bool is_one = arguments.inputs.size() == 1 && arguments.list.empty() && !is_folder(arguments.inputs.front());
  const int status = is_one && !into_new_folder ? denoise_one(arguments) : denoise_many(arguments);
  pass_on_interrupt();
  return status;
}

}  // namespace quell::cli
