#pragma once

#include <map>
#include <string>
#include <vector>

#include "files/demuxer.hpp"

namespace quell::cli {

/// What a file says about its sound, wherever its format keeps that. The tags that describe an encoding are left out.
class Tags {
 public:
  /// `source` must outlive this.
  explicit Tags(const Demuxer& source);

  bool empty() const { return text_.empty() && source_.format().nb_chapters == 0 && pictures_.empty(); }
  /// Gives them to a muxer before its header is written, and sets what `options` it needs to store them. Returns the
  /// pictures that must follow the header.
  std::vector<av::Owned<AVPacket>> give_to(AVFormatContext& muxer, av::Options& options) const;
  /// Names those that `other` lacks.
  std::vector<std::string> missing_from(const Tags& other) const;

 private:
  void give_chapters(AVFormatContext& muxer) const;
  void give_chapters_as_comments(AVFormatContext& muxer) const;

  const Demuxer& source_;
  std::map<std::string, std::string> text_;
  std::vector<const AVStream*> pictures_;
};

/// Adds a stream like `from`, for its packets to be copied.
AVStream& add_copy_of(const AVStream& from, AVFormatContext& muxer);

}  // namespace quell::cli
