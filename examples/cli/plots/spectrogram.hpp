#pragma once

#include <memory>
#include <span>
#include <string>

namespace quell::cli {

/// The picture for `quell denoise --plot`: the first channel's spectrograms, in fixed memory.
class BeforeAndAfter {
 public:
  BeforeAndAfter(std::string title, int sample_rate, int channels);
  ~BeforeAndAfter();

  /// Interleaved samples.
  void push(std::span<const float> before, std::span<const float> after);
  std::string svg() const;

 private:
  class Spectrogram;

  std::string title_;
  std::unique_ptr<Spectrogram> before_;
  std::unique_ptr<Spectrogram> after_;
};

}  // namespace quell::cli
