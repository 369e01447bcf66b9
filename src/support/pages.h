// Zeroed host memory for buffers and scratch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tw {

inline constexpr int64_t cache_line = 64;

struct FreePages {
  size_t bytes = 0;
  bool is_mapped = false;
  void operator()(std::byte* memory) const;
};

using Pages = std::unique_ptr<std::byte, FreePages>;

/// Aligned to a cache line. A large block takes no memory until it is touched. Null if there is no
/// room.
Pages allocate_pages(size_t bytes);

/// The same for a block of any size that will be touched only here and there.
Pages reserve_pages(size_t bytes);
/// The address space after a block from `allocate_pages_apart`, where nothing else can lie.
inline constexpr size_t gap_bytes = size_t{1} << 30;

/// For memory that native code gets pointers to: one that runs out of it lands in no other block.
Pages allocate_pages_apart(size_t bytes);

/// Both numbers are whole pages, and the alignment is a power of two.
Pages reserve_aligned_pages(size_t bytes, size_t alignment);

}  // namespace tw
