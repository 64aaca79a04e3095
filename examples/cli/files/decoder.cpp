#include "files/decoder.hpp"

#include <cmath>

#include "files/signals.hpp"
#include "report.hpp"

namespace quell::cli {

Decoder::Decoder(Demuxer& demuxer) : demuxer_(demuxer) { open(*demuxer.sound().codecpar); }

void Decoder::open(const AVCodecParameters& parameters) {
  const Path& path = demuxer_.file().path();
  const AVCodec* const codec = av::decoder_of(parameters.codec_id);
  if (codec == nullptr) {
    const bool unknown = parameters.codec_id == AV_CODEC_ID_NONE;
    throw FileError(path, "FFmpeg has no decoder for its " +
                              (unknown ? std::to_string(parameters.bits_per_coded_sample) + "-bit samples"
                                       : std::string(avcodec_get_name(parameters.codec_id))));
  }
  codec_ = av::own(avcodec_alloc_context3(codec));
  av::check(avcodec_parameters_to_context(codec_.get(), &parameters), path);
  codec_->pkt_timebase = demuxer_.sound().time_base;
  // Some MP3 encoders wrote wrong checksums over sound that is right.
  if (av::is_lossless(codec->id)) codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  av::check(avcodec_open2(codec_.get(), codec, nullptr), path, "its sound cannot be decoded: ");
  if (LIBAVCODEC_VERSION_MAJOR < 60 && codec->id == AV_CODEC_ID_FLAC && codec_->bits_per_raw_sample == 32) {
    throw FileError(path, "32-bit FLAC needs FFmpeg 6 or later; `flac -d` makes a WAV of it");
  }
}

// FFmpeg 9 announces the codebooks of a chained Ogg's next part, but its decoder makes noise of that part.
void Decoder::reopen_for_new_vorbis_headers() {
  std::size_t size = 0;
  std::uint8_t* const headers = av_packet_get_side_data(packet_.get(), AV_PKT_DATA_NEW_EXTRADATA, &size);
  if (headers == nullptr || codec_->codec_id != AV_CODEC_ID_VORBIS) return;
  const av::Owned<AVCodecParameters> parameters = av::own(avcodec_parameters_alloc());
  av::check(avcodec_parameters_copy(parameters.get(), demuxer_.sound().codecpar), demuxer_.file().path());
  av::set_extradata(*parameters, {headers, size});
  av_packet_shrink_side_data(packet_.get(), AV_PKT_DATA_NEW_EXTRADATA, 0);
  open(*parameters);
}

FileError Decoder::error_here(const std::string& what, const std::string& cause) const {
  return {demuxer_.file().path(), what + " at " + fixed(decoded_s_, 2) + " s" + (cause.empty() ? "" : ": " + cause)};
}

FileError Decoder::undecodable_error() const {
  return {demuxer_.file().path(), demuxer_.file().is_pipe()
                                      ? "is damaged, or must be a file because its index comes last"
                                      : "is damaged, or is not audio: none of it can be decoded"};
}

std::optional<Decoder::Piece> Decoder::next(int frames) {
  try {
    if (!receive_frame(frames)) {
      if (!interrupted()) check_end();
      return {};
    }
  } catch (const Demuxer::Damage& damage) {
    if (interrupted()) return {};
    if (decoded_s_ == 0) throw undecodable_error();
    throw error_here(damage.what());
  }
  if (damaged_) throw error_here("is damaged, or has another file joined to it,");
  const double silence_s = silence_before(*frame_);
  decoded_s_ += silence_s + static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
  return Piece{frame_.get(), silence_s};
}

bool Decoder::receive_frame(int frames) {
  while (true) {
    int result = avcodec_receive_frame(codec_.get(), frame_.get());
    if (result >= 0 || result == AVERROR_EOF) return result >= 0;
    if (result == AVERROR(EAGAIN)) {
      const bool more = demuxer_.read(*packet_, frames);
      damaged_ = demuxer_.take_damage() || damaged_;
      reopen_for_new_vorbis_headers();
      result = avcodec_send_packet(codec_.get(), more ? packet_.get() : nullptr);
      if (result == AVERROR_EOF) return false;
    }
    av::throw_if_out_of_memory(result);
    damaged_ = damaged_ || result < 0;
  }
}

// In Ogg and FLAC a timestamp counts samples, so a jump means that some are missing. In the containers of cameras and
// calls it is a time, and a jump is a pause in the sound.
double Decoder::silence_before(const AVFrame& frame) {
  constexpr double longest_pause_s = 3600;
  const double length_s = static_cast<double>(frame.nb_samples) / frame.sample_rate;
  if (frame.pts == AV_NOPTS_VALUE) {
    if (expected_s_) *expected_s_ += length_s;
    return 0;
  }
  const double time_s = static_cast<double>(frame.pts) * av_q2d(demuxer_.sound().time_base);
  if (!expected_s_) expected_s_ = start_s_ = time_s;
  const double late_s = time_s - *expected_s_;
  // Vorbis's timestamps are off by up to a long block where the block size changes.
  const double jitter_s = codec_->codec_id == AV_CODEC_ID_VORBIS ? std::max(2048.0 / frame.sample_rate, 0.05) : 0.03;
  const bool counts_samples = demuxer_.is({"ogg", "flac"});
  const bool pauses = late_s > jitter_s && demuxer_.is({"mov", "matroska", "mpegts", "flv"});
  if ((counts_samples && late_s > jitter_s) || (pauses && late_s > longest_pause_s)) {
    throw error_here("is damaged", fixed(late_s, 2) + " s of it are missing");
  }
  if (counts_samples || pauses || late_s < -1) expected_s_ = time_s;
  *expected_s_ += length_s;
  return pauses ? late_s : 0;
}

void Decoder::check_end() {
  if (damaged_ && decoded_s_ == 0) throw undecodable_error();
  if (const std::optional<double> promised_s = demuxer_.promised_seconds()) {
    // The stated length may count what a lossy encoder added at both ends.
    const double slack_s = demuxer_.is({"flac"}) ? 1e-4 : std::max(0.1, 4096.0 / std::max(codec_->sample_rate, 1));
    if (decoded_s_ < *promised_s - slack_s) {
      throw error_here("is damaged or cut: it ends", "it should last " + fixed(*promised_s, 2) + " s");
    }
    if (demuxer_.is({"flac"})) damaged_ = false;  // every sample is accounted for
  }
  constexpr std::int64_t empty_page_and_tag = 28 + 128;
  if (demuxer_.is({"ogg"}) && decoded_s_ > 0 && (damaged_ || demuxer_.bytes_after_last_packet() > empty_page_and_tag)) {
    throw error_here("is damaged or cut", "its last page is not whole");
  }
}

}  // namespace quell::cli
