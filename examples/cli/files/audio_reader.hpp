#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "files/descriptor.hpp"

namespace quell::cli {

/// What headerless little-endian samples cannot say for themselves.
struct RawFormat {
  int sample_rate = 0;  ///< 0 if the input has a header
  int channels = 1;
  int encoding = SF_FORMAT_PCM_16;
};

/// Reads a file, or standard input for "-", to its real end. Anything short of that is an error, never a short result.
class AudioReader {
 public:
  explicit AudioReader(Path path, const RawFormat& raw = {});

  /// The next interleaved samples, at most `max_frames` for each channel. Empty at the end; valid until the next call.
  std::span<const float> read(sf_count_t max_frames = 4096);

  const Path& path() const { return path_; }
  /// `frames` is SF_COUNT_MAX if the length is unknown.
  const SF_INFO& info() const { return info_; }
  int sample_rate() const { return info_.samplerate; }
  int channels() const { return info_.channels; }
  /// Whether opening the path again gives the same audio.
  bool can_reopen() const { return can_reopen_; }
  double seconds_read() const { return static_cast<double>(frames_read_) / sample_rate(); }
  /// From 0 to 1, or 0 if the length is unknown.
  double share_read() const;
  /// For its tags.
  SNDFILE* header() const { return file_.get(); }

 private:
  bool length_is_placeholder() const;
  void read_past_header_length();
  sf_count_t read_16_bit(SNDFILE* source, sf_count_t max_frames);
  void check_end() const;

  Path path_;
  Descriptor descriptor_;
  SF_INFO info_{};
  SoundFile file_;
  SoundFile unbounded_;
  sf_count_t file_size_ = 0;
  sf_count_t frames_read_ = 0;
  bool can_reopen_ = false;
  std::vector<std::int16_t> shorts_;
  std::vector<float> samples_;
};

/// Throws unless the two have the same sample rate, and `other` has one channel or as many as `main`.
void require_compatible(const AudioReader& main, const AudioReader& other);

/// Repeats a mono block on every channel. A block that already has `channels` is copied.
std::vector<float> spread_to_channels(std::span<const float> samples, int from_channels, int channels);

}  // namespace quell::cli
