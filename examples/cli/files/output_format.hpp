#pragma once

#include <cstdint>

#include "files/audio_reader.hpp"

namespace quell::cli {

struct WriteOptions {
  bool replace = false;
  /// Of a lossy codec, in bit/s. If 0, it follows the input.
  std::int64_t bit_rate = 0;
  /// Store samples as floating point where the format allows.
  bool needs_headroom = false;
};

/// What an output will be: as much like its source as its name allows.
struct OutputFormat {
  const Container* container;
  const AVCodec* encoder;
  av::SampleShape samples;
  /// The resolution that is stored.
  int bits;
  /// 0 for a lossless codec.
  std::int64_t bit_rate;
  /// Whether the user named it, so that no other will do.
  bool bit_rate_is_asked;
  /// The container cannot state the encoder's delay, and the source begins with the same delay of its own.
  bool hides_delay;
};

/// Throws, naming `path`, if no such file can be written. With no extension a file follows its source, and a pipe is
/// WAV.
OutputFormat choose_output_format(const Path& path, bool is_stream, const AudioReader& source,
                                  const WriteOptions& options);

inline FileError cannot_write(const Path& path) {
  return {path, "FFmpeg cannot write this format here; choose another, such as .flac, by the name or with --to"};
}

/// The resolution of the source's samples. That of lossy sound counts as 16 bits.
int bits_of(const AudioReader& source);

}  // namespace quell::cli
