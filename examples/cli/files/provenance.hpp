#pragma once

// An output carries, in an extended attribute, a fingerprint of what it was made from. That is how a folder's second
// run tells finished work from stale work.

#include <string>

#include "files/pending_file.hpp"

namespace quell::cli {

/// Changes whenever the file does: its size and its time of change.
std::string version_of(const Path& path);

/// `recipe` is any text that holds all on which the output depends. Call this once the output is written.
void record_recipe(const PendingFile& output, const std::string& recipe);

enum class Provenance {
  same_recipe,
  other_recipe,  ///< or none
  unknowable,    ///< the file system has no extended attributes
};

Provenance provenance_of(const Path& output, const std::string& recipe);

}  // namespace quell::cli
