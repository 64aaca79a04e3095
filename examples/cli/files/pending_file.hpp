#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "files/descriptor.hpp"

namespace quell::cli {

/// An output that gets its name only when it is whole and on the disk. Until `commit` it is a hidden file in the same
/// folder, which is removed on any error. Standard output ("-"), pipes and devices are written directly.
class PendingFile {
 public:
  /// Refuses a path that exists, now or at `commit`, unless told to `replace` it.
  PendingFile(Path path, bool replace);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const Path& path() const { return path_; }
  /// Where the bytes are until `commit`. Empty if they are written directly.
  const Path& hidden_path() const { return hidden_; }
  int descriptor() const { return descriptor_->get(); }
  /// Whether a header can be rewritten once the length is known.
  bool can_seek() const { return start_ >= 0; }
  std::int64_t size() const { return size_; }
  /// False if it replaces another user's file, and we may not give it to them.
  bool keeps_owner() const { return keeps_owner_; }

  void write(std::string_view bytes);
  /// Moves to a byte of what was written here.
  void seek(std::int64_t position);
  /// Leaves the file that it was to replace, and takes a new name beside it, with `mark` before the extension.
  void step_aside(const std::string& mark);
  /// Ends the writing, and frees the descriptor.
  void close();
  /// Waits for the disk, and gives the file its name.
  void commit();
  /// For a closed file that is known to be on the disk.
  void take_name();

 private:
  void open_directly(int descriptor);

  Path path_;
  Path target_;
  Path hidden_;
  bool replace_;
  bool keeps_owner_ = true;
  std::int64_t start_ = 0;  // standard output may be a file that already holds something
  std::int64_t position_ = 0;
  std::int64_t size_ = 0;
  std::optional<Descriptor> descriptor_;
};

/// The path with no links or dots left in it. It need not exist.
Path resolved(const Path& path);

/// Whether two paths, which need not exist yet, name one file.
bool same_file(const Path& a, const Path& b);

}  // namespace quell::cli
