#pragma once

#include <string>

namespace quell::cli {

/// What headerless samples cannot say for themselves.
struct RawFormat {
  int sample_rate = 0;  ///< 0 if the input has a header
  int channels = 1;
  std::string encoding = "s16le";  ///< as FFmpeg names it
};

}  // namespace quell::cli
