#pragma once

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace quell::cli {

using Path = std::filesystem::path;

inline constexpr int exit_ok = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

/// Text from outside, made safe for one line of a terminal.
inline std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

inline std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

/// What went wrong with one file.
class FileError : public std::runtime_error {
 public:
  FileError(const Path& path, const std::string& cause)
      : std::runtime_error(path.string() + ": " + cause), cause_(cause) {}
  const char* cause() const noexcept { return cause_.what(); }

 private:
  std::runtime_error cause_;  // copies without throwing, as an exception must
};

inline FileError system_error(const Path& path) { return {path, std::generic_category().message(errno)}; }

/// Options that make no sense, whatever the files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace quell::cli
