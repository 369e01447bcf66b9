// An entry is one file, named by its key: a checksum, then the contents. Writers rename a finished
// file into place, so processes need no lock.

#include "toolchain/disk_cache.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "tilewright/error.h"
#include "toolchain/digest.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;

/// Stores the linker's build ID in `*result`, if this is the object that holds our code.
int find_build_id(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const uintptr_t ours = reinterpret_cast<uintptr_t>(&find_build_id) - object->dlpi_addr;
  const auto holds_us = [&](const auto& segment) {
    return segment.p_type == PT_LOAD && ours - segment.p_vaddr < segment.p_memsz;
  };
  if (llvm::none_of(segments, holds_us)) return 0;

  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    llvm::StringRef notes(std::bit_cast<const char*>(object->dlpi_addr + segment.p_vaddr),
                          segment.p_memsz);
    for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
      std::memcpy(&note, notes.data(), sizeof note);
      notes = notes.substr(sizeof note + llvm::alignTo(note.n_namesz, 4));
      if (note.n_type == NT_GNU_BUILD_ID) {
        *static_cast<std::string*>(result) = llvm::toHex(notes.take_front(note.n_descsz));
      }
      notes = notes.substr(llvm::alignTo(note.n_descsz, 4));
    }
  }
  return 1;
}

}  // namespace

std::optional<fs::path> cache_folder() {
  if (const auto folder = environment_variable("TILEWRIGHT_CACHE_DIR")) return *folder;
  if (const auto folder = environment_variable("XDG_CACHE_HOME"))
    return fs::path(*folder) / "tilewright";
  if (const auto home = environment_variable("HOME"))
    return fs::path(*home) / ".cache" / "tilewright";
  return std::nullopt;
}

void create_cache_folder() {
  const auto folder = cache_folder();
  std::error_code ignored;
  if (folder && fs::create_directories(*folder, ignored))
    fs::permissions(*folder, fs::perms::owner_all, ignored);
}

std::optional<std::string> read_cache(std::string_view key) {
  const auto folder = cache_folder();
  if (!folder) return std::nullopt;
  const fs::path path = *folder / key;
  // An entry is run as code, so it must not come from someone else.
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
    return std::nullopt;
  }
  try {
    const std::string entry = read_file(path);
    std::string contents = llvm::StringRef(entry).substr(digest_length).str();
    if (entry.starts_with(digest({key, contents}))) return contents;
    log_line(cat("the cache entry ", path, " is damaged"));
  } catch (const UsageError& error) {
    log_line(error.what());
  }
  return std::nullopt;
}

void write_cache(std::string_view key, std::string_view contents) {
  const auto folder = cache_folder();
  if (!folder) return;
  create_cache_folder();
  // Whatever is there is of no use, and may be a link or a pipe.
  std::error_code ignored;
  fs::remove(*folder / key, ignored);
  try {
    write_file(*folder / key, digest({key, contents}).append(contents));
  } catch (const UsageError& error) {
    log_line(error.what());
  }
}

const std::string& build_identity() {
  static const std::string& identity = *new std::string([] {
    std::string id;
    dl_iterate_phdr(find_build_id, &id);
    // With no ID, share code with no other process.
    return id.empty() ? cat(getpid(), "-", std::random_device{}()) : id;
  }());
  return identity;
}

}  // namespace tw::toolchain
