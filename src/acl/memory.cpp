#include "acl/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace tw::acl {
namespace {

constexpr size_t freed_kept = 64;
constexpr size_t leaks_listed = 8;

size_t offset_in(const Allocation& allocation, const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(allocation.pages.get());
}

bool surrounds(const Allocation& allocation, const void* pointer) {
  return offset_in(allocation, pointer) < allocation.pages.get_deleter().bytes;
}

}  // namespace

std::string Allocation::name() const {
  return cat(side == Side::Host ? "host" : "device", " allocation ", number,
             use.empty() ? "" : " (" + use + ")");
}

void* Memory::allocate(Side side, int device, size_t bytes, size_t slack) {
  Pages pages = allocate_pages_apart(bytes + slack);
  if (!pages) throw std::bad_alloc();
  void* pointer = pages.get();
  live_[pointer] = {
      std::move(pages), bytes, slack, side, device, ++counts_[static_cast<size_t>(side)]};
  if (side == Side::Device) device_bytes_[device] += bytes;
  return pointer;
}

void Memory::free(Side side, void* pointer) {
  check(pointer, 0, "frees");
  const Allocation* found = find(pointer);
  if (found == nullptr) throw Misuse{"frees memory that ACL has not allocated"};
  if (found->side != side)
    throw Misuse{cat("frees ", found->name(), ", which is the other side's")};
  if (found->pages.get() != pointer) throw Misuse{cat("frees the middle of ", found->name())};
  if (side == Side::Device) device_bytes_[found->device] -= found->bytes;
  madvise(pointer, found->bytes, MADV_DONTNEED);
  freed_.push_back(std::move(live_.extract(pointer).mapped()));
  if (freed_.size() > freed_kept) freed_.pop_front();
}

Allocation* Memory::find(const void* pointer) {
  const auto after = live_.upper_bound(pointer);
  if (after == live_.begin()) return nullptr;
  Allocation& before = std::prev(after)->second;
  return surrounds(before, pointer) ? &before : nullptr;
}

void Memory::check(const void* pointer, size_t bytes, std::string_view verb) {
  if (const Allocation* found = find(pointer)) {
    const size_t offset = offset_in(*found, pointer);
    if (offset <= found->bytes && bytes <= found->bytes - offset) return;
    throw Misuse{cat(verb, " ", count_text(bytes, "byte"), " from byte ", offset, " of ",
                     found->name(), ", which holds ", found->bytes)};
  }
  for (const Allocation& gone : freed_) {
    if (surrounds(gone, pointer))
      throw Misuse{cat(verb, " ", gone.name(), ", which has been freed")};
  }
}

std::string Memory::leaks_text() const {
  std::vector<const Allocation*> leaks;
  size_t bytes = 0;
  for (const auto& [pointer, allocation] : live_) {
    if (allocation.side == Side::Host) continue;
    leaks.push_back(&allocation);
    bytes += allocation.bytes;
  }
  if (leaks.empty()) return "";
  std::ranges::sort(leaks, {}, &Allocation::number);
  std::string text = cat("the program has ended without aclrtFree for ", count_text(bytes, "byte"),
                         " in ", count_text(leaks.size(), "allocation"));
  for (size_t i = 0; i < std::min(leaks.size(), leaks_listed); ++i) {
    text += cat("\nnote: ", leaks[i]->name(), " holds ", leaks[i]->bytes);
  }
  return text;
}

}  // namespace tw::acl
