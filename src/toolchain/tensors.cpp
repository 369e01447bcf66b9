#include "toolchain/tensors.h"

#include <algorithm>

#include "tilewright/error.h"

namespace tw::toolchain {

void Tensors::add(model::Tensor tensor) {
  Group added{std::move(tensor)};
  std::erase_if(groups_, [&](const Group& group) {
    if (std::max(group.begin(), added.begin()) >= std::min(group.end(), added.end())) return false;
    added.tensor = {group.tensor.name,
                    {std::min(group.begin(), added.begin()), std::max(group.end(), added.end())},
                    group.tensor.may_be_written || added.tensor.may_be_written,
                    group.tensor.is_argument || added.tensor.is_argument};
    return true;
  });
  groups_.push_back(std::move(added));
}

void Tensors::move_apart() {
  for (Group& group : groups_) {
    // A large array is copied only if the first address past it would be another's.
    const bool is_small = std::ssize(group.tensor.bytes) <= chip::mib;
    const auto gap = static_cast<ptrdiff_t>(is_small ? gap_bytes / 2 : 1);
    const auto is_near = [&](const Group& other) {
      return &other != &group && !other.copy && other.begin() - group.end() < gap &&
             group.begin() - other.end() < gap;
    };
    if (!group.tensor.bytes.empty() && std::ranges::none_of(groups_, is_near)) continue;
    group.copy = allocate_pages_apart(group.tensor.bytes.size());
    if (!group.copy) throw UsageError("out of memory for a copy of " + group.tensor.name);
    std::ranges::copy(group.tensor.bytes, group.copy.get());
  }
}

void Tensors::copy_back() const {
  for (const Group& group : groups_) {
    if (!group.copy || !group.tensor.may_be_written) continue;
    // An input may be mapped without the right to write it.
    if (!std::equal(group.begin(), group.end(), group.copy.get())) {
      std::copy_n(group.copy.get(), group.tensor.bytes.size(), group.begin());
    }
  }
}

std::byte* Tensors::moved(std::span<std::byte> bytes) const {
  const auto holds = [&](const Group& group) {
    return bytes.empty() == group.tensor.bytes.empty() && group.begin() <= bytes.data() &&
           bytes.data() + bytes.size() <= group.end();
  };
  const Group& group = *std::ranges::find_if(groups_, holds);
  return group.copy ? group.copy.get() + (bytes.data() - group.begin()) : bytes.data();
}

std::vector<model::Tensor> Tensors::for_model() const {
  std::vector<model::Tensor> tensors;
  for (const Group& group : groups_) {
    model::Tensor& tensor = tensors.emplace_back(group.tensor);
    if (group.copy) tensor.bytes = {group.copy.get(), tensor.bytes.size()};
  }
  return tensors;
}

}  // namespace tw::toolchain
