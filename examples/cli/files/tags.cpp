#include "files/tags.hpp"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/base64.h>
}

#include <array>
#include <cstdio>

namespace quell::cli {
namespace {

std::string tag(const AVDictionary* tags, const char* key) {
  const AVDictionaryEntry* const entry = av_dict_get(tags, key, nullptr, 0);
  return entry != nullptr ? entry->value : "";
}

void add_all(const AVDictionary* tags, std::map<std::string, std::string>& text) {
  constexpr const char* about_encoding =
      "encoder,software,major_brand,minor_version,compatible_brands,iTunSMPB,duration";
  for (const AVDictionaryEntry* entry = nullptr;
       (entry = av_dict_get(tags, "", entry, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
    if (av_match_name(entry->key, about_encoding) == 0 && *entry->value != 0) text[entry->key] = entry->value;
  }
}

bool muxer_is(const AVFormatContext& muxer, const char* names) {
  return av_match_name(muxer.oformat->name, names) != 0;
}

std::span<AVChapter* const> chapters_of(const AVFormatContext& format) { return {format.chapters, format.nb_chapters}; }

std::string mime_type(const AVStream& picture) {
  const AVCodecDescriptor* const about = avcodec_descriptor_get(picture.codecpar->codec_id);
  return about != nullptr && about->mime_types != nullptr ? about->mime_types[0] : "application/octet-stream";
}

/// FLAC's picture block (RFC 9639, section 8.8) in base 64, which is how Ogg holds a picture. FFmpeg only reads it.
std::string picture_comment(const AVStream& picture) {
  constexpr int front_cover = 3;
  std::string block;
  const auto number = [&](std::int64_t value) {
    for (const int shift : {24, 16, 8, 0}) block += static_cast<char>(value >> shift);
  };
  const auto text = [&](std::string_view bytes) {
    number(std::ssize(bytes));
    block += bytes;
  };
  number(front_cover);
  text(mime_type(picture));
  text(tag(picture.metadata, "title"));
  for (const int size : {picture.codecpar->width, picture.codecpar->height, 0, 0}) number(size);
  text({reinterpret_cast<const char*>(picture.attached_pic.data), static_cast<std::size_t>(picture.attached_pic.size)});

  std::string comment(AV_BASE64_SIZE(block.size()), '\0');
  av_base64_encode(comment.data(), static_cast<int>(comment.size()),
                   reinterpret_cast<const std::uint8_t*>(block.data()), static_cast<int>(block.size()));
  return comment;
}

/// Matroska would make a picture's stream into a video track.
void attach(const AVStream& picture, AVFormatContext& muxer) {
  AVStream* const stream = avformat_new_stream(&muxer, nullptr);
  const auto size = static_cast<std::size_t>(picture.attached_pic.size);
  if (stream == nullptr) throw std::bad_alloc();
  stream->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
  av::set_extradata(*stream->codecpar, {picture.attached_pic.data, size});
  const std::string type = mime_type(picture);
  av_dict_set(&stream->metadata, "mimetype", type.c_str(), 0);
  av_dict_set(&stream->metadata, "filename", ("cover." + type.substr(type.find('/') + 1)).c_str(), 0);
  av_dict_copy(&stream->metadata, picture.metadata, 0);
}

}  // namespace

AVStream& add_copy_of(const AVStream& from, AVFormatContext& muxer) {
  AVStream* const to = avformat_new_stream(&muxer, nullptr);
  if (to == nullptr || avcodec_parameters_copy(to->codecpar, from.codecpar) < 0) throw std::bad_alloc();
  // The tag can matter to a player (hvc1 or hev1), but each format has its own.
  const auto* const tags = muxer.oformat->codec_tag;
  if (tags == nullptr || av_codec_get_id(tags, from.codecpar->codec_tag) != from.codecpar->codec_id)
    to->codecpar->codec_tag = 0;
  to->time_base = from.time_base;
  to->avg_frame_rate = from.avg_frame_rate;
  to->sample_aspect_ratio = from.sample_aspect_ratio;
  if (from.sample_aspect_ratio.num != 0) to->codecpar->sample_aspect_ratio = from.sample_aspect_ratio;  // must agree
  to->disposition = from.disposition;
  av_dict_copy(&to->metadata, from.metadata, 0);
  av::copy_side_data(from, *to);
  return *to;
}

Tags::Tags(const Demuxer& source) : source_(source) {
  add_all(source.format().metadata, text_);
  if (source.is({"ogg"})) add_all(source.sound().metadata, text_);
  for (const AVStream* const stream : av::streams_of(source.format())) {
    if (av::is_picture(*stream)) pictures_.push_back(stream);
  }
}

std::vector<av::Owned<AVPacket>> Tags::give_to(AVFormatContext& muxer, av::Options& options) const {
  for (const auto& [key, value] : text_) av_dict_set(&muxer.metadata, key.c_str(), value.c_str(), 0);
  const bool is_ogg = muxer_is(muxer, "ogg,opus,spx,ogv");
  is_ogg || muxer_is(muxer, "flac") ? give_chapters_as_comments(muxer) : give_chapters(muxer);
  if (!empty()) options.set("write_id3v2", "1");
  if (text_.contains("time_reference")) options.set("write_bext", "1");
  // A phone's tags need QuickTime's kind of list, in which players do not look for a cover.
  const bool from_phone =
      std::any_of(text_.begin(), text_.end(), [](const auto& entry) { return entry.first.starts_with("com."); });
  if (from_phone && pictures_.empty() && !muxer_is(muxer, "ipod")) options.set("movflags", "+use_metadata_tags");

  std::vector<av::Owned<AVPacket>> packets;
  for (const AVStream* const picture : pictures_) {
    const AVCodecID codec = picture->codecpar->codec_id;
    const bool is_common = (codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_PNG) && picture->codecpar->width > 0;
    if (is_ogg) {
      av_dict_set(&muxer.metadata, "METADATA_BLOCK_PICTURE", picture_comment(*picture).c_str(), AV_DICT_DONT_OVERWRITE);
    } else if (muxer_is(muxer, "matroska")) {
      attach(*picture, muxer);
    } else if (is_common && muxer_is(muxer, "mp3,flac,aiff,mp4,ipod")) {
      packets.push_back(av::own(av_packet_clone(&picture->attached_pic)));
      packets.back()->stream_index = add_copy_of(*picture, muxer).index;
      packets.back()->pts = packets.back()->dts = 0;
    }
  }
  return packets;
}

void Tags::give_chapters(AVFormatContext& muxer) const {
  const auto chapters = chapters_of(source_.format());
  if (chapters.empty()) return;
  muxer.chapters = static_cast<AVChapter**>(av_calloc(chapters.size(), sizeof(AVChapter*)));
  for (const AVChapter* const chapter : chapters) {
    auto* const copy = muxer.chapters != nullptr ? static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter))) : nullptr;
    if (copy == nullptr) throw std::bad_alloc();
    muxer.chapters[muxer.nb_chapters++] = copy;
    *copy = {muxer.nb_chapters, chapter->time_base, chapter->start, std::max(chapter->start, chapter->end), nullptr};
    av_dict_copy(&copy->metadata, chapter->metadata, 0);
  }
}

// FFmpeg writes none to FLAC, and version 5.1 rounds the seconds of those in Ogg.
void Tags::give_chapters_as_comments(AVFormatContext& muxer) const {
  int number = 0;
  for (const AVChapter* const chapter : chapters_of(source_.format())) {
    const auto ms = static_cast<int>(av_rescale_q(chapter->start, chapter->time_base, {1, 1000}));
    std::array<char, 32> key{};
    std::array<char, 32> time{};
    std::snprintf(key.data(), key.size(), "CHAPTER%03d", number++);
    std::snprintf(time.data(), time.size(), "%02d:%02d:%06.3f", ms / 3'600'000, ms / 60'000 % 60, ms % 60'000 / 1000.0);
    av_dict_set(&muxer.metadata, key.data(), time.data(), 0);
    const std::string title = tag(chapter->metadata, "title");
    if (!title.empty()) av_dict_set(&muxer.metadata, (key.data() + std::string("NAME")).c_str(), title.c_str(), 0);
  }
}

std::vector<std::string> Tags::missing_from(const Tags& other) const {
  std::vector<std::string> missing;
  for (const auto& entry : text_) {
    // Formats spell keys, and dates, in their own ways.
    const bool kept = std::any_of(other.text_.begin(), other.text_.end(), [&](const auto& theirs) {
      return av_strcasecmp(theirs.first.c_str(), entry.first.c_str()) == 0 || theirs.second == entry.second;
    });
    if (!kept) missing.push_back("the tag " + entry.first);
  }
  if (other.source_.format().nb_chapters < source_.format().nb_chapters) missing.emplace_back("chapters");
  if (other.pictures_.size() < pictures_.size()) missing.emplace_back("a picture");
  return missing;
}

}  // namespace quell::cli
