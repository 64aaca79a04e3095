#include "files/file_list.hpp"

#include <unistd.h>

#include <sstream>
#include <string>

#include "files/audio_format.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {

bool is_folder(const Path& path) {
  std::error_code missing;
  return !is_standard_stream(path) && std::filesystem::is_directory(path, missing);
}

std::vector<Path> audio_files_in(const Path& folder, const std::vector<Path>& except) {
  std::vector<Path> files;
  std::vector<Path> folders{folder};
  while (!folders.empty()) {
    const Path here = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    const std::filesystem::directory_iterator entries(here, error);
    if (error) files.push_back(here);
    for (const auto& entry : entries) {
      const Path& path = entry.path();
      const bool is_resource_fork = path.filename().string().starts_with("._");  // macOS leaves one beside each file
      if (!entry.is_directory(error)) {
        if (has_audio_extension(path) && !is_resource_fork) files.push_back(path);
      } else if (!entry.is_symlink(error) && std::none_of(except.begin(), except.end(),
                                                          [&](const Path& other) { return same_file(path, other); })) {
        folders.push_back(path);
      }
    }
  }
  std::sort(files.begin(), files.end(), [](const Path& a, const Path& b) { return a.native() < b.native(); });
  return files;
}

std::vector<Path> read_file_list(std::istream& list, const Path& name) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<Path> files;
  for (std::string line; std::getline(list, line);) {
    if (line.find('\0') != std::string::npos) {
      throw FileError(name, "is not UTF-8 text with one path a line: it holds zero bytes, as UTF-16 and audio do");
    }
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    std::istringstream parts(line);
    for (std::string path; std::getline(parts, path, '\r');) {
      const std::size_t length = path.find_last_not_of(" \t") + 1;
      // Blanks at the end are a slip of the editor, unless a file really has them.
      if (length < path.size() && ::access(path.c_str(), F_OK) != 0) path.resize(length);
      if (!path.empty()) files.emplace_back(path);
    }
  }
  return files;
}

}  // namespace quell::cli
