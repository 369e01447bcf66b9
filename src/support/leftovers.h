// Temporary files and child processes, which a signal that ends the command must not leave behind.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <filesystem>

#include "tilewright/error.h"

namespace tw {

/// While one lives, `remove_all` knows of its file or process.
class TILEWRIGHT_API Leftover {
 public:
  /// A file, or a folder of files.
  explicit Leftover(std::filesystem::path path);
  explicit Leftover(pid_t child);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

  const std::filesystem::path& path() const { return path_; }

  /// Safe in a signal handler. The process must end next.
  static void remove_all();

 private:
  void enlist();

  std::filesystem::path path_;
  pid_t child_ = 0;
  /// A forked child must leave its parent's things alone.
  pid_t owner_ = 0;
  std::atomic<const Leftover*>* slot_ = nullptr;
};

/// A new folder in TMPDIR, private to the user, that goes with this object.
class TILEWRIGHT_API TemporaryFolder {
 public:
  /// Throws UsageError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return folder_.path(); }

 private:
  Leftover folder_;
};

}  // namespace tw
