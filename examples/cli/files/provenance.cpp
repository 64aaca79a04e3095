#include "files/provenance.hpp"

#include <sys/xattr.h>

#include <array>

namespace quell::cli {
namespace {

constexpr const char* attribute = "user.quell.recipe";

/// Short enough to fit in the file's inode. It covers the output's size, so that a cut copy does not pass.
std::string fingerprint(const std::string& recipe, std::uintmax_t output_size) {
  return std::to_string(std::hash<std::string>{}(recipe + '\n' + std::to_string(output_size)));
}

}  // namespace

std::string version_of(const Path& path) {
  std::error_code missing;
  const auto changed =
      static_cast<std::int64_t>(std::filesystem::last_write_time(path, missing).time_since_epoch().count());
  return std::to_string(std::filesystem::file_size(path, missing)) + '@' + std::to_string(changed);
}

void record_recipe(const PendingFile& output, const std::string& recipe) {
  if (output.hidden_path().empty()) return;
  const std::string value = fingerprint(recipe, static_cast<std::uintmax_t>(output.size()));
#ifdef __APPLE__
  ::fsetxattr(output.descriptor(), attribute, value.data(), value.size(), 0, 0);
#else
  ::fsetxattr(output.descriptor(), attribute, value.data(), value.size(), 0);
#endif
}

Provenance provenance_of(const Path& output, const std::string& recipe) {
  std::array<char, 32> value{};
#ifdef __APPLE__
  const ssize_t size = ::getxattr(output.c_str(), attribute, value.data(), value.size() - 1, 0, 0);
#else
  const ssize_t size = ::getxattr(output.c_str(), attribute, value.data(), value.size() - 1);
#endif
  if (size < 0 && errno == ENOTSUP) return Provenance::unknowable;
  const bool same = value.data() == fingerprint(recipe, std::filesystem::file_size(output));
  return same ? Provenance::same_recipe : Provenance::other_recipe;
}

}  // namespace quell::cli
