#include <cmath>
#include <iostream>
#include <quell/metrics/segmental_snr.hpp>
#include <quell/metrics/si_sdr.hpp>

#include "commands/commands.hpp"
#include "files/audio_reader.hpp"

namespace quell::cli {

int run_score(const ScoreArguments& arguments) {
  AudioReader clean(arguments.clean);
  AudioReader processed(arguments.processed);
  require_compatible(clean, processed);
  require_compatible(processed, clean);

  const auto channels = static_cast<std::size_t>(clean.channels());
  std::vector<SiSdr> si_sdr(channels);
  std::vector<SegmentalSnr> segmental_snr(channels, SegmentalSnr(clean.sample_rate()));
  while (true) {
    const auto reference = clean.read();
    const auto result = processed.read();
    if (reference.size() != result.size()) {
      throw FileError(arguments.processed, std::string(result.size() < reference.size() ? "is shorter" : "is longer") +
                                               " than " + arguments.clean.string() +
                                               "; they must be aligned and as long");
    }
    if (reference.empty()) break;
    for (std::size_t i = 0; i < reference.size(); ++i) {
      if (!std::isfinite(reference[i] + result[i])) {
        throw FileError(std::isfinite(result[i]) ? arguments.clean : arguments.processed,
                        "holds samples that are not finite");
      }
      si_sdr[i % channels].add(reference[i], result[i]);
      segmental_snr[i % channels].add(reference[i], result[i]);
    }
  }

  Report report(std::cout, arguments.format, {"file", "channel", "si_sdr_db", "segmental_snr_db"});
  for (std::size_t c = 0; c < channels; ++c) {
    report.add({{"file", arguments.processed.string()},
                {"channel", static_cast<int>(c)},
                {"si_sdr_db", cell_of(si_sdr[c].db())},
                {"segmental_snr_db", cell_of(segmental_snr[c].db())}});
  }
  report.finish();
  return exit_ok;
}

}  // namespace quell::cli
