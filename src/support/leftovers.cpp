#include "support/leftovers.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/environment.h"
#include "support/text.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// A signal handler can take no lock. Whoever empties a slot owns what it held.
std::array<std::atomic<const Leftover*>, 1024> slots;

/// Uses no memory from the heap.
void remove_file_or_folder(const char* path) {
  if (unlink(path) == 0) return;
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) char entries[2048];
  for (ssize_t size = 0; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(path);
}

fs::path make_folder() {
  const fs::path parent = environment_variable("TMPDIR").value_or("/tmp");
  std::string name = parent / "tilewright-XXXXXX";
  if (mkdtemp(name.data()) != nullptr) return name;
  const char* cause = std::strerror(errno);
  throw UsageError(cat("cannot make a temporary folder: ", cause, "; check TMPDIR"));
}

}  // namespace

Leftover::Leftover(fs::path path) : path_(std::move(path)) { enlist(); }

Leftover::Leftover(pid_t child) : child_(child) { enlist(); }

void Leftover::enlist() {
  owner_ = getpid();
  for (std::atomic<const Leftover*>& slot : slots) {
    const Leftover* none = nullptr;
    if (!slot.compare_exchange_strong(none, this)) continue;
    slot_ = &slot;
    return;
  }
}

Leftover::~Leftover() {
  if (slot_ == nullptr || slot_->exchange(nullptr) == this) return;
  // A handler on another thread is reading this object, and will then end the process.
  while (true) pause();
}

void Leftover::remove_all() {
  // Processes go first, or they would write new files.
  for (const bool wants_processes : {true, false}) {
    for (std::atomic<const Leftover*>& slot : slots) {
      const Leftover* each = slot.exchange(nullptr);
      if (each == nullptr || each->owner_ != getpid()) continue;
      if (each->child_ > 0) {
        kill(each->child_, SIGTERM);
      } else if (wants_processes) {
        slot = each;
      } else {
        remove_file_or_folder(each->path_.c_str());
      }
    }
  }
}

TemporaryFolder::TemporaryFolder() : folder_(make_folder()) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path(), ignored);
}

}  // namespace tw
