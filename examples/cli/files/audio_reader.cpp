#include "files/audio_reader.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <cmath>

namespace quell::cli {
namespace {

/// Opus always decodes at 48 kHz, but in Ogg its header tells the rate that went in.
int original_rate(const Demuxer& demuxer, int decoded_rate) {
  constexpr int rate_at = 12;
  const AVCodecParameters& codec = *demuxer.sound().codecpar;
  if (codec.codec_id != AV_CODEC_ID_OPUS || !demuxer.is({"ogg"}) || codec.extradata_size < rate_at + 4) {
    return decoded_rate;
  }
  const auto original = AV_RL32(codec.extradata + rate_at);
  for (const int rate : {8000, 12000, 16000, 24000}) {
    if (original > 0 && original <= static_cast<unsigned>(rate)) return rate;
  }
  return decoded_rate;
}

av::SampleShape shape(const AVChannelLayout& layout, int format, int rate) {
  const bool named = layout.order == AV_CHANNEL_ORDER_NATIVE;
  return {named ? layout : av::unnamed_channels(layout.nb_channels), static_cast<AVSampleFormat>(format), rate};
}

void require_within_limits(const av::SampleShape& sound, const Path& path) {
  if (sound.rate < 4000 || sound.rate > 384000) throw FileError(path, "the sample rate must be from 4000 to 384000 Hz");
  if (sound.layout.nb_channels < 1 || sound.layout.nb_channels > 64) {
    throw FileError(path, "there must be from 1 to 64 channels");
  }
}

}  // namespace

AudioReader::AudioReader(const Path& path, const ReadOptions& options) : demuxer_(path, options.raw) {
  if (options.keep_other_streams) demuxer_.keep_other_packets();
  // A header may understate the sound: HE-AAC's gives half the rate.
  if (!demuxer_.has_plain_samples()) waiting_ = decoder_.next(1);
  ended_ = !demuxer_.has_plain_samples() && !waiting_;
  const AVCodecContext& codec = decoder_.codec();
  source_ = waiting_ ? shape(waiting_->frame->ch_layout, waiting_->frame->format, waiting_->frame->sample_rate)
                     : shape(codec.ch_layout, codec.sample_fmt, codec.sample_rate);
  if (ended_ && source_.rate == 0) throw FileError(path, "its format is not recognised as audio or video");
  require_within_limits(source_, path);
  sample_rate_ = options.sample_rate > 0 ? options.sample_rate : original_rate(demuxer_, source_.rate);
  if (!ended_) converter_ = av::make_converter(source_, {source_.layout, AV_SAMPLE_FMT_FLT, sample_rate_}, path);
}

std::span<const float> AudioReader::read(int frames) {
  const auto wanted = static_cast<std::size_t>(frames) * static_cast<std::size_t>(channels());
  if (end_ - begin_ < wanted && begin_ > 0) {
    std::copy(samples_.data() + begin_, samples_.data() + end_, samples_.data());
    end_ -= std::exchange(begin_, 0);
  }
  while (end_ - begin_ < wanted && !ended_) {
    if (!waiting_) waiting_ = decoder_.next(frames);
    ended_ = !waiting_;
    ended_ ? convert(nullptr) : take_from_waiting();
  }
  const std::span<const float> block(samples_.data() + begin_, std::min(wanted, end_ - begin_));
  begin_ += block.size();
  frames_read_ += std::ssize(block) / channels();
  return block;
}

// A pause comes out a second at a time, so that a long one takes no memory.
void AudioReader::take_from_waiting() {
  if (waiting_->silence_s > 0) {
    const double seconds = std::min(waiting_->silence_s, 1.0);
    const std::int64_t frames = std::llround(seconds * sample_rate_);
    std::fill_n(room_for(frames), frames * channels(), 0.0F);
    end_ += static_cast<std::size_t>(frames * channels());
    waiting_->silence_s -= seconds;
    return;
  }
  const AVFrame& frame = *waiting_->frame;
  if (frame.sample_rate != source_.rate) {
    throw decoder_.error_here("its rate changes", "from " + std::to_string(source_.rate) + " to " +
                                                      std::to_string(frame.sample_rate) + " Hz");
  }
  if (frame.ch_layout.nb_channels != channels()) throw decoder_.error_here("its number of channels changes");
  if (frame.format != source_.format) throw decoder_.error_here("its bit depth changes");
  convert(&frame);
  waiting_.reset();
}

/// With no frame, it takes what a resampler has held back.
void AudioReader::convert(const AVFrame* frame) {
  const int count = frame != nullptr ? frame->nb_samples : 0;
  const int most = swr_get_out_samples(converter_.get(), count);
  auto* to = reinterpret_cast<std::uint8_t*>(room_for(most));
  auto** const from = frame != nullptr ? const_cast<const std::uint8_t**>(frame->extended_data) : nullptr;
  end_ +=
      static_cast<std::size_t>(av::check(swr_convert(converter_.get(), &to, most, from, count), path()) * channels());
}

float* AudioReader::room_for(std::int64_t frames) {
  samples_.resize(std::max(samples_.size(), end_ + static_cast<std::size_t>(frames * channels())));
  return samples_.data() + end_;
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
