// The command line of the quell program. The work is in commands/.

#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <iostream>
#include <thread>

#include "files/containers.hpp"
#include "files/descriptor.hpp"
#include "files/signals.hpp"
#include "option_values.hpp"

namespace quell::cli {
namespace {

void add_format(CLI::App& command, ReportFormat& format) {
  const std::map<std::string, ReportFormat> names{
      {"table", ReportFormat::table}, {"csv", ReportFormat::csv}, {"json", ReportFormat::json}};
  add_choice(command, "--format", format, names, "How to print the result (default: table)");
}

void add_batch_options(CLI::App& command, int& jobs, bool& quiet) {
  jobs = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 128U));
  add_number(command, "-j,--jobs", jobs, {1, 128, "from 1 to 128"},
             "Files to work on at once (default: one for each core)");
  command.add_flag("-q,--quiet", quiet, "No progress bar and no summary");
}

void add_raw_options(CLI::App& command, RawFormat& raw) {
  CLI::Option* const rate = add_number(command, "--raw", raw.sample_rate, {4000, 384000, "from 4000 to 384000 Hz"},
                                       "Headerless little-endian PCM at this rate; on a pipe it is live, so --causal")
                                ->type_name("HZ");
  add_number(command, "--channels", raw.channels, {1, 64, "from 1 to 64"}, "Of raw PCM (default: 1)")->needs(rate);
  const std::map<std::string, std::string> encodings{
      {"s16", "s16le"}, {"s24", "s24le"}, {"s32", "s32le"}, {"f32", "f32le"}};
  add_choice(command, "--encoding", raw.encoding, encodings, "Of raw PCM (default: s16)")->needs(rate);
}

void add_method_options(CLI::App& command, DenoiseSettings& settings) {
  DenoiserOptions& options = settings.options;
  add_choice(command, "--method", options.method, method_names,
             "For speech: default, or statistical for the least CPU. For music: steady. The others are the papers'");
  add_number(command, "--max-attenuation", options.max_attenuation_db, {0, unlimited, "0 dB or more"},
             "Turn noise down by at most this (default: 25 in the lows, up to 50 in the highs)")
      ->type_name("DB");
  command.add_flag("--causal", options.causal, "Do not look ahead: give what a live stream would");
  command.add_flag("--low-latency", options.low_latency, "Use the windows that delay a live stream by 10 ms, not 32");
  command.add_flag("--link-channels", options.link_channels,
                   "One gain for all channels, so a stereo image holds still");
  add_path(command, "--noise", settings.noise,
           "A recording of the noise alone: steady holds it, the others start from it");
  const auto set_range = [&settings](const std::string& text) {
    settings.noise_range = time_range_from("--noise-range", text);
  };
  command
      .add_option_function<std::string>(
          "--noise-range", set_range,
          "The part of IN, or of --noise, that is noise alone: 2:4.5 in seconds, or 1:02-1:05")
      ->type_name("START:END");
}

void add_output_options(CLI::App& command, DenoiseArguments& arguments) {
  const auto set_extension = [&arguments](const std::string& text) {
    arguments.extension = (text.starts_with('.') ? "" : ".") + as_typed(text);
    const Container* const container = container_named_by("output" + arguments.extension);
    if (container == nullptr || container->muxer == nullptr || text.find('/') != std::string::npos) {
      throw CLI::ValidationError("--to",
                                 "must be an extension such as wav, flac, opus, mp3 or m4a, not " + as_typed(text));
    }
  };
  command
      .add_option_function<std::string>("--to", set_extension,
                                        "The format of a folder's outputs (default: each input's)")
      ->type_name("EXT");
  add_number(command, "--bitrate", arguments.settings.kilobits_per_second, {6, 1536, "from 6 to 1536 kbit/s", "k"},
             "Of lossy output (default: the input's)")
      ->type_name("KBIT/S");
  add_path(command, "--residual", arguments.residual, "Also write what was removed");
  add_path(command, "--plot", arguments.plot, "Also write an SVG of the spectrograms before and after");
  command.add_flag("-f,--force", arguments.settings.force,
                   "Replace outputs that exist; without it, a folder's finished ones are skipped");
}

/// The last path is OUT. If it is the only one, standard input lists the inputs.
void take_output_from_paths(DenoiseArguments& arguments) {
  arguments.output = arguments.inputs.back();
  arguments.inputs.pop_back();
  if (!arguments.inputs.empty() || !arguments.list.empty()) return;
  std::error_code missing;
  const bool may_be_folder =
      std::filesystem::is_directory(arguments.output, missing) || !arguments.output.has_extension();
  struct stat input{};
  const bool has_list = ::fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
  if (!may_be_folder || !has_list || is_standard_stream(arguments.output)) throw CLI::RequiredError("OUT");
  arguments.list = "-";
}

CLI::App* add_denoise(CLI::App& app, DenoiseArguments& arguments) {
  CLI::App& command = *app.add_subcommand("denoise", "Remove noise from speech");
  add_paths(command, "PATHS", arguments.inputs,
            "IN... OUT: files, folders, or - for a pipe. A file's extension chooses its format. With OUT alone, "
            "standard input lists the files")
      ->required();
  add_path(command, "--files-from", arguments.list, "A list with one path a line, or - for standard input");
  add_method_options(command, arguments.settings);
  add_output_options(command, arguments);
  add_raw_options(command, arguments.settings.raw);
  add_batch_options(command, arguments.jobs, arguments.quiet);
  command.callback([&arguments] { take_output_from_paths(arguments); });
  command.footer(R"(Examples:
  quell denoise talk.m4a clean.flac --plot talk.svg
  quell denoise interview.mp4 clean.mp4
  quell denoise in/ out/ --to opus --jobs 4
  quell denoise song.wav clean.wav --method steady --noise-range 3:41-3:44
  find corpus -name '*.flac' | quell denoise out/
  arecord -t raw -f S16_LE -r 48000 | quell denoise - - --raw 48000 --low-latency | aplay -f S16_LE -r 48000)");
  return &command;
}

CLI::App* add_snr(CLI::App& app, SnrArguments& arguments) {
  CLI::App& command = *app.add_subcommand("snr", "Measure the SNR of speech, with no clean reference");
  add_paths(command, "FILES", arguments.inputs,
            "Files, folders, or - for audio on a pipe. With none, standard input lists them");
  add_path(command, "--files-from", arguments.list, "A list with one path a line, or - for standard input");
  add_choice(command, "--method", arguments.method, snr_method_names, "The default, or a mode of the GMM paper");
  add_format(command, arguments.format);
  add_number(command, "--window", arguments.window_s, {1, 1e6, "from 1 to 1000000 seconds"},
             "A timeline: one row for every so many seconds")
      ->type_name("SECONDS");
  command.add_flag("--segments", arguments.segments, "In place of the measures, one row for each stretch of speech")
      ->excludes("--window");
  add_path(command, "--plot", arguments.plot,
           "Also write an SVG: one file's levels and timeline, or many files' distribution");
  command.add_flag("-f,--force", arguments.force, "Replace the plot if it exists");
  add_batch_options(command, arguments.jobs, arguments.quiet);
  command.footer(R"(Examples:
  quell snr talk.wav --window 10 --plot talk.svg
  quell snr talk.wav --segments --format csv
  quell snr corpus/ --format csv > snr.csv
  find corpus -name '*.flac' | quell snr --format json)");
  return &command;
}

CLI::App* add_mix(CLI::App& app, MixArguments& arguments) {
  CLI::App& command = *app.add_subcommand("mix", "Add noise to speech at a given SNR");
  add_path(command, "SPEECH", arguments.speech, "Keeps its level")->required();
  add_path(command, "NOISE", arguments.noise, "Repeated or cut to the speech's length")->required();
  add_path(command, "OUT", arguments.output, "The mixture")->required();
  add_number(command, "--snr", arguments.snr_db, {-100, 100, "from -100 to 100 dB"},
             "Speech power over noise power, over the whole length")
      ->required()
      ->type_name("DB");
  command.add_flag("-f,--force", arguments.force, "Replace OUT if it exists");
  command.footer("Example:\n  quell mix clean.wav street.wav noisy.wav --snr 5");
  return &command;
}

void add_score(CLI::App& app, ScoreArguments& arguments) {
  CLI::App& command = *app.add_subcommand("score", "Compare processed speech with the clean original");
  add_path(command, "CLEAN", arguments.clean, "The reference")->required();
  add_path(command, "PROCESSED", arguments.processed, "Aligned with it, and as long")->required();
  add_format(command, arguments.format);
  command.footer("Example:\n  quell score clean.wav denoised.wav");
}

/// Otherwise glibc returns each file's buffers to the system, and faults them in again for the next file.
void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int most_kept = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, most_kept / 4);
  mallopt(M_TRIM_THRESHOLD, most_kept);
#endif
}

int run(int argc, char** argv) {
  CLI::App app("Removes noise from speech, and measures a recording's SNR.", "quell");
  app.set_version_flag("--version", "quell " QUELL_VERSION);
  app.require_subcommand(0, 1);
  app.footer(R"(Examples:
  quell denoise noisy.wav clean.wav
  quell snr corpus/ --format csv
  quell denoise --help

Exit status: 0 if all went well, 1 if any file failed, 2 if the command line is wrong.)");
  DenoiseArguments denoise;
  SnrArguments snr;
  MixArguments mix;
  ScoreArguments score;
  const CLI::App* const denoise_command = add_denoise(app, denoise);
  const CLI::App* const snr_command = add_snr(app, snr);
  const CLI::App* const mix_command = add_mix(app, mix);
  add_score(app, score);
  try {
    std::vector<std::string> arguments = shielded_arguments(argc, argv);
    app.parse(arguments);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command: denoise, snr, mix or score; see --help");

  keep_freed_memory();
  av::silence_log();
  clean_up_on_signals();
  return denoise_command->parsed() ? run_denoise(denoise)
         : snr_command->parsed()   ? run_snr(snr)
         : mix_command->parsed()   ? run_mix(mix)
                                   : run_score(score);
}

}  // namespace
}  // namespace quell::cli

int main(int argc, char** argv) {
  using namespace quell::cli;
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "quell: out of memory; with several files, try fewer --jobs\n";
    return exit_failure;
  } catch (const std::exception& error) {
    std::cerr << "quell: " << printable(error.what()) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? exit_usage : exit_failure;
  }
}
