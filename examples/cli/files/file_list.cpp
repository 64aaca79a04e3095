#include "files/file_list.hpp"

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

#include "files/containers.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {
namespace {

/// Takes off the blanks that an editor leaves and the quotes that Explorer or a spreadsheet adds, unless a file has
/// them.
std::string as_meant(std::string line) {
  const auto exists = [&] { return ::access(line.c_str(), F_OK) == 0; };
  const std::size_t length = line.find_last_not_of(" \t") + 1;
  if (length < line.size() && !exists()) line.resize(length);
  if (line.find_first_of(" \t") == 0 && !exists()) line.erase(0, line.find_first_not_of(" \t"));
  const bool quoted = line.size() >= 2 && line.find_first_of("\"'") == 0 && line.back() == line.front();
  if (!quoted || exists()) return line;
  const std::string quote(1, line.front());
  line = line.substr(1, line.size() - 2);
  for (std::size_t at = 0; !exists() && (at = line.find(quote + quote, at)) != std::string::npos; ++at)
    line.erase(at, 1);
  return line;
}

}  // namespace

bool is_folder(const Path& path) {
  std::error_code missing;
  return !is_standard_stream(path) && std::filesystem::is_directory(path, missing);
}

FolderContents contents_of(const Path& folder, const std::vector<Path>& except) {
  FolderContents contents;
  std::vector<Path>& files = contents.recordings;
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
      const bool is_subfolder = entry.is_directory(error);
      if (!is_subfolder && container_named_by(path) != nullptr && !is_resource_fork) {
        files.push_back(path);
      } else if (!is_subfolder || entry.is_symlink(error)) {
        ++contents.others;
      } else if (std::none_of(except.begin(), except.end(),
                              [&](const Path& other) { return same_file(path, other); })) {
        folders.push_back(path);
      }
    }
  }
  std::sort(files.begin(), files.end(), [](const Path& a, const Path& b) { return a.native() < b.native(); });
  return contents;
}

std::vector<Path> read_file_list(const Path& list) {
  const bool piped = is_standard_stream(list);
  const Path name = piped ? "standard input" : list;
  if (is_folder(list)) throw FileError(list, "is a folder, not a list of files");
  std::ifstream file(piped ? Path() : list);
  if (!piped && !file) throw system_error(list);

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<Path> files;
  for (std::string line; std::getline(piped ? std::cin : file, line);) {
    if (line.find('\0') != std::string::npos) {
      throw FileError(name, "is not UTF-8 text with one path a line: it holds zero bytes, as UTF-16 and audio do");
    }
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    std::istringstream parts(line);
    for (std::string path; std::getline(parts, path, '\r');) {
      path = as_meant(path);
      if (!path.empty()) files.emplace_back(path);
    }
  }
  return files;
}

}  // namespace quell::cli
