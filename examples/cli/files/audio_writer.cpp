#include "files/audio_writer.hpp"

#include <cmath>
#include <quell/detail/samples.hpp>
#include <string>

#include "files/audio_format.hpp"

namespace quell::cli {

AudioWriter::AudioWriter(const Path& path, const AudioReader& source, bool replace, bool needs_headroom)
    : output_(path, replace), seeks_(output_.can_seek()) {
  if (::isatty(output_.descriptor()) != 0) throw FileError(path, "is a terminal; send the audio to a file or a pipe");
  SF_INFO wanted = source.info();
  if (needs_headroom) wanted.format = SF_FORMAT_AU | SF_FORMAT_FLOAT;
  const bool raw_source = container_of(wanted) == SF_FORMAT_RAW;
  const bool raw = raw_source && (path.extension() == ".raw" || path.extension() == ".pcm" || !path.has_extension());
  if (!raw)
    info_ = output_format(is_standard_stream(path) || (!seeks_ && !path.has_extension()) ? "-.wav" : path, wanted);
  // libsndfile writes no WAV to a pipe, so there it writes the samples alone, after a header of ours.
  const bool streams_wav = !raw && !seeks_ && is_wav(info_);
  if (raw || streams_wav) info_ = stream_format(wanted);
  if (!raw && !streams_wav && !seeks_) throw FileError(path, "only WAV can be written to a pipe or a device");
  if (streams_wav) write_stream_header();

  bits_ = integer_bits(info_);
  SF_VIRTUAL_IO io = callbacks();
  file_ = open_sound_file(path, [&] { return sf_open_virtual(&io, SFM_WRITE, &info_, this); });
  if (container_of(info_) == SF_FORMAT_RF64 && container_of(wanted) != SF_FORMAT_RF64 && path.extension() != ".rf64") {
    sf_command(file_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);  // a plain WAV, if it turns out to fit
  }
  sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // its time stamp would make equal runs differ
  copy_tags(source.header());
  if (container_of(info_) == SF_FORMAT_FLAC)
    sf_command(file_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);  // even if empty
}

// Every byte passes through here, because libsndfile's encoders do not all report a failed write.
SF_VIRTUAL_IO AudioWriter::callbacks() {
  static constexpr auto writer = [](void* self) -> AudioWriter& { return *static_cast<AudioWriter*>(self); };
  SF_VIRTUAL_IO io{};
  io.get_filelen = [](void* self) { return writer(self).length_; };
  io.tell = [](void* self) { return writer(self).position_; };
  io.read = [](void*, sf_count_t, void*) { return sf_count_t{0}; };
  io.seek = [](sf_count_t offset, int whence, void* self) {
    AudioWriter& w = writer(self);
    return w.position_ = offset + (whence == SEEK_CUR ? w.position_ : whence == SEEK_END ? w.length_ : 0);
  };
  io.write = [](const void* data, sf_count_t count, void* self) {
    AudioWriter& w = writer(self);
    for (sf_count_t done = 0; done < count && w.write_error_ == 0;) {
      const char* const bytes = static_cast<const char*>(data) + done;
      const auto size = static_cast<std::size_t>(count - done);
      const int fd = w.output_.descriptor();
      const ssize_t written = w.seeks_ ? ::pwrite(fd, bytes, size, w.position_ + done) : ::write(fd, bytes, size);
      if (written < 0) w.write_error_ = errno;
      done += written;
    }
    w.position_ += count;
    w.length_ = std::max(w.length_, w.position_);
    return count;
  };
  return io;
}

void AudioWriter::write_stream_header() {
  std::string header;
  const auto number = [&](int bytes, std::int64_t value) {
    for (int i = 0; i < bytes; ++i) header += static_cast<char>(value >> (8 * i));
  };
  constexpr std::int64_t unknown_length = 0xffff'ffff;
  const std::int64_t sample_bytes = bytes_per_sample(info_);
  header += "RIFF";
  number(4, unknown_length);
  header += "WAVEfmt ";
  number(4, 16);
  number(2, is_floating_point(info_) ? 3 : 1);
  number(2, info_.channels);
  number(4, info_.samplerate);
  number(4, sample_bytes * info_.channels * info_.samplerate);
  number(2, sample_bytes * info_.channels);
  number(2, sample_bytes * 8);
  header += "data";
  number(4, unknown_length);
  output_.write(header);
}

// A format that cannot hold a tag refuses it, which is no fault.
void AudioWriter::copy_tags(SNDFILE* from) {
  for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
    if (const char* const text = sf_get_string(from, tag)) sf_set_string(file_.get(), tag, text);
  }
  const auto copy = [&](int get, int set, void* data, std::size_t size) {
    const auto bytes = static_cast<int>(size);
    if (sf_command(from, get, data, bytes) == SF_TRUE) sf_command(file_.get(), set, data, bytes);
  };
  std::vector<int> channel_map(static_cast<std::size_t>(info_.channels));
  copy(SFC_GET_CHANNEL_MAP_INFO, SFC_SET_CHANNEL_MAP_INFO, channel_map.data(), channel_map.size() * sizeof(int));
  if (!is_wav(info_)) return;
  SF_BROADCAST_INFO broadcast{};
  copy(SFC_GET_BROADCAST_INFO, SFC_SET_BROADCAST_INFO, &broadcast, sizeof broadcast);
  SF_CUES cues{};
  copy(SFC_GET_CUE, SFC_SET_CUE, &cues, sizeof cues);
}

void AudioWriter::write(std::span<const float> samples) {
  // Small blocks stay in the cache, and the Vorbis encoder puts each one on the stack.
  const auto block_size = static_cast<std::size_t>(std::max(32768 / info_.channels, 1) * info_.channels);
  while (!samples.empty()) {
    const std::span<const float> block = samples.first(std::min(samples.size(), block_size));
    const sf_count_t written =
        has_headroom() ? sf_write_float(file_.get(), block.data(), std::ssize(block)) : write_integers(block);
    check();
    if (written != std::ssize(block)) throw FileError(output_.path(), sf_strerror(file_.get()));
    samples = samples.subspan(block.size());
  }
}

// libsndfile's own conversion scales by 32767 where reading scales by 32768, and for mu-law it wraps around.
sf_count_t AudioWriter::write_integers(std::span<const float> samples) {
  const Eigen::Map<const Eigen::ArrayXf> values(samples.data(), std::ssize(samples));
  if (values.abs().maxCoeff() > 4) {
    throw FileError(output_.path(),
                    "the audio is far over full scale and would be clipped; write a floating-point .wav");
  }
  if (bits_ == 16) {
    shorts_.resize(samples.size());
    detail::copy_samples(samples.data(), 1, shorts_.data(), 1, values.size());
    if (bytes_per_sample(info_) == 1) std::replace(shorts_.begin(), shorts_.end(), -32768, -32767);  // has no negative
    return sf_write_short(file_.get(), shorts_.data(), values.size());
  }
  integers_.resize(samples.size());
  const double full_scale = std::ldexp(1.0, bits_ - 1);
  std::transform(samples.begin(), samples.end(), integers_.begin(), [&](float sample) {
    // The offset makes truncation round to nearest.
    const double offset = std::clamp((sample + 1.0) * full_scale + 0.5, 0.0, 2 * full_scale - 1);
    return static_cast<std::int32_t>((static_cast<std::int64_t>(offset) << (32 - bits_)) - 0x8000'0000);
  });
  return sf_write_int(file_.get(), integers_.data(), values.size());
}

void AudioWriter::check() const {
  if (write_error_ != 0) throw FileError(output_.path(), std::generic_category().message(write_error_));
  const bool limited =
      container_of(info_) == SF_FORMAT_AIFF || (is_wav(info_) && container_of(info_) != SF_FORMAT_RF64);
  if (limited && length_ > 0xffff'ffff)
    throw FileError(output_.path(), "this format ends at 4 GiB; write .rf64 or .flac");
}

void AudioWriter::close() {
  if (const int error = sf_close(file_.release())) throw FileError(output_.path(), sf_error_number(error));
  check();
}

}  // namespace quell::cli
