#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "files/ffmpeg.hpp"

namespace quell::cli {

/// A kind of file. Only these are opened, which keeps out playlists and all else that refers to further files.
struct Container {
  std::vector<std::string_view> extensions;
  /// FFmpeg's names. There is no muxer for what can only be read.
  const char* demuxer;
  const char* muxer = nullptr;
  /// What it is given from another kind of file: that file's codec if listed, or else the first that is deep enough.
  std::vector<AVCodecID> codecs{};
  bool holds_video = false;
};

/// Null if there is none. Case does not matter.
const Container* container_named_by(const Path& path);
const Container* container_read_by(const AVInputFormat& demuxer);
/// For headerless samples.
const Container& raw_container();

bool reads(const AVInputFormat& demuxer, const Container& container);
bool is_named(const AVInputFormat& demuxer, std::initializer_list<const char*> names);
std::string lowercase_extension(const Path& path);

}  // namespace quell::cli
