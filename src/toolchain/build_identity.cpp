// Tells one build of the library from another, by the linker's build ID.

#include <link.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "support/text.h"
#include "toolchain/disk_cache.h"

namespace tw::toolchain {
namespace {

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
