#include "runtime/tuning/stand_ins.h"

#include "runtime/allocation.h"
#include "runtime/arguments.h"
#include "runtime/view_copy.h"

namespace tw::runtime::tuning {
namespace {

using detail::RawView;

constexpr uintptr_t page_bytes = 4096;

/// Arguments whose spans overlap, in the order of their addresses.
struct Cluster {
  const npu::Card* card;
  std::byte* begin;
  std::byte* end;
  std::vector<size_t> members;
};

std::vector<Cluster> find_clusters(std::span<const detail::Argument> arguments) {
  std::vector<Cluster> singles;
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const auto* view = std::get_if<RawView>(&argument);
    const std::span<std::byte> bytes = view != nullptr ? bytes_of(*view) : std::span<std::byte>();
    if (bytes.empty()) continue;
    singles.push_back(
        {view->allocation->card().get(), bytes.data(), bytes.data() + bytes.size(), {index}});
  }
  std::ranges::sort(singles, {},
                    [](const Cluster& each) { return std::pair(each.card, each.begin); });
  std::vector<Cluster> clusters;
  for (const Cluster& single : singles) {
    if (clusters.empty() || clusters.back().card != single.card ||
        clusters.back().end <= single.begin) {
      clusters.push_back(single);
    } else {
      clusters.back().end = std::max(clusters.back().end, single.end);
      clusters.back().members.push_back(single.members.front());
    }
  }
  return clusters;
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
  for (const auto& [card, begin, end, members] : find_clusters(originals)) {
    if (llvm::none_of(members, [&](size_t index) { return is_written[index]; })) continue;
    const auto& first = std::get<RawView>(originals[members.front()]);
    const size_t bytes = end - begin + page_bytes;
    const auto memory = card != nullptr
                            ? std::make_shared<Allocation>(first.allocation->card(), bytes)
                            : std::make_shared<Allocation>(bytes);
    const uintptr_t lead =
        (reinterpret_cast<uintptr_t>(begin) - reinterpret_cast<uintptr_t>(memory->data())) %
        page_bytes;
    copies_.push_back({row_of_bytes(first.allocation, begin, end - begin),
                       row_of_bytes(memory, memory->data() + lead, end - begin)});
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
