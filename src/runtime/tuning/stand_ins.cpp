#include "runtime/tuning/stand_ins.h"

#include <map>

#include "runtime/allocation.h"
#include "runtime/arguments.h"
#include "runtime/view_copy.h"
#include "support/overlaps.h"

namespace tw::runtime::tuning {
namespace {

using detail::RawView;

constexpr uintptr_t page_bytes = 4096;

/// The host and each card have addresses of their own.
std::vector<Overlap> overlaps_among(std::span<const detail::Argument> arguments) {
  std::map<const npu::Card*, std::vector<std::span<std::byte>>> by_card;
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const auto* view = std::get_if<RawView>(&argument);
    if (view == nullptr) continue;
    auto& arrays = by_card[view->allocation->card().get()];
    arrays.resize(arguments.size());
    arrays[index] = bytes_of(*view);
  }
  std::vector<Overlap> groups;
  for (const auto& [card, arrays] : by_card) llvm::append_range(groups, find_overlaps(arrays));
  return groups;
}

RawView row_of_bytes(const std::shared_ptr<Allocation>& allocation, std::byte* begin,
                     int64_t count) {
  return {allocation, ElementType::U8, true, 1, begin - allocation->data(), {count}, {1}};
}

}  // namespace

StandIns::StandIns(std::span<const detail::Argument> originals, const std::vector<bool>& is_written)
    : arguments_(originals.begin(), originals.end()) {
  for (const detail::Argument& argument : originals) {
    if (const auto* view = std::get_if<RawView>(&argument)) view->allocation->synchronize();
  }
  for (const auto& [bytes, members] : overlaps_among(originals)) {
    if (llvm::none_of(members, [&](size_t index) { return is_written[index]; })) continue;
    const auto& first = std::get<RawView>(originals[members.front()]);
    const auto& card = first.allocation->card();
    std::byte* begin = bytes.data();
    const size_t room = bytes.size() + page_bytes;
    const auto memory =
        card ? std::make_shared<Allocation>(card, room) : std::make_shared<Allocation>(room);
    const uintptr_t lead =
        (reinterpret_cast<uintptr_t>(begin) - reinterpret_cast<uintptr_t>(memory->data())) %
        page_bytes;
    copies_.push_back({row_of_bytes(first.allocation, begin, std::ssize(bytes)),
                       row_of_bytes(memory, memory->data() + lead, std::ssize(bytes))});
    for (const size_t index : members) {
      auto& view = std::get<RawView>(arguments_[index]);
      const int64_t size = size_of(view.element);
      const int64_t distance = view.allocation->data() + (view.offset * size) - begin;
      view.offset = (static_cast<int64_t>(lead) + distance) / size;
      view.allocation = memory;
    }
  }
}

void StandIns::reset() const {
  for (const auto& [from, to] : copies_) copy_view(from, to);
}

}  // namespace tw::runtime::tuning
