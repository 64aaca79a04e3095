#include "files/audio_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cmath>
#include <quell/core/layout.hpp>
#include <quell/detail/samples.hpp>

#include "files/audio_format.hpp"

namespace quell::cli {

AudioReader::AudioReader(Path path, const RawFormat& raw)
    : path_(std::move(path)),
      descriptor_(is_standard_stream(path_) ? ::dup(STDIN_FILENO) : ::open(path_.c_str(), O_RDONLY), path_) {
  struct stat status {};
  if (::fstat(descriptor_.get(), &status) != 0) throw system_error(path_);
  if (S_ISDIR(status.st_mode)) throw FileError(path_, "is a folder");
  if (::isatty(descriptor_.get()) != 0) throw FileError(path_, "is a terminal; pipe audio into it");
  file_size_ = S_ISREG(status.st_mode) ? status.st_size : 0;
  can_reopen_ = S_ISREG(status.st_mode) && !is_standard_stream(path_);

  if (raw.sample_rate > 0)
    info_ = {0, raw.sample_rate, raw.channels, SF_FORMAT_RAW | SF_ENDIAN_LITTLE | raw.encoding, 0, 0};
  // libsndfile closes a descriptor that it fails to open, whatever it is told, so it gets its own.
  file_ = open_sound_file(path_, [this] { return sf_open_fd(::dup(descriptor_.get()), SFM_READ, &info_, SF_TRUE); });
  try {
    detail::checked_hz(info_.samplerate);
    detail::require_channels(info_.channels);
  } catch (const std::invalid_argument& limit) {
    throw FileError(path_, limit.what());
  }
  if (length_is_placeholder()) read_past_header_length();
}

// A program that streams a WAV, or is killed while recording, leaves its length as 0 or as about 2 or 4 GiB.
bool AudioReader::length_is_placeholder() const {
  if (!is_wav(info_) || bytes_per_sample(info_) == 0) return false;
  const double bytes = static_cast<double>(info_.frames) * channels() * bytes_per_sample(info_);
  return bytes == 0 || std::abs(bytes - 0x1p31) < 0x1p16 || std::abs(bytes - 0x1p32) < 0x1p16;
}

// libsndfile stops at the header's length, so the samples, at whose start it has left the descriptor, are read as raw.
void AudioReader::read_past_header_length() {
  if (file_size_ == 0 && container_of(info_) == SF_FORMAT_RF64) {
    throw FileError(path_, "an RF64 stream with no length cannot be read from a pipe; send plain WAV");
  }
  SF_INFO raw = info_;
  const bool big_endian = (info_.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
  raw.format = SF_FORMAT_RAW | (big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE) | encoding_of(info_);
  sf_count_t start = ::lseek(descriptor_.get(), 0, SEEK_CUR);
  if (file_size_ > 0) ::lseek(descriptor_.get(), 0, SEEK_SET);
  unbounded_ = open_sound_file(path_, [&] { return sf_open_fd(::dup(descriptor_.get()), SFM_READ, &raw, SF_TRUE); });
  info_.frames = SF_COUNT_MAX;
  if (file_size_ == 0) return;
  sf_command(unbounded_.get(), SFC_SET_RAW_START_OFFSET, &start, sizeof start);
  sf_seek(unbounded_.get(), 0, SEEK_SET);
  info_.frames = (file_size_ - start) / channels() / bytes_per_sample(info_);
}

std::span<const float> AudioReader::read(sf_count_t max_frames) {
  SNDFILE* const source = unbounded_ ? unbounded_.get() : file_.get();
  samples_.resize(std::max(samples_.size(), static_cast<std::size_t>(max_frames * channels())));
  const sf_count_t frames = encoding_of(info_) == SF_FORMAT_PCM_16
                                ? read_16_bit(source, max_frames)
                                : sf_readf_float(source, samples_.data(), max_frames);
  if (sf_error(source) != SF_ERR_NO_ERROR) throw FileError(path_, std::string("is damaged: ") + sf_strerror(source));
  frames_read_ += frames;
  if (frames == 0) check_end();
  return {samples_.data(), static_cast<std::size_t>(frames * channels())};
}

// libsndfile reads its own type in one system call, but converts to float 8 kB at a time.
sf_count_t AudioReader::read_16_bit(SNDFILE* source, sf_count_t max_frames) {
  shorts_.resize(samples_.size());
  const sf_count_t frames = sf_readf_short(source, shorts_.data(), max_frames);
  detail::copy_samples(shorts_.data(), 1, samples_.data(), 1, frames * channels());
  return frames;
}

void AudioReader::check_end() const {
  // Without a length header, libsndfile guesses an MP3's length from its first frame, and stops there.
  constexpr sf_count_t room_for_tags = 2048;
  if (container_of(info_) == SF_FORMAT_MPEG && file_size_ - ::lseek(descriptor_.get(), 0, SEEK_CUR) > room_for_tags) {
    throw FileError(path_, "this MP3 does not state its length, so only part was read; convert it with ffmpeg");
  }
  if (container_of(info_) == SF_FORMAT_FLAC && info_.frames != SF_COUNT_MAX && frames_read_ < info_.frames) {
    throw FileError(path_, "is damaged: it ends before its stated length");
  }
}

double AudioReader::share_read() const {
  return info_.frames > 0 ? static_cast<double>(frames_read_) / static_cast<double>(info_.frames) : 0;
}

void require_compatible(const AudioReader& main, const AudioReader& other) {
  const auto differs = [&](const std::string& what, int theirs, int ours) {
    return FileError(other.path(), "has " + std::to_string(theirs) + what + ", but " + main.path().string() + " has " +
                                       std::to_string(ours));
  };
  if (other.sample_rate() != main.sample_rate()) throw differs(" Hz", other.sample_rate(), main.sample_rate());
  if (other.channels() != 1 && other.channels() != main.channels()) {
    throw differs(" channels", other.channels(), main.channels());
  }
}

std::vector<float> spread_to_channels(std::span<const float> samples, int from_channels, int channels) {
  std::vector<float> spread;
  for (const float sample : samples)
    spread.insert(spread.end(), static_cast<std::size_t>(channels / from_channels), sample);
  return spread;
}

}  // namespace quell::cli
