// Addresses, and the strided sets of bytes that instructions touch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tw::model {

enum class Space : uint8_t {
  Ub,
  L1,
  L0A,
  L0B,
  L0C,
  Bias,
  Scaling,
  /// Stands for the scratch tiles that a kernel leaves to its compiler. It holds `private_bytes`,
  /// means nothing from one operation to the next, and is not checked for races. Its start
  /// holds the registers that instructions write, such as the result of a comparison.
  Private,
  Global,
};

inline constexpr int space_count = static_cast<int>(Space::Global) + 1;
inline constexpr int64_t private_bytes = int64_t{1} << 20;

/// "UB", "L0A", "global memory".
std::string_view to_string(Space space);

struct Address {
  Space space = Space::Ub;
  /// In global memory, which of the launch's tensors. On the 950 a core can also write, but not
  /// read, a buffer of its neighbour: L1 means the cube core's to a vector core, and UB means that
  /// of vector core `tensor`, 0 or 1, to the cube core.
  int32_t tensor = 0;
  /// Bytes from the start of the buffer or tensor.
  int64_t offset = 0;
  /// What messages call the tile or tensor, such as "%a". May be null.
  const char* name = nullptr;

  Address operator+(int64_t bytes) const { return {space, tensor, offset + bytes, name}; }
};

/// The bytes from `begin` up to `end`.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  bool operator==(const Range&) const = default;
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  int64_t size() const { return end - begin; }
  /// The smallest range that holds both. This one may be empty.
  Range covering(Range other) const {
    if (size() == 0) return other;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
};

/// Something that stands `count` times, `pitch` bytes apart. No pitch is negative.
struct Repeat {
  int64_t count = 1;
  int64_t pitch = 0;

  bool operator==(const Repeat&) const = default;
};

/// A run of bytes that is repeated, and then repeated again. Its extent fits 62 bits.
struct Region {
  Address start;
  int64_t run = 0;
  Repeat inner;
  Repeat outer;

  bool empty() const { return run <= 0 || inner.count <= 0 || outer.count <= 0; }
  bool is_one_run() const { return inner.count == 1 && outer.count == 1; }
  int64_t bytes() const { return run * inner.count * outer.count; }

  /// From its first byte to its last.
  Range hull() const {
    return {start.offset, start.offset + run + ((inner.count - 1) * inner.pitch) +
                              ((outer.count - 1) * outer.pitch)};
  }

  template <class Visitor>
  void for_each_run(Visitor visit) const {
    for (int64_t i = 0; i < outer.count; ++i) {
      int64_t begin = start.offset + (i * outer.pitch);
      for (int64_t j = 0; j < inner.count; ++j, begin += inner.pitch) {
        visit(Range{begin, begin + run});
      }
    }
  }

  /// The same bytes in the fewest runs. If it repeats only once, that is `inner`.
  Region simplified() const;

  /// Takes in `next` if that repeats or continues this. Both are simplified, and this stays so.
  bool extend_by(const Region& next);
};

/// A run of bytes that two simplified regions of one memory share, if there is one.
std::optional<Range> find_shared_bytes(const Region& lhs, const Region& rhs);

}  // namespace tw::model
