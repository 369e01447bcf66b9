#include "model/machine/buffers.h"

#include <cstring>

#include "chip/memories.h"
#include "model/launch.h"

namespace tw::model {
namespace {

/// Lets a unit read a whole register or fractal of which it needs only the start.
constexpr int64_t slack_bytes = 4 * chip::kib;

}  // namespace

int64_t capacity_of(Space space, const chip::Chip& chip) {
  if (space == Space::Private) return private_bytes;
  if (space == Space::Global) return chip.memory_bytes;
  return chip::capacity_of(static_cast<chip::Place>(space), chip);
}

Buffers::Buffers(const chip::Chip& chip) : origins_(UndefinedBytes::never_written + 1) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    buffers_[i].capacity = capacity_of(static_cast<Space>(i), chip);
  }
}

void Buffers::extend(Space space, int64_t end) {
  const auto index = static_cast<size_t>(space);
  Buffer& buffer = buffers_[index];
  if (!buffer.data) {
    buffer.data = reserve_pages(buffer.capacity + slack_bytes);
    if (!buffer.data) throw std::bad_alloc();
    buffer.undefined.emplace(buffer.capacity + slack_bytes, UndefinedBytes::never_written);
    memory_.data.bases[index] = buffer.data.get();
    memory_.undefined.bases[index] = buffer.undefined->plane();
  }
  // These bytes are a NaN of every float type, so garbage that is used shows in the values too.
  if (end > buffer.peak) std::memset(buffer.data.get() + buffer.peak, 0xff, end - buffer.peak);
  buffer.peak = std::max(buffer.peak, end);
  buffer.in_use = end;
}

std::byte* Buffers::map(Space space) {
  const auto index = static_cast<size_t>(space);
  Buffer& buffer = buffers_[index];
  if (!buffer.data) extend(space, 0);
  if (buffer.data.get_deleter().bytes != mapped_unified_bytes) {
    Pages mapped = reserve_aligned_pages(mapped_unified_bytes, 4 * chip::gib);
    if (!mapped) throw std::bad_alloc();
    std::memcpy(mapped.get(), buffer.data.get(), buffer.peak);
    buffer.data = std::move(mapped);
    memory_.data.bases[index] = buffer.data.get();
  }
  return buffer.data.get();
}

Buffers::Tag Buffers::tag_of(Origin origin) {
  if (origins_.size() > UndefinedBytes::max_tag) return UndefinedBytes::never_written;
  const auto [entry, is_new] = tags_.try_emplace({origin.site, origin.tile}, origins_.size());
  if (is_new) origins_.push_back(origin);
  return entry->second;
}

void Buffers::forget() {
  for (Buffer& buffer : buffers_) {
    if (buffer.in_use == 0) continue;
    buffer.undefined->mark({0, buffer.in_use}, UndefinedBytes::never_written);
    buffer.in_use = 0;
  }
}

}  // namespace tw::model
