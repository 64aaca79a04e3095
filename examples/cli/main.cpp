// The command line of the quell program. The work is in commands/.

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>
#include <thread>

#include "commands/commands.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {
namespace {

/// CLI11's own range check lets NaN through.
CLI::Validator within(double low, double high, const std::string& limits) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool valid = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
            return valid ? std::string() : "must be " + limits + ", not " + text;
          },
          ""};
}

CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&path](const std::string& text) { path = text; }, help)
      ->type_name("PATH");
}

template <class Value, class Names>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value, const Names& names,
                        const std::string& help) {
  std::vector<std::string> texts;
  std::map<std::string, Value> values;
  for (const auto& [text, named] : names) values[texts.emplace_back(text)] = named;
  return command
      .add_option_function<std::string>(
          name, [&value, values](const std::string& text) { value = values.at(text); }, help)
      ->check(CLI::IsMember(texts))
      ->type_name("");
}

void add_format(CLI::App& command, ReportFormat& format) {
  const std::map<std::string, ReportFormat> names{
      {"table", ReportFormat::table}, {"csv", ReportFormat::csv}, {"json", ReportFormat::json}};
  add_choice(command, "--format", format, names, "How to print the result (default: table)");
}

void add_batch_options(CLI::App& command, int& jobs, bool& quiet) {
  jobs = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 128U));
  command.add_option("-j,--jobs", jobs, "Files to work on at once (default: one for each core)")
      ->check(within(1, 128, "from 1 to 128"));
  command.add_flag("-q,--quiet", quiet, "No progress bar and no summary");
}

void add_raw_options(CLI::App& command, RawFormat& raw) {
  CLI::Option* const rate =
      command
          .add_option("--raw", raw.sample_rate,
                      "Headerless little-endian PCM at this rate; on a pipe it is live, so --causal")
          ->check(within(4000, 384000, "from 4000 to 384000 Hz"))
          ->type_name("HZ");
  command.add_option("--channels", raw.channels, "Of raw PCM (default: 1)")
      ->check(within(1, 64, "from 1 to 64"))
      ->needs(rate);
  const std::map<std::string, int> encodings{
      {"s16", SF_FORMAT_PCM_16}, {"s24", SF_FORMAT_PCM_24}, {"s32", SF_FORMAT_PCM_32}, {"f32", SF_FORMAT_FLOAT}};
  add_choice(command, "--encoding", raw.encoding, encodings, "Of raw PCM (default: s16)")->needs(rate);
}

CLI::App* add_denoise(CLI::App& app, DenoiseArguments& arguments) {
  CLI::App& command = *app.add_subcommand("denoise", "Remove noise from speech");
  DenoiserOptions& options = arguments.options;
  add_path(command, "IN", arguments.input, "A file, a folder, or - for WAV on standard input")->required();
  add_path(command, "OUT", arguments.output, "Likewise; a file's extension chooses its format")->required();
  add_choice(command, "--method", options.method, method_names, "The default, or a method from one of the papers");
  command.add_option("--max-attenuation", options.max_attenuation_db, "Turn noise down by at most this (default: 25)")
      ->check(within(0, unlimited, "0 dB or more"))
      ->type_name("DB");
  command.add_flag("--causal", options.causal, "Do not look ahead: give what a live stream would");
  command.add_flag("--low-latency", options.low_latency, "Use the windows that delay a live stream by 10 ms, not 32");
  command.add_flag("--link-channels", options.link_channels,
                   "One gain for all channels, so a stereo image holds still");
  add_path(command, "--noise", arguments.noise, "A recording of the noise alone, to start from");
  const auto set_range = [&arguments](const std::pair<double, double>& range) {
    if (range.second <= range.first) throw CLI::ValidationError("--noise-range", "the end must come after the start");
    arguments.noise_range = TimeRange{range.first, range.second};
  };
  command
      .add_option_function<std::pair<double, double>>("--noise-range", set_range,
                                                      "The seconds of IN, or of --noise, that hold noise alone")
      ->delimiter(':')
      ->check(within(0, 1e9, "seconds, from 0 to 1e9"))
      ->type_name("START:END");
  add_path(command, "--residual", arguments.residual, "Also write what was removed");
  add_path(command, "--plot", arguments.plot, "Also write an SVG of the spectrograms before and after");
  add_raw_options(command, arguments.raw);
  command.add_flag("-f,--force", arguments.force, "Replace outputs that exist; without it, a folder's are skipped");
  add_batch_options(command, arguments.jobs, arguments.quiet);
  command.footer(R"(Examples:
  quell denoise talk.wav clean.flac --plot talk.svg
  quell denoise in/ out/ --jobs 4
  ffmpeg -i talk.m4a -f wav - | quell denoise - - | ffmpeg -i - clean.m4a
  arecord -t raw -f S16_LE -r 48000 | quell denoise - - --raw 48000 --low-latency | aplay -f S16_LE -r 48000)");
  return &command;
}

CLI::App* add_snr(CLI::App& app, SnrArguments& arguments) {
  CLI::App& command = *app.add_subcommand("snr", "Measure the SNR of speech, with no clean reference");
  const auto set_inputs = [&arguments](const std::vector<std::string>& paths) {
    arguments.inputs = {paths.begin(), paths.end()};
  };
  command
      .add_option_function<std::vector<std::string>>(
          "FILES", set_inputs, "Files, folders, or - for WAV on standard input. With none, standard input lists them")
      ->type_name("PATH");
  add_path(command, "--files-from", arguments.list, "A list with one path a line, or - for standard input");
  add_choice(command, "--method", arguments.method, snr_method_names, "The default, or a mode of the GMM paper");
  add_format(command, arguments.format);
  command.add_option("--window", arguments.window_s, "A timeline: one row for every so many seconds")
      ->check(within(1, 1e6, "from 1 to 1000000 seconds"))
      ->type_name("SECONDS");
  add_path(command, "--plot", arguments.plot,
           "Also write an SVG: one file's levels and timeline, or many files' distribution");
  command.add_flag("-f,--force", arguments.force, "Replace the plot if it exists");
  add_batch_options(command, arguments.jobs, arguments.quiet);
  command.footer(R"(Examples:
  quell snr talk.wav --window 10 --plot talk.svg
  quell snr corpus/ --format csv > snr.csv
  find corpus -name '*.flac' | quell snr --format json)");
  return &command;
}

CLI::App* add_mix(CLI::App& app, MixArguments& arguments) {
  CLI::App& command = *app.add_subcommand("mix", "Add noise to speech at a given SNR");
  add_path(command, "SPEECH", arguments.speech, "Keeps its level")->required();
  add_path(command, "NOISE", arguments.noise, "Repeated or cut to the speech's length")->required();
  add_path(command, "OUT", arguments.output, "The mixture")->required();
  command.add_option("--snr", arguments.snr_db, "Speech power over noise power, over the whole length")
      ->required()
      ->check(within(-100, 100, "from -100 to 100 dB"))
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
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command: denoise, snr, mix or score; see --help");

  remove_pending_files_on_signal();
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
  } catch (const std::exception& error) {
    std::cerr << "quell: " << printable(error.what()) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? exit_usage : exit_failure;
  }
}
