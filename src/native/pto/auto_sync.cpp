// Flags and barriers in auto mode: an instruction waits for each pipe that has touched its bytes,
// unless both only read or it has waited since.

#include "chip/rules.h"
#include "model/tiles/matrix.h"
#include "native/pto/auto_mode.h"

namespace tw::native::pto {
namespace {

using chip::Pipe;
using model::pipe_count;
using model::Range;

/// For each pipe, so many of its instructions.
using Counts = std::array<int64_t, pipe_count>;

struct Touch {
  model::Space space;
  int32_t tensor;
  Range bytes;
  bool writes;
  int pipe;
  int64_t count;

  bool is_beside(const Touch& other) const {
    return space == other.space && tensor == other.tensor;
  }
};

struct History {
  std::vector<Touch> touches;
  Counts issued{};
  /// What each pipe knows to be done.
  std::array<Counts, pipe_count> known{};

  void add(const Touch& touch) {
    // A write makes older touches of its bytes moot. A tensor's are merged, to keep the list short.
    Touch merged = touch;
    std::erase_if(touches, [&](const Touch& old) {
      if (!old.is_beside(touch)) return false;
      const bool is_alike = old.pipe == touch.pipe && old.writes == touch.writes;
      if (is_alike && touch.space == model::Space::Global)
        merged.bytes = merged.bytes.covering(old.bytes);
      return is_alike ? merged.bytes.contains(old.bytes)
                      : touch.writes && touch.bytes.contains(old.bytes);
    });
    touches.push_back(merged);
  }
};

std::optional<Touch> touch_of(const tiles::Operand& operand, Role role, int pipe, int64_t count) {
  model::Address start;
  int64_t bytes = 0;
  if (const auto* tile = std::get_if<tiles::Tile>(&operand)) {
    start = tile->address;
    bytes = extent_of(*tile);
  } else if (const auto* window = std::get_if<tiles::Window>(&operand)) {
    start = window->address;
    int64_t last = 0;
    for (int axis = 0; axis < tiles::Window::rank; ++axis) {
      last += (window->sizes[axis] - 1) * window->strides[axis];
    }
    bytes = (last + 1) * size_of(window->type);
  }
  if (bytes <= 0) return std::nullopt;
  return Touch{start.space,        start.tensor, {start.offset, start.offset + bytes},
               role != Role::Read, pipe,         count};
}

}  // namespace

void auto_sync(Core& core, const Site& site, Pipe pipe, std::span<const tiles::Operand> operands,
               std::span<const Role> roles) {
  auto& history = state<History>();
  const int own = static_cast<int>(pipe);
  Counts& known = history.known[own];
  Counts needed{};
  const auto for_each_touch = [&](auto visit) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (const auto touch = touch_of(operands[i], roles[i], own, history.issued[own] + 1))
        visit(*touch);
    }
  };
  for_each_touch([&](const Touch& touch) {
    for (const Touch& old : history.touches) {
      if (old.is_beside(touch) && old.bytes.overlaps(touch.bytes) && (old.writes || touch.writes)) {
        needed[old.pipe] = std::max(needed[old.pipe], old.count);
      }
    }
  });
  for (int other = 0; other < pipe_count; ++other) {
    if (other == own || needed[other] <= known[other]) continue;
    tiles::order_pipes(core, site, static_cast<Pipe>(other), pipe);
    for (int each = 0; each < pipe_count; ++each) {
      known[each] = std::max(known[each], history.known[other][each]);
    }
    known[other] = history.issued[other];
  }
  const bool keeps_order =
      chip::same_pipe_rule(core.chip().family(), pipe).usual == chip::Verdict::Ordered;
  if (needed[own] > known[own] && !keeps_order) {
    core.barrier(site, pipe);
    known[own] = history.issued[own];
  }
  for_each_touch([&](const Touch& touch) { history.add(touch); });
  ++history.issued[own];
}

}  // namespace tw::native::pto
