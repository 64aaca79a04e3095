#pragma once

#include <optional>
#include <string_view>

#include "files/descriptor.hpp"

namespace quell::cli {

/// An output that gets its name only when it is whole. Until `commit` it is a hidden file in the same folder, which is
/// removed on any error. Standard output ("-"), pipes and devices are written directly.
class PendingFile {
 public:
  /// Refuses a path that exists, unless told to `replace` it.
  PendingFile(Path path, bool replace);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const Path& path() const { return path_; }
  int descriptor() const { return descriptor_->get(); }
  /// Whether a header can be rewritten once the length is known.
  bool can_seek() const;

  void write(std::string_view bytes);
  void commit();

 private:
  Path path_;
  Path target_;
  Path partial_;
  bool replaces_ = false;
  std::optional<Descriptor> descriptor_;
};

/// Makes Ctrl-C and `kill` remove the hidden files too. Call it before any thread starts.
void remove_pending_files_on_signal();

/// Whether two paths, which need not exist yet, name one file.
bool same_file(const Path& a, const Path& b);

}  // namespace quell::cli
