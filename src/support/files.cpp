#include "support/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "support/leftovers.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(fd_);
  }

  bool is_open() const { return fd_ >= 0; }
  int get() const { return fd_; }

 private:
  int fd_;
};

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error) {
  throw UsageError(cat("cannot ", action, " the file: ", std::generic_category().message(error)),
                   {path.string()});
}

bool write_all(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

/// Standard output or error, if it goes to this file.
std::optional<int> stream_into(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status{};
    if (fstat(stream, &status) == 0 && status.st_dev == file.st_dev &&
        status.st_ino == file.st_ino) {
      return stream;
    }
  }
  return std::nullopt;
}

/// Where symbolic links lead, also if nothing is there yet.
fs::path end_of_links(const fs::path& path) {
  constexpr int max_links = 40;
  fs::path end = path;
  for (int links = 0; links < max_links; ++links) {
    std::error_code is_no_link;
    const fs::path next = fs::read_symlink(end, is_no_link);
    if (is_no_link) return end;
    end = end.parent_path() / next;
  }
  fail("write", path, ELOOP);
}

}  // namespace

std::string read_file(const fs::path& path) { return *read_file_up_to(path, SIZE_MAX); }

std::optional<std::string> read_file_up_to(const fs::path& path, size_t max_bytes) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail("read", path, errno);
  // A device such as /dev/zero never ends.
  if (S_ISCHR(status.st_mode) && isatty(file.get()) == 0) {
    throw UsageError("cannot read the file: it is a device", {path.string()});
  }
  if (S_ISREG(status.st_mode) && static_cast<size_t>(status.st_size) > max_bytes) {
    return std::nullopt;
  }

  std::string contents;
  contents.reserve(status.st_size);
  char chunk[1 << 16];
  while (const ssize_t count = read(file.get(), chunk, sizeof chunk)) {
    if (count < 0 && errno != EINTR) fail("read", path, errno);
    if (count > 0) contents.append(chunk, count);
    if (contents.size() > max_bytes) return std::nullopt;
  }
  return contents;
}

void write_file(const fs::path& path, std::string_view contents) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor file(path, O_WRONLY);
    if (!file.is_open() || !write_all(file.get(), contents)) fail("write", path, errno);
    return;
  }
  const fs::path target = end_of_links(path);
  // To replace the file behind /dev/stdout would lose what else is written there.
  if (const std::optional<int> stream =
          exists && target != path ? stream_into(old) : std::nullopt) {
    if (!write_all(*stream, contents)) fail("write", path, errno);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail("write", path, errno);

  const fs::path temporary =
      target.parent_path() / cat(".tilewright-", getpid(), "-", std::random_device{}(), ".tmp");
  const Leftover if_interrupted(temporary);
  const Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) fail("write", path, errno);
  if (exists) fchmod(file.get(), old.st_mode);
  // A network file system tells of a full disk only when a descriptor is closed.
  if (!write_all(file.get(), contents) || close(dup(file.get())) != 0 ||
      rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    fail("write", path, cause);
  }
}

void append_line(const fs::path& path, std::string_view line) {
  const Descriptor file(path, O_RDWR | O_CREAT | O_APPEND);
  if (!file.is_open()) fail("write", path, errno);
  // On a local disk one write is enough, so a file system with no locks is no reason to fail.
  flock(file.get(), LOCK_EX);
  char last = '\n';
  std::ignore = pread(file.get(), &last, 1, lseek(file.get(), 0, SEEK_END) - 1);
  const bool is_written = write_all(file.get(), cat(last == '\n' ? "" : "\n", line, "\n"));
  const int cause = errno;
  // Closing would not do, if a child has inherited the descriptor meanwhile.
  flock(file.get(), LOCK_UN);
  if (!is_written) fail("write", path, cause);
}

}  // namespace tw
