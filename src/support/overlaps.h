// Groups the arrays that share memory, so that a copy of each group keeps them overlapping.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace tw {

struct Overlap {
  std::span<std::byte> bytes;
  /// The positions of its arrays, in the order of their addresses.
  std::vector<size_t> members;
};

/// In the order of their addresses. An array that shares nothing is a group, unless it is empty.
inline std::vector<Overlap> find_overlaps(std::span<const std::span<std::byte>> arrays) {
  std::vector<size_t> order;
  for (size_t index = 0; index < arrays.size(); ++index) {
    if (!arrays[index].empty()) order.push_back(index);
  }
  std::ranges::sort(order, {}, [&](size_t index) { return arrays[index].data(); });

  const auto end_of = [](std::span<std::byte> bytes) { return bytes.data() + bytes.size(); };
  std::vector<Overlap> groups;
  for (const size_t index : order) {
    const std::span<std::byte> array = arrays[index];
    if (groups.empty() || end_of(groups.back().bytes) <= array.data()) groups.push_back({array});
    Overlap& group = groups.back();
    group.bytes = {group.bytes.data(), std::max(end_of(group.bytes), end_of(array))};
    group.members.push_back(index);
  }
  return groups;
}

}  // namespace tw
