#pragma once

#include "runtime/runtime.hpp"

namespace quell::runtime {

/// The ways into one build of the facades. This table is the only symbol that a build shows to the linker.
struct Build {
  std::unique_ptr<Denoiser> (*make_denoiser)(const DenoiserOptions&);
  std::unique_ptr<Recording> (*make_recording)(const DenoiserOptions&, Recording::Sink);
  std::unique_ptr<Meter> (*make_meter)(const SnrMeterOptions&);
  Analysis (*analyze)(std::span<const float>, const DenoiserOptions&);
};

}  // namespace quell::runtime
