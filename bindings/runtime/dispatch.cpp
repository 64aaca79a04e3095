// Chooses one of the builds. Like all but build.cpp, this file is compiled for the oldest CPU.

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "runtime/build.hpp"

extern "C" const quell::runtime::Build quell_build_avx512, quell_build_avx2, quell_build_sse2, quell_build_generic;

namespace quell::runtime {
namespace {

struct NamedBuild {
  const char* name;
  const Build* build;
};

#if defined(QUELL_HAS_AVX2) || defined(QUELL_HAS_AVX512)
// These are the features that CMakeLists.txt turns on.
bool cpu_runs_avx2() {
  __builtin_cpu_init();  // we may be called from a constructor that runs before the compiler's own
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
}

[[maybe_unused]] bool cpu_runs_avx512() {
  return cpu_runs_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}
#endif

/// The fastest comes first.
std::vector<NamedBuild> builds_that_run() {
  std::vector<NamedBuild> builds;
#ifdef QUELL_HAS_AVX512
  if (cpu_runs_avx512()) builds.push_back({"avx512", &quell_build_avx512});
#endif
#ifdef QUELL_HAS_AVX2
  if (cpu_runs_avx2()) builds.push_back({"avx2", &quell_build_avx2});
#endif
#ifdef QUELL_HAS_SSE2
  builds.push_back({"sse2", &quell_build_sse2});
#endif
#ifdef QUELL_HAS_GENERIC
  builds.push_back({"generic", &quell_build_generic});
#endif
  return builds;
}

NamedBuild choose() {
  const char* const variable = std::getenv("QUELL_INSTRUCTION_SET");
  const std::string wanted = variable != nullptr ? variable : "";
  std::string others;
  for (const NamedBuild& build : builds_that_run()) {
    if (wanted.empty() || wanted == build.name) return build;
    others.append(others.empty() ? "" : ", ").append(build.name);
  }
  if (others.empty()) throw std::runtime_error("this quell was built only for instruction sets that this CPU lacks");
  throw std::runtime_error("QUELL_INSTRUCTION_SET is " + wanted + ", but here it can only be one of: " + others);
}

const NamedBuild& chosen() {
  static const NamedBuild build = choose();
  return build;
}

}  // namespace

std::unique_ptr<Denoiser> make_denoiser(const DenoiserOptions& options) {
  return chosen().build->make_denoiser(options);
}

std::unique_ptr<Recording> make_recording(const DenoiserOptions& options, Recording::Sink sink) {
  return chosen().build->make_recording(options, std::move(sink));
}

std::unique_ptr<Meter> make_meter(SampleRate sample_rate, SnrMethod method, bool keep_segments) {
  return chosen().build->make_meter({sample_rate, method, keep_segments});
}

Analysis analyze(std::span<const float> samples, const DenoiserOptions& options) {
  return chosen().build->analyze(samples, options);
}

const char* instruction_set() { return chosen().name; }

}  // namespace quell::runtime
