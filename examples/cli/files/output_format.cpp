#include "files/output_format.hpp"

namespace quell::cli {
namespace {

template <class List, class Value>
bool contains(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

const Container& choose_container(const Path& path, bool is_stream, const Demuxer& source) {
  const std::string extension = lowercase_extension(path);
  const bool is_raw = &source.container() == &raw_container();
  if (is_raw && (extension.empty() || contains(raw_container().extensions, extension))) return raw_container();
  if (extension.empty()) return is_stream ? *container_named_by("-.wav") : source.container();
  if (const Container* const named = container_named_by(path)) return *named;
  throw FileError(path,
                  "cannot write " + extension + "; use .wav, .flac, .aiff, .ogg, .opus, .mp3, .m4a, .mp4 or .mkv");
}

AVCodecID deep_enough_pcm(const Container& container, int bits, bool floating_point) {
  const auto found = std::find_if(container.codecs.begin(), container.codecs.end(), [&](AVCodecID codec) {
    return av::is_floating_point(codec) == floating_point && av_get_bits_per_sample(codec) >= bits;
  });
  return found != container.codecs.end() ? *found : deep_enough_pcm(container, 32, floating_point);
}

/// Best first.
std::vector<AVCodecID> candidate_codecs(const Path& path, bool is_stream, const Container& container,
                                        const AudioReader& source, bool needs_headroom) {
  const AVCodecID own = source.demuxer().sound().codecpar->codec_id;
  const bool takes_pcm = !container.codecs.empty() && av::is_pcm(container.codecs.front());
  if (needs_headroom && takes_pcm) return {deep_enough_pcm(container, 32, true)};

  const bool same_kind = source.demuxer().is({container.demuxer}) && !is_stream &&
                         (!path.has_extension() || &container == container_named_by(source.path()) || takes_pcm);
  std::vector<AVCodecID> codecs;
  if (same_kind || contains(container.codecs, own)) codecs.push_back(own);
  if (takes_pcm) codecs.push_back(deep_enough_pcm(container, bits_of(source), av::is_floating_point(own)));
  codecs.insert(codecs.end(), container.codecs.begin(), container.codecs.end());
  return codecs;
}

int choose_rate(const std::vector<int>& rates, int wanted) {
  if (rates.empty()) return wanted;
  return *std::min_element(rates.begin(), rates.end(), [&](int a, int b) {
    return std::pair(a < wanted, std::abs(a - wanted)) < std::pair(b < wanted, std::abs(b - wanted));
  });
}

AVChannelLayout layout_of(std::uint64_t speakers) {
  AVChannelLayout layout{};
  av_channel_layout_from_mask(&layout, speakers);
  return layout;
}

/// These encoders list none, and take the speakers from the number of channels.
std::vector<AVChannelLayout> unlisted_layouts(AVCodecID codec) {
  std::vector<std::uint64_t> masks{AV_CH_LAYOUT_MONO,         AV_CH_LAYOUT_STEREO,       AV_CH_LAYOUT_SURROUND,
                                   AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_7POINT1};
  if (codec == AV_CODEC_ID_VORBIS || codec == AV_CODEC_ID_OPUS) {
    masks.insert(masks.end(), {AV_CH_LAYOUT_QUAD, AV_CH_LAYOUT_6POINT1});
  } else if (codec == AV_CODEC_ID_AAC) {
    masks.push_back(AV_CH_LAYOUT_4POINT0);
  } else {
    return {};
  }
  std::vector<AVChannelLayout> layouts;
  std::transform(masks.begin(), masks.end(), std::back_inserter(layouts), layout_of);
  return layouts;
}

/// Formats disagree on whether a single pair of surround speakers is at the sides or at the back.
bool has_speakers(std::uint64_t offered, std::uint64_t wanted) {
  constexpr std::uint64_t sides = AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT;
  constexpr std::uint64_t backs = AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT;
  const bool one_pair = (wanted & (sides | backs)) == sides || (wanted & (sides | backs)) == backs;
  return (wanted & ~offered) == 0 || (one_pair && ((wanted ^ sides ^ backs) & ~offered) == 0);
}

/// The source's own, or else the smallest that has all of its speakers; the others stay silent.
std::optional<AVChannelLayout> choose_layout(AVCodecID codec, std::vector<AVChannelLayout> offered,
                                             AVChannelLayout own) {
  if (own.nb_channels <= 2) av_channel_layout_default(&own, own.nb_channels);
  const bool lists_none = offered.empty();
  if (lists_none) offered = unlisted_layouts(codec);
  const bool named = own.order == AV_CHANNEL_ORDER_NATIVE;
  if (offered.empty()) return own;
  std::erase_if(offered, [&](const AVChannelLayout& layout) {
    return named ? !has_speakers(layout.u.mask, own.u.mask) : layout.nb_channels != own.nb_channels;
  });
  const auto best = std::min_element(offered.begin(), offered.end(), [&](const auto& a, const auto& b) {
    return std::pair(a.nb_channels, a.u.mask != own.u.mask) < std::pair(b.nb_channels, b.u.mask != own.u.mask);
  });
  if (best != offered.end()) return *best;
  return lists_none && (!named || codec == AV_CODEC_ID_AAC) ? std::optional(own) : std::nullopt;
}

AVSampleFormat choose_sample_format(const std::vector<AVSampleFormat>& formats, int bits, bool lossless) {
  const auto cost = [&](AVSampleFormat format) {
    const int size = 8 * av_get_bytes_per_sample(format);
    const bool is_float = av_get_packed_sample_fmt(format) == AV_SAMPLE_FMT_FLT;
    return std::tuple(is_float == lossless, size < bits, std::abs(size - bits));
  };
  return *std::min_element(formats.begin(), formats.end(), [&](auto a, auto b) { return cost(a) < cost(b); });
}

int stored_bits(AVCodecID codec, AVSampleFormat format, const AudioReader& source) {
  if (av::is_pcm(codec) && av::is_lossless(codec)) return av_get_bits_per_sample(codec);
  const int size = 8 * av_get_bytes_per_sample(format);
  if (size != 32 || !av::is_lossless(codec)) return size;
  // Few programs read 32-bit FLAC, so only such a file gets one.
  const bool was_so = codec == source.decoder().codec().codec_id && bits_of(source) == 32;
  return was_so && codec != AV_CODEC_ID_ALAC ? 32 : 24;
}

std::int64_t choose_bit_rate(AVCodecID codec, const av::SampleShape& samples, const AudioReader& source) {
  constexpr int richest_per_channel = 256'000;  // libopus refuses more
  constexpr int first_high_efficiency_aac = 4;  // these profiles need half the bits of the one that can be written
  const int channels = samples.layout.nb_channels;
  const std::int64_t ample = std::min(96'000, 4 * samples.rate) * channels;
  const AVCodecContext& own = source.decoder().codec();
  if (av::is_lossless(own.codec_id) || source.demuxer().has_plain_samples()) return ample;

  std::int64_t rate = source.demuxer().sound().codecpar->bit_rate;
  if (source.file().can_reopen()) rate = std::max(rate, measure_bit_rate(source.path()));
  const bool alike = codec == own.codec_id && !(codec == AV_CODEC_ID_AAC && own.profile >= first_high_efficiency_aac);
  if (rate == 0 || !alike) rate = std::max(rate, ample);
  return codec == AV_CODEC_ID_OPUS ? std::clamp<std::int64_t>(rate, 6000, richest_per_channel * channels) : rate;
}

}  // namespace

int bits_of(const AudioReader& source) {
  const AVCodecContext& codec = source.decoder().codec();
  if (!av::is_lossless(codec.codec_id)) return 16;
  if (av::is_pcm(codec.codec_id)) return av_get_bits_per_sample(codec.codec_id);
  return codec.bits_per_raw_sample > 0 ? codec.bits_per_raw_sample : 8 * av_get_bytes_per_sample(codec.sample_fmt);
}

OutputFormat choose_output_format(const Path& path, bool is_stream, const AudioReader& source,
                                  const WriteOptions& options) {
  const Container& container = choose_container(path, is_stream, source.demuxer());
  const AVCodec* encoder = nullptr;
  for (const AVCodecID codec : candidate_codecs(path, is_stream, container, source, options.needs_headroom)) {
    if (encoder == nullptr) encoder = av::encoder_of(codec);
  }
  if (encoder == nullptr) throw cannot_write(path);

  av::EncoderLimits limits = av::limits_of(*encoder);
  // Outside Ogg, FFmpeg 5.1 misstates Opus's delay at any other rate.
  if (encoder->id == AV_CODEC_ID_OPUS && std::string_view(container.demuxer) != "ogg") limits.rates = {48000};
  const std::optional<AVChannelLayout> layout = choose_layout(encoder->id, limits.layouts, source.layout());
  if (!layout)
    throw FileError(path, "this format cannot hold the input's " + std::to_string(source.channels()) + " channels");
  const bool lossless = av::is_lossless(encoder->id);
  const av::SampleShape samples{*layout, choose_sample_format(limits.formats, bits_of(source), lossless),
                                choose_rate(limits.rates, source.sample_rate())};
  const bool fixed_rate = lossless || av_get_bits_per_sample(encoder->id) > 0;
  const std::int64_t bit_rate = fixed_rate             ? 0
                                : options.bit_rate > 0 ? options.bit_rate
                                                       : choose_bit_rate(encoder->id, samples, source);
  const bool states_no_delay = source.demuxer().is({"aac", "ac3", "eac3", "amr", "wav", "avi"}) ||
                               (source.demuxer().is({"mp3"}) && encoder->id == AV_CODEC_ID_MP2);
  const bool hides_delay =
      states_no_delay && source.demuxer().is({container.demuxer}) && encoder->id == source.decoder().codec().codec_id;
  return {&container, encoder,
          samples,    stored_bits(encoder->id, samples.format, source),
          bit_rate,   bit_rate > 0 && options.bit_rate > 0,
          hides_delay};
}

}  // namespace quell::cli
