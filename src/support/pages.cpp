#include "support/pages.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace tw {
namespace {

constexpr size_t mapping_threshold = size_t{1} << 20;

Pages map_pages(size_t bytes, int flags) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  return {static_cast<std::byte*>(memory), FreePages{bytes, true}};
}

}  // namespace

void FreePages::operator()(std::byte* memory) const {
  if (is_mapped) {
    munmap(memory, bytes);
  } else {
    std::free(memory);
  }
}

Pages allocate_pages(size_t bytes) {
  if (bytes >= mapping_threshold) {
    Pages pages = map_pages(bytes, 0);
    if (pages) madvise(pages.get(), bytes, MADV_HUGEPAGE);
    return pages;
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, cache_line, std::max<size_t>(bytes, 1)) != 0) return nullptr;
  std::memset(memory, 0, bytes);
  return {static_cast<std::byte*>(memory), FreePages{bytes, false}};
}

Pages reserve_pages(size_t bytes) { return map_pages(std::max<size_t>(bytes, 1), MAP_NORESERVE); }

Pages allocate_pages_apart(size_t bytes) {
  void* room = mmap(nullptr, bytes + gap_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // The address space may have a limit.
  if (room == MAP_FAILED) return map_pages(bytes + mapping_threshold, 0);
  Pages pages(static_cast<std::byte*>(room), FreePages{bytes + gap_bytes, true});
  if (mprotect(room, bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  if (bytes >= mapping_threshold) madvise(room, bytes, MADV_HUGEPAGE);
  return pages;
}

Pages reserve_aligned_pages(size_t bytes, size_t alignment) {
  void* room = mmap(nullptr, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  const size_t before = -reinterpret_cast<uintptr_t>(room) % alignment;
  std::byte* start = static_cast<std::byte*>(room) + before;
  if (before > 0) munmap(room, before);
  munmap(start + bytes, alignment - before);
  Pages pages(start, FreePages{bytes, true});
  return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0 ? std::move(pages) : nullptr;
}

}  // namespace tw
