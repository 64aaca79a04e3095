#pragma once

#include <istream>
#include <vector>

#include "failure.hpp"

namespace quell::cli {

/// The audio files in a folder and below, sorted, each starting with `folder` as given. Links to folders are not
/// followed, and those in `except` are not entered. A folder that cannot be listed is returned as if it were a file, so
/// that opening it reports the cause.
std::vector<Path> audio_files_in(const Path& folder, const std::vector<Path>& except = {});

/// One path a line, in UTF-8. `name` is for messages.
std::vector<Path> read_file_list(std::istream& list, const Path& name);

bool is_folder(const Path& path);

}  // namespace quell::cli
