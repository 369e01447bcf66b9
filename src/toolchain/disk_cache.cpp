// An entry is one file, named by its key: a checksum, then the contents. Writers rename a finished
// file into place, so processes need no lock. Its time is that of its last use.
//
// The first digit of a key puts it in one of 16 parts, each with its share of the limits. So a
// write has to look at few files to keep them.

#include "toolchain/disk_cache.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "support/environment.h"
#include "support/files.h"
#include "support/leftovers.h"
#include "support/text.h"
#include "toolchain/digest.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr int64_t max_bytes_of_part = int64_t{64} << 20;
constexpr size_t max_entries_of_part = 1024;
/// A file of lines that has reached this size takes the place of the one before it.
constexpr uintmax_t max_bytes_of_lines = uintmax_t{4} << 20;
/// An unfinished entry that is older has lost its writer.
constexpr time_t max_seconds_to_write = 3600;

/// Nothing else is ever removed, as the folder may hold the user's own files too.
constexpr llvm::StringLiteral entry_suffix = ".tilewright";

std::optional<fs::path> named_folder() {
  if (const auto folder = environment_variable("TILEWRIGHT_CACHE_DIR")) return *folder;
  if (const auto folder = environment_variable("XDG_CACHE_HOME"))
    return fs::path(*folder) / "tilewright";
  if (const auto home = environment_variable("HOME"))
    return fs::path(*home) / ".cache" / "tilewright";
  return std::nullopt;
}

/// An entry is run as code, so nobody else may have had a hand in it.
bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void log_failure(const fs::path& path, const std::string& cause) {
  log_line(cat("cannot write ", path, " in the cache: ", cause));
}

/// The folder, if it exists and is private.
std::optional<fs::path> trusted_folder() {
  std::optional<fs::path> folder = named_folder();
  struct stat status{};
  if (!folder || stat(folder->c_str(), &status) != 0 || !S_ISDIR(status.st_mode))
    return std::nullopt;
  if (is_private(status)) return folder;
  if (static std::atomic<bool> has_warned = false; !has_warned.exchange(true)) {
    std::fprintf(
        stderr, "%s: warning: this cache is not used, as %s name another in TILEWRIGHT_CACHE_DIR\n",
        folder->c_str(),
        status.st_uid == geteuid() ? "others can write it; run `chmod go-w` on it, or"
                                   : "it is another user's;");
  }
  return std::nullopt;
}

std::optional<fs::path> folder_for_writing() {
  const std::optional<fs::path> folder = named_folder();
  if (!folder) return std::nullopt;
  const std::string name = (*folder / "").parent_path();
  if (const std::error_code error = llvm::sys::fs::create_directories(name, /*IgnoreExisting=*/true,
                                                                      llvm::sys::fs::owner_all)) {
    log_failure(*folder, error.message());
  }
  return trusted_folder();
}

/// Checks the file that it has opened, so that nobody can slip another in, and marks it as used.
std::optional<std::string> read_private_file(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const llvm::scope_exit closer([&] { close(file); });
  struct stat status{};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status) ||
      status.st_size > max_bytes_of_part) {
    return std::nullopt;
  }
  llvm::SmallString<0> contents;
  if (llvm::errorToBool(llvm::sys::fs::readNativeFileToEOF(file, contents))) return std::nullopt;
  futimens(file, nullptr);
  return contents.str().str();
}

/// Whatever has the name is replaced, even a link or a pipe.
std::error_code write_private_file(const fs::path& path, std::string_view contents) {
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) return llvm::errnoAsErrorCode();
  const Leftover if_interrupted(temporary);
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << contents;
  stream.close();
  std::error_code error = stream.error();
  stream.clear_error();
  if (!error) fs::rename(temporary, path, error);
  if (error) unlink(temporary.c_str());
  return error;
}

/// Makes room in the key's part for one more entry of this size.
void trim(const fs::path& folder, std::string_view key, int64_t bytes) {
  struct Entry {
    time_t last_use;
    int64_t bytes;
    std::string path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator each(folder.string(), error), end; !error && each != end;
       each.increment(error)) {
    const llvm::StringRef name = llvm::StringRef(each->path()).rsplit('/').second;
    const llvm::StringRef suffix = name.substr(digest_length);
    const bool is_unfinished = suffix.size() == entry_suffix.size() + std::strlen(".XXXXXX");
    const bool matters = is_unfinished || (suffix == entry_suffix && name.front() == key.front());
    struct stat status{};
    if (!matters || !suffix.starts_with(entry_suffix) ||
        !llvm::all_of(name.take_front(digest_length), llvm::isHexDigit) ||
        lstat(each->path().c_str(), &status) != 0) {
      continue;
    }
    if (!is_unfinished) {
      entries.push_back({status.st_mtime, status.st_size, each->path()});
    } else if (std::time(nullptr) - status.st_mtime > max_seconds_to_write) {
      unlink(each->path().c_str());
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  for (const auto [newer, entry] : llvm::enumerate(entries)) {
    bytes += entry.bytes;
    if (bytes > max_bytes_of_part || newer + 1 >= max_entries_of_part) unlink(entry.path.c_str());
  }
}

fs::path entry_path(const fs::path& folder, std::string_view key) {
  return folder / cat(key, entry_suffix.data());
}

fs::path older_lines_path(const fs::path& path) { return path.string() + ".old"; }

}  // namespace

std::optional<std::string> read_cache(std::string_view key) {
  const auto folder = trusted_folder();
  if (!folder) return std::nullopt;
  const fs::path path = entry_path(*folder, key);
  const std::optional<std::string> entry = read_private_file(path);
  if (!entry) return std::nullopt;
  std::string contents = llvm::StringRef(*entry).substr(digest_length).str();
  if (entry->starts_with(digest({key, contents}))) return contents;
  log_line(cat("the cache entry ", path, " is damaged"));
  return std::nullopt;
}

void write_cache(std::string_view key, std::string_view contents) {
  const auto folder = folder_for_writing();
  if (!folder) return;
  const fs::path path = entry_path(*folder, key);
  const std::string entry = digest({key, contents}).append(contents);
  if (std::ssize(entry) > max_bytes_of_part) return log_failure(path, "it is too large");
  trim(*folder, key, std::ssize(entry));
  if (const auto error = write_private_file(path, entry)) log_failure(path, error.message());
}

std::string read_cached_lines(std::string_view name) {
  const auto folder = trusted_folder();
  if (!folder) return "";
  // In this order, nothing is missed if the one takes the other's place meanwhile.
  const std::string newer = read_private_file(*folder / name).value_or("");
  return read_private_file(older_lines_path(*folder / name)).value_or("") + "\n" + newer;
}

void add_cached_line(std::string_view name, std::string_view line) {
  const auto folder = folder_for_writing();
  if (!folder) return;
  // Two processes that both found the file full would drop all but its last line.
  const int lock = open(folder->c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  const llvm::scope_exit unlocker([&] {
    flock(lock, LOCK_UN);
    close(lock);
  });
  const fs::path path = *folder / name;
  if (struct stat status{}; lstat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode) || !is_private(status)) {
      unlink(path.c_str());
    } else if (std::cmp_greater_equal(status.st_size, max_bytes_of_lines)) {
      std::rename(path.c_str(), older_lines_path(path).c_str());
    }
  }
  close(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  try {
    append_line(path, line);
  } catch (const UsageError& error) {
    log_failure(path, error.message());
  }
}

}  // namespace tw::toolchain
