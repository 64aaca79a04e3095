#pragma once

#include <sndfile.h>

#include "failure.hpp"

namespace quell::cli {

inline bool is_standard_stream(const Path& path) { return path == "-"; }

inline int container_of(const SF_INFO& info) { return info.format & SF_FORMAT_TYPEMASK; }
inline int encoding_of(const SF_INFO& info) { return info.format & SF_FORMAT_SUBMASK; }
bool is_wav(const SF_INFO& info);
bool is_floating_point(const SF_INFO& info);

/// The size of a sample as stored, or 0 if samples are compressed together.
int bytes_per_sample(const SF_INFO& info);
/// The resolution to round to before writing, or 0 if the encoder takes floating point.
int integer_bits(const SF_INFO& info);

/// Whether a file in a folder is taken for audio. It includes kinds that libsndfile cannot read, so they get reported.
bool has_audio_extension(const Path& path);

/// The container that the extension names, with the input's encoding or else the nearest that loses no resolution.
SF_INFO output_format(const Path& path, const SF_INFO& input);

/// Headerless little-endian samples that a WAV header can describe.
SF_INFO stream_format(const SF_INFO& input);

}  // namespace quell::cli
