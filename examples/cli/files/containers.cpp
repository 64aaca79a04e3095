#include "files/containers.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <cctype>

namespace quell::cli {
namespace {

using Codecs = std::vector<AVCodecID>;

Codecs operator+(Codecs first, const Codecs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Codecs little_endian_pcm() {
  return {AV_CODEC_ID_PCM_U8,    AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S32LE,
          AV_CODEC_ID_PCM_F32LE, AV_CODEC_ID_PCM_F64LE, AV_CODEC_ID_PCM_MULAW, AV_CODEC_ID_PCM_ALAW};
}

std::vector<Container> make_containers() {
  const Codecs little = little_endian_pcm();
  const Codecs big{AV_CODEC_ID_PCM_S8,    AV_CODEC_ID_PCM_S16BE, AV_CODEC_ID_PCM_S24BE, AV_CODEC_ID_PCM_S32BE,
                   AV_CODEC_ID_PCM_F32BE, AV_CODEC_ID_PCM_F64BE, AV_CODEC_ID_PCM_MULAW, AV_CODEC_ID_PCM_ALAW};
  const Codecs xiph{AV_CODEC_ID_VORBIS, AV_CODEC_ID_OPUS};
  const Codecs broadcast{AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3};
  const Codecs apple{AV_CODEC_ID_AAC, AV_CODEC_ID_ALAC};
  const Codecs matroska = Codecs{AV_CODEC_ID_FLAC} + xiph + broadcast + little;
  constexpr bool video = true;
  return {
      {{".wav", ".wave", ".bwf", ".rf64"}, "wav", "wav", little},
      {{".w64"}, "w64", "w64", little},
      {{".aif", ".aiff", ".aifc"}, "aiff", "aiff", big},
      {{".au", ".snd"}, "au", "au", big},
      {{".caf"}, "caf", "caf", big},
      {{".flac"}, "flac", "flac", {AV_CODEC_ID_FLAC}},
      {{".wv"}, "wv", "wv", {AV_CODEC_ID_WAVPACK}},
      {{".ogg", ".oga"}, "ogg", "ogg", xiph},
      {{".opus"}, "ogg", "opus", {AV_CODEC_ID_OPUS}},
      {{".spx"}, "ogg", "spx", {AV_CODEC_ID_SPEEX}},
      {{".mp3"}, "mp3", "mp3", {AV_CODEC_ID_MP3}},
      {{".mp2"}, "mp3", "mp2", {AV_CODEC_ID_MP2}},
      {{".aac"}, "aac", "adts", {AV_CODEC_ID_AAC}},
      {{".ac3"}, "ac3", "ac3", {AV_CODEC_ID_AC3}},
      {{".eac3"}, "eac3", "eac3", {AV_CODEC_ID_EAC3}},
      {{".amr"}, "amr", "amr", {AV_CODEC_ID_AMR_NB, AV_CODEC_ID_AMR_WB}},
      {{".wma"}, "asf", "asf", {AV_CODEC_ID_WMAV2}},
      {{".mp4", ".m4v"}, "mov", "mp4", apple + broadcast, video},
      {{".m4a", ".m4b"}, "mov", "ipod", apple},
      {{".mov"}, "mov", "mov", apple + big, video},
      {{".3gp", ".3ga"}, "mov", "3gp", {AV_CODEC_ID_AAC}, video},
      {{".mkv"}, "matroska", "matroska", matroska, video},
      {{".mka"}, "matroska", "matroska", matroska},
      {{".webm", ".weba"}, "matroska", "webm", {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS}, video},
      {{".ogv"}, "ogg", "ogv", xiph, video},
      {{".avi"}, "avi", "avi", little + Codecs{AV_CODEC_ID_MP3, AV_CODEC_ID_AC3}, video},
      {{".wmv"}, "asf", "asf", {AV_CODEC_ID_WMAV2}, video},
      {{".flv"}, "flv", "flv", {AV_CODEC_ID_AAC}, video},
      {{".ts", ".mts", ".m2ts"}, "mpegts", "mpegts", broadcast, video},
      {{".mpg", ".mpeg"}, "mpeg"},
      {{".sph"}, "nistsphere"},
      {{".sox"}, "sox"},
      {{".voc"}, "voc"},
      {{".ircam", ".sf"}, "ircam"},
      {{".gsm"}, "gsm"},
      {{".ape"}, "ape"},
      {{".tta"}, "tta"},
      {{".mpc"}, "mpc8"},
      {{".dts"}, "dts"},
      {{".dss"}, "dss"},
  };
}

template <class Test>
const Container* first_container(Test test) {
  static const std::vector<Container> containers = make_containers();
  const auto found = std::find_if(containers.begin(), containers.end(), test);
  return found == containers.end() ? nullptr : &*found;
}

}  // namespace

const Container* container_named_by(const Path& path) {
  const std::string extension = lowercase_extension(path);
  return first_container([&](const Container& container) {
    return std::find(container.extensions.begin(), container.extensions.end(), extension) != container.extensions.end();
  });
}

const Container* container_read_by(const AVInputFormat& demuxer) {
  return first_container([&](const Container& container) { return reads(demuxer, container); });
}

const Container& raw_container() {
  static const Container raw{{".raw", ".pcm"}, "data", "data", little_endian_pcm()};
  return raw;
}

bool reads(const AVInputFormat& demuxer, const Container& container) { return is_named(demuxer, {container.demuxer}); }

bool is_named(const AVInputFormat& demuxer, std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(), [&](const char* name) { return av_match_name(name, demuxer.name); });
}

std::string lowercase_extension(const Path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

}  // namespace quell::cli
