#include "runtime/kept_inputs.h"

#include <algorithm>

#include "support/overlaps.h"
#include "tilewright/error.h"

namespace tw::runtime {
namespace {

uintptr_t address_of(std::span<std::byte> bytes) {
  return reinterpret_cast<uintptr_t>(bytes.data());
}

}  // namespace

KeptInputs::KeptInputs(std::span<const Tensor> tensors, size_t limit) {
  std::vector<std::span<std::byte>> arrays;
  arrays.reserve(tensors.size());
  for (const Tensor& tensor : tensors) arrays.push_back(tensor.bytes);
  bool any_overlap = false;
  bool any_steers = false;
  for (const auto& [bytes, members] : find_overlaps(arrays)) {
    const bool steers = std::ranges::any_of(members, [&](size_t i) { return tensors[i].steers; });
    blocks_.push_back({bytes, steers});
    any_overlap |= members.size() > 1;
    any_steers |= steers;
  }
  // What steers was worked out for tensors that lie apart.
  const bool all_steer = any_overlap && any_steers;

  std::vector<Block*> wanted;
  for (Block& block : blocks_) {
    if (block.steers || all_steer) wanted.push_back(&block);
  }
  std::ranges::sort(wanted, {}, [](const Block* block) { return block->original.size(); });
  // Tensors of one size are kept or not together, so that their addresses do not decide.
  for (std::span<Block* const> rest = wanted; !rest.empty();) {
    const size_t size = rest.front()->original.size();
    const auto count = static_cast<size_t>(
        std::ranges::count(rest, size, [](const Block* block) { return block->original.size(); }));
    is_whole_ = size <= limit / count;
    if (!is_whole_) break;
    limit -= size * count;
    for (Block* block : rest.first(count))
      block->kept.assign(block->original.begin(), block->original.end());
    rest = rest.subspan(count);
  }
}

KeptInputs::Copy KeptInputs::copy() const {
  Copy copy;
  for (const Block& block : blocks_) {
    Pages pages = allocate_pages(block.original.size());
    if (!pages) throw UsageError("out of memory for the tensors of a launch that is run again");
    std::ranges::copy(block.kept, pages.get());
    copy.blocks_.emplace_back(address_of(block.original), std::move(pages));
  }
  return copy;
}

std::span<std::byte> KeptInputs::Copy::in_place_of(std::span<std::byte> original) const {
  if (original.empty()) return {};
  const auto& [start, pages] = *std::prev(std::ranges::upper_bound(
      blocks_, address_of(original), {}, [](const auto& block) { return block.first; }));
  return {pages.get() + (address_of(original) - start), original.size()};
}

}  // namespace tw::runtime
