#include "files/encoder.hpp"

#include <array>
#include <limits>

namespace quell::cli {
namespace {

int planes_of(const AVFrame& frame) {
  return av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0 ? frame.ch_layout.nb_channels : 1;
}

/// Encoders cut the low byte off, which would leave an offset.
void round_to_24_bits(AVFrame& frame) {
  constexpr std::int32_t half_step = 128;
  const int count = frame.nb_samples * frame.ch_layout.nb_channels / planes_of(frame);
  for (int plane = 0; plane < planes_of(frame); ++plane) {
    auto* const samples = reinterpret_cast<std::int32_t*>(frame.extended_data[plane]);
    for (int i = 0; i < count; ++i) {
      samples[i] = std::min(samples[i], std::numeric_limits<std::int32_t>::max() - half_step) + half_step;
    }
  }
}

}  // namespace

Encoder::Encoder(Path path, const OutputFormat& format, const AudioReader& source, PacketHandler on_packet)
    : path_(std::move(path)),
      source_channels_(source.channels()),
      bits_(format.bits),
      on_packet_(std::move(on_packet)) {
  int result = open(format, false);
  // Vorbis has a narrow range of bit rates for each sample rate, and no way to ask for it.
  if (result < 0 && format.encoder->id == AV_CODEC_ID_VORBIS && !format.bit_rate_is_asked) result = open(format, true);
  av::throw_if_out_of_memory(result);
  if (result < 0) {
    throw FileError(
        path_, std::string(avcodec_get_name(format.encoder->id)) + " cannot hold " + std::to_string(source_channels_) +
                   " channels at " + std::to_string(format.samples.rate) + " Hz" +
                   (format.bit_rate > 0 ? " in " + std::to_string(format.bit_rate / 1000) + " kbit/s" : ""));
  }
  // As many channels are the same speakers in the same order, by whatever names.
  const bool as_many = source_channels_ == format.samples.layout.nb_channels;
  const av::SampleShape from{as_many ? format.samples.layout : source.layout(), AV_SAMPLE_FMT_FLT,
                             source.sample_rate()};
  converter_ = av::make_converter(from, format.samples, path_);

  capacity_ = codec_->frame_size > 0 ? codec_->frame_size : 32768 / source_channels_;
  frame_->format = format.samples.format;
  frame_->ch_layout = format.samples.layout;
  frame_->sample_rate = format.samples.rate;
  frame_->nb_samples = capacity_;
  av::check(av_frame_get_buffer(frame_.get(), 0), path_);
  keep_in_place(format);
}

// Without this, each pass through quell would move the sound by a frame.
void Encoder::keep_in_place(const OutputFormat& format) {
  if (format.hides_delay) {
    sent_ = codec_->initial_padding;
    swr_drop_output(converter_.get(), codec_->initial_padding);
  } else if (codec_->codec_id == AV_CODEC_ID_WMAV1 || codec_->codec_id == AV_CODEC_ID_WMAV2) {
    sent_ = -capacity_;  // its decoder skips a frame more than its encoder adds
    av_samples_set_silence(frame_->extended_data, 0, capacity_, frame_->ch_layout.nb_channels, codec_->sample_fmt);
    filled_ = capacity_;
  }
}

int Encoder::open(const OutputFormat& format, bool by_quality) {
  constexpr int ample_vorbis_quality = 6;
  constexpr int most_opus_speakers = 8;
  codec_ = av::own(avcodec_alloc_context3(format.encoder));
  codec_->sample_fmt = format.samples.format;
  codec_->sample_rate = format.samples.rate;
  codec_->ch_layout = format.samples.layout;
  codec_->time_base = {1, format.samples.rate};
  codec_->bit_rate = by_quality ? 0 : format.bit_rate;
  codec_->flags |= AV_CODEC_FLAG_BITEXACT | (by_quality ? AV_CODEC_FLAG_QSCALE : 0);
  if (by_quality) codec_->global_quality = ample_vorbis_quality * FF_QP2LAMBDA;
  if (av::is_lossless(format.encoder->id)) codec_->bits_per_raw_sample = format.bits;
  codec_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // 32-bit FLAC; a build without libvorbis or libopus
  av::Options options;
  if (format.samples.layout.nb_channels > most_opus_speakers) options.set("mapping_family", "255");
  return avcodec_open2(codec_.get(), format.encoder, options.get());
}

void Encoder::write(std::span<const float> samples) {
  while (!samples.empty()) {
    const auto frames = std::min<std::ptrdiff_t>(std::ssize(samples) / source_channels_, capacity_ - filled_);
    // A resampler may make more than fits, and gives the rest when it is called with no samples.
    for (auto count = static_cast<int>(frames); fill_frame(samples.data(), count); count = 0) send_frame();
    samples = samples.subspan(static_cast<std::size_t>(frames * source_channels_));
  }
  if (codec_->frame_size == 0) send_frame();  // live sound must not wait for a full one
}

void Encoder::finish() {
  while (fill_frame(nullptr, 0)) send_frame();
  send_frame();
  send(nullptr);
}

/// Returns whether the frame is full.
bool Encoder::fill_frame(const float* samples, int frames) {
  const int planes = planes_of(*frame_);
  const int offset = filled_ * av_get_bytes_per_sample(codec_->sample_fmt) * frame_->ch_layout.nb_channels / planes;
  std::array<std::uint8_t*, 64> to{};
  std::transform(frame_->extended_data, frame_->extended_data + planes, to.begin(),
                 [&](std::uint8_t* plane) { return plane + offset; });
  const auto* from = reinterpret_cast<const std::uint8_t*>(samples);
  filled_ += av::check(
      swr_convert(converter_.get(), to.data(), capacity_ - filled_, samples != nullptr ? &from : nullptr, frames),
      path_);
  return filled_ == capacity_;
}

void Encoder::send_frame() {
  if (filled_ == 0) return;
  frame_->nb_samples = filled_;
  frame_->pts = sent_;
  sent_ += std::exchange(filled_, 0);
  if (bits_ == 24) round_to_24_bits(*frame_);
  send(frame_.get());
  frame_->nb_samples = capacity_;
  av::check(av_frame_make_writable(frame_.get()), path_);
}

void Encoder::send(const AVFrame* frame) {
  av::check(avcodec_send_frame(codec_.get(), frame), path_, "cannot be encoded: ");
  while (true) {
    const int result = avcodec_receive_packet(codec_.get(), packet_.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
    av::check(result, path_, "cannot be encoded: ");
    on_packet_(*packet_);
  }
}

}  // namespace quell::cli
