#pragma once

#include <string>
#include <vector>

#include "failure.hpp"

namespace quell::cli {

struct FolderContents {
  /// Sorted, each starting with the folder as given. A folder that cannot be listed is among them, so that opening it
  /// reports the cause.
  std::vector<Path> recordings;
  /// How many files have other extensions, or are links to folders, which are not followed.
  std::size_t others = 0;
};

/// For a summary.
inline std::string other_files(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " other file" : " other files") + " left alone";
}

/// Of a folder and those below it, but for the ones in `except`.
FolderContents contents_of(const Path& folder, const std::vector<Path>& except = {});

/// One path a line, in UTF-8, from a file or from standard input for "-".
std::vector<Path> read_file_list(const Path& list);

bool is_folder(const Path& path);

}  // namespace quell::cli
