// The private memories of one core, and which of their bits are undefined.
#pragma once

#include <map>

#include "model/checks/undefined_bytes.h"
#include "model/isa/contract.h"

namespace tw::model {

class Buffers {
 public:
  using Tag = UndefinedBytes::Tag;

  explicit Buffers(const chip::Chip& chip);

  int64_t capacity(Space space) const { return buffer(space).capacity; }
  /// The end of the highest bytes that any block has used.
  int64_t peak(Space space) const { return buffer(space).peak; }

  /// Must come before any access to these bytes, which lie inside the buffer.
  void use(Space space, int64_t end) {
    if (end > buffer(space).in_use) extend(space, end);
  }

  /// Moves the buffer to a multiple of 4 GiB, so that the low half of a pointer is its offset.
  std::byte* map(Space space);

  Memory& memory() { return memory_; }
  UndefinedBytes& undefined(Space space) { return *buffers_[static_cast<size_t>(space)].undefined; }

  Tag tag_of(Origin origin);
  Origin origin_of(Tag tag) const { return origins_[tag]; }

  /// Makes everything undefined, for the next block.
  void forget();

 private:
  struct Buffer {
    int64_t capacity = 0;
    int64_t peak = 0;
    int64_t in_use = 0;
    Pages data;
    std::optional<UndefinedBytes> undefined;
  };

  const Buffer& buffer(Space space) const { return buffers_[static_cast<size_t>(space)]; }
  void extend(Space space, int64_t end);

  std::array<Buffer, space_count> buffers_;
  Memory memory_;
  std::vector<Origin> origins_;
  std::map<std::pair<const Site*, const char*>, Tag> tags_;
};

}  // namespace tw::model
