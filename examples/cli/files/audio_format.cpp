#include "files/audio_format.hpp"

#include <cctype>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace quell::cli {
namespace {

/// An extension may fix the encoding as well as the container.
const std::map<std::string, int>& formats_by_extension() {
  static const std::map<std::string, int> formats{
      {".wav", SF_FORMAT_WAV},   {".wave", SF_FORMAT_WAV},
      {".rf64", SF_FORMAT_RF64}, {".w64", SF_FORMAT_W64},
      {".aif", SF_FORMAT_AIFF},  {".aiff", SF_FORMAT_AIFF},
      {".aifc", SF_FORMAT_AIFF}, {".au", SF_FORMAT_AU},
      {".snd", SF_FORMAT_AU},    {".caf", SF_FORMAT_CAF},
      {".flac", SF_FORMAT_FLAC}, {".sph", SF_FORMAT_NIST},
      {".ogg", SF_FORMAT_OGG},   {".opus", SF_FORMAT_OGG | SF_FORMAT_OPUS},
      {".oga", SF_FORMAT_OGG},   {".mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
  };
  return formats;
}

std::string lowercase_extension(const Path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

/// Best first.
std::vector<int> encodings_for(const SF_INFO& input) {
  const int bits = is_floating_point(input) ? 32 : integer_bits(input);
  std::vector<int> encodings;
  if (bytes_per_sample(input) > 0 || container_of(input) == SF_FORMAT_OGG) encodings.push_back(encoding_of(input));
  if (bits == 8) encodings.insert(encodings.end(), {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8});
  if (bits > 16) encodings.push_back(SF_FORMAT_PCM_24);
  encodings.insert(encodings.end(), {SF_FORMAT_PCM_16, SF_FORMAT_VORBIS});
  return encodings;
}

}  // namespace

bool is_wav(const SF_INFO& info) {
  const int container = container_of(info);
  return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64;
}

bool is_floating_point(const SF_INFO& info) {
  return encoding_of(info) == SF_FORMAT_FLOAT || encoding_of(info) == SF_FORMAT_DOUBLE;
}

int bytes_per_sample(const SF_INFO& info) {
  static const std::map<int, int> bytes{
      {SF_FORMAT_PCM_S8, 1}, {SF_FORMAT_PCM_U8, 1}, {SF_FORMAT_ULAW, 1},  {SF_FORMAT_ALAW, 1},   {SF_FORMAT_PCM_16, 2},
      {SF_FORMAT_PCM_24, 3}, {SF_FORMAT_PCM_32, 4}, {SF_FORMAT_FLOAT, 4}, {SF_FORMAT_DOUBLE, 8},
  };
  const auto found = bytes.find(encoding_of(info));
  return found == bytes.end() ? 0 : found->second;
}

int integer_bits(const SF_INFO& info) {
  if (is_floating_point(info) || container_of(info) == SF_FORMAT_OGG || container_of(info) == SF_FORMAT_MPEG) return 0;
  static const std::map<int, int> bits{
      {SF_FORMAT_PCM_S8, 8},   {SF_FORMAT_PCM_U8, 8},   {SF_FORMAT_PCM_24, 24},  {SF_FORMAT_PCM_32, 32},
      {SF_FORMAT_ALAC_20, 20}, {SF_FORMAT_ALAC_24, 24}, {SF_FORMAT_ALAC_32, 32},
  };
  const auto found = bits.find(encoding_of(info));
  return found == bits.end() ? 16 : found->second;
}

bool has_audio_extension(const Path& path) {
  static const std::set<std::string> unreadable{".aac", ".ac3", ".amr", ".ape", ".m4a", ".m4b", ".wma", ".wv"};
  const std::string extension = lowercase_extension(path);
  return formats_by_extension().contains(extension) || unreadable.contains(extension);
}

SF_INFO output_format(const Path& path, const SF_INFO& input) {
  const std::string extension = lowercase_extension(path);
  const auto named = formats_by_extension().find(extension);
  if (named == formats_by_extension().end() && !extension.empty()) {
    throw FileError(path,
                    "cannot write " + extension + "; use .wav, .flac, .aiff, .ogg, .opus, .mp3, .au, .caf or .w64");
  }
  SF_INFO output = input;
  if (!extension.empty() && !(named->second == SF_FORMAT_WAV && is_wav(input))) output.format = named->second;
  if (output.format == container_of(input)) output.format = input.format;
  if (encoding_of(output) == 0) {
    const int container = output.format;
    for (const int encoding : encodings_for(input)) {
      output.format = container | encoding;
      if (sf_format_check(&output) != 0) break;
    }
  }

  if (sf_format_check(&output) == 0) output.format &= ~SF_FORMAT_ENDMASK;  // it reads more byte orders than it writes

  // Plain WAV and AIFF end at 4 GiB. An unknown length counts as too long.
  const bool too_long = static_cast<double>(input.frames) * input.channels * bytes_per_sample(output) > 4.29e9;
  if (too_long && is_wav(output)) output.format = SF_FORMAT_RF64 | encoding_of(output);
  if (sf_format_check(&output) == 0) throw FileError(path, "this format cannot hold the input's rate and channels");
  return output;
}

SF_INFO stream_format(const SF_INFO& input) {
  SF_INFO output = input;
  const int bits = integer_bits(input);
  const int encoding = is_floating_point(input) ? encoding_of(input)
                       : bits == 8              ? SF_FORMAT_PCM_U8
                       : bits == 32             ? SF_FORMAT_PCM_32
                       : bits > 16              ? SF_FORMAT_PCM_24
                                                : SF_FORMAT_PCM_16;
  output.format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | encoding;
  return output;
}

}  // namespace quell::cli
