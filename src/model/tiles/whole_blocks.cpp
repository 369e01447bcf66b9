#include "model/tiles/whole_blocks.h"

#include <algorithm>
#include <cstring>

#include "model/machine/core_state.h"
#include "model/tiles/routes.h"
#include "model/units/vector_math.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::block_bytes;
using chip::Pipe;

/// The most blocks that a transfer skips between two rows.
constexpr int64_t max_gap = 65535;
/// The scratch area has a block for each.
constexpr int64_t max_staged_rows = 256;

/// Adding -0 changes no float, not even the sign of a zero.
uint64_t nothing_for(ElementType type) {
  return is_float(type) ? uint64_t{1} << ((8 * size_of(type)) - 1) : 0;
}

std::span<const Tensor> tensors() { return CoreState::running()->context.launch.tensors; }

/// To the end of the tensor, without what the allocator has added.
int64_t bytes_from(const Address& global) {
  const Tensor& tensor = tensors()[global.tensor];
  return std::ssize(tensor.bytes) - tensor.slack - global.offset;
}

Scalar sum_of(Scalar a, Scalar b, ElementType type) {
  using namespace vector_unit;
  return {is_float(type) ? bits_of(float_of(a.bits, type) + float_of(b.bits, type), type)
                         : (a.bits + b.bits) & 0xffff,
          a.undefined ? a.undefined : b.undefined};
}

/// The bytes from the first element of the window's view to its last.
Range span_of_view(const Window& window) {
  __int128_t before = 0;
  __int128_t length = 1;
  for (int axis = 0; axis < Window::rank; ++axis) {
    const __int128_t stride = window.strides[axis];
    before += window.starts[axis] * stride;
    length += (std::max(window.view_sizes[axis], window.sizes[axis]) - 1) * stride;
  }
  const auto bytes = [&](__int128_t elements) {
    constexpr __int128_t far = int64_t{1} << 56;
    return static_cast<int64_t>(std::clamp(elements, -far, far)) * size_of(window.type);
  };
  const int64_t begin = window.address.offset - bytes(before);
  return {begin, begin + bytes(length)};
}

class Rows {
 public:
  Rows(Core& core, const Site& site, const Copy& copy, const Window& window)
      : core_(core), site_(site), copy_(copy), window_(window) {}

  void move() {
    move_whole_blocks();
    if (whole_ == copy_.burst_bytes) return;
    core_.barrier(site_, Pipe::All);
    if (stores_) return leaves_view() && is_alone() ? store_lanes() : finish_stores();
    core_.flush_cache();
    for (int64_t row = 0; row < copy_.bursts; ++row) {
      finish_load(copy_.to + (row * copy_.to_pitch), copy_.from + (row * copy_.from_pitch));
    }
    core_.barrier(site_, Pipe::All);
  }

 private:
  void issue(const Copy& copy) {
    Operation& operation = core_.operation(site_, stores_ ? Pipe::Mte3 : Pipe::Mte2);
    add_within_tensor(core_, operation, copy);
    core_.issue(operation);
  }

  void move_whole_blocks() {
    if (whole_ == 0) return;
    Copy blocks = copy_;
    blocks.burst_bytes = whole_;
    blocks.padding = {};
    const int64_t gap = (stores_ ? copy_.to_pitch : copy_.from_pitch) - whole_;
    if (gap % block_bytes == 0 && gap >= 0 && gap <= max_gap * block_bytes) return issue(blocks);
    blocks.bursts = 1;
    for (int64_t row = 0; row < copy_.bursts; ++row) {
      blocks.to = copy_.to + (row * copy_.to_pitch);
      blocks.from = copy_.from + (row * copy_.from_pitch);
      issue(blocks);
    }
  }

  void copy_lanes(Address to, Address from, Range bytes) {
    for (int64_t at = bytes.begin; at < bytes.end; at += size_) {
      core_.store(site_, to + at, size_, core_.load(site_, from + at, size_));
    }
  }

  void finish_load(Address to, Address from) {
    copy_lanes(to, from, {whole_, copy_.burst_bytes});
    if (copy_.padding.kind != Padding::Kind::Value) return;
    const Scalar pad{copy_.padding.pattern >> (64 - (8 * size_))};
    for (int64_t at = copy_.burst_bytes; at < whole_ + block_bytes; at += size_) {
      core_.store(site_, to + at, size_, pad);
    }
  }

  bool leaves_view() const {
    const Range view = span_of_view(window_);
    const auto leaves = [&](int64_t row) {
      const Address to = copy_.to + (row * copy_.to_pitch);
      const int64_t first = to.offset + last_block(to);
      return first < view.begin || first + block_bytes > view.end;
    };
    return whole_ == 0 && (leaves(0) || leaves(copy_.bursts - 1));
  }

  /// Whether no other core can be storing nearby: there is none, or this is all that is stored.
  bool is_alone() const {
    if (core_.block_count() == 1) return true;
    return copy_.atomic == Atomic::None && copy_.to.offset == 0 &&
           std::ranges::count_if(tensors(), &Tensor::may_be_written) == 1 &&
           bytes_from(copy_.to) == copy_.bursts * copy_.burst_bytes;
  }

  void store_lanes() {
    core_.flush_cache();
    for (int64_t row = 0; row < copy_.bursts; ++row) {
      const Address to = copy_.to + (row * copy_.to_pitch);
      const Address from = copy_.from + (row * copy_.from_pitch);
      for (int64_t at = 0; at < copy_.burst_bytes; at += size_) {
        Scalar lane = core_.load(site_, from + at, size_);
        if (copy_.atomic != Atomic::None) {
          lane = sum_of(core_.load(site_, to + at, size_), lane, copy_.atomic_type);
        }
        core_.store(site_, to + at, size_, lane);
      }
    }
    core_.flush_cache();
    core_.barrier(site_, Pipe::All);
  }

  void finish_stores() {
    // A row that overlaps the one before must see what that has left.
    const int64_t step = std::abs(copy_.to_pitch) < copy_.burst_bytes ? 1 : max_staged_rows;
    for (int64_t first = 0; first < copy_.bursts; first += step) {
      core_.flush_cache();
      std::vector<Copy> blocks;
      for (int64_t row = first; row < std::min(first + step, copy_.bursts); ++row) {
        const Address stage = hidden_scratch(core_.chip()) + ((row - first) * block_bytes);
        blocks.push_back(stage_row(stage, copy_.to + (row * copy_.to_pitch),
                                   copy_.from + (row * copy_.from_pitch)));
      }
      core_.barrier(site_, Pipe::All);
      for (const Copy& block : blocks) issue(block);
      core_.barrier(site_, Pipe::All);
    }
  }

  /// Where the block that finishes a row starts, from the row's start.
  int64_t last_block(Address to) const {
    const int64_t earliest = copy_.burst_bytes - block_bytes;
    if (whole_ > 0) return earliest;
    const Range view = span_of_view(window_);
    int64_t first = std::max(view.begin, std::min(view.end - block_bytes, to.offset)) - to.offset;
    first = std::clamp<int64_t>(first, earliest, 0);
    // It is added in words.
    if (((to.offset + first) & 1) != 0) first += first > earliest ? -1 : 1;
    return first;
  }

  /// Gives the copy that finishes the row.
  Copy stage_row(Address stage, Address to, Address from) {
    Copy block{to, stage, 1, block_bytes, 0, 0, {}, copy_.atomic, copy_.atomic_type};
    const int64_t first = last_block(to);
    if (copy_.atomic != Atomic::None) {
      stage_addends(stage, from, first);
    } else if (whole_ > 0) {
      copy_lanes(stage, from + first, {0, block_bytes});
    } else {
      stage_changes(stage, to, from, first);
      block.atomic = Atomic::Add;
      block.atomic_type = ElementType::I16;
    }
    block.to = to + first;
    return block;
  }

  void stage_addends(Address stage, Address from, int64_t first) {
    const Scalar nothing{nothing_for(copy_.atomic_type)};
    for (int64_t at = first; at < first + block_bytes; at += size_) {
      const bool is_left = at >= whole_ && at < copy_.burst_bytes;
      core_.store(site_, stage + (at - first), size_,
                  is_left ? core_.load(site_, from + at, size_) : nothing);
    }
  }

  void stage_changes(Address stage, Address to, Address from, int64_t first) {
    for (int64_t word = 0; word < block_bytes; word += 2) {
      Scalar change;
      for (const int64_t half : {0, 1}) {
        const int64_t at = first + word + half;
        if (at < 0 || at >= copy_.burst_bytes) continue;
        const Scalar wanted = core_.load(site_, from + at, 1);
        change.bits += (wanted.bits - core_.load(site_, to + at, 1).bits) << (8 * half);
        if (wanted.undefined) change.undefined = wanted.undefined;
      }
      change.bits &= 0xffff;
      core_.store(site_, stage + word, 2, change);
    }
  }

  Core& core_;
  const Site& site_;
  const Copy& copy_;
  const Window& window_;
  bool stores_ = copy_.to.space == Space::Global;
  int64_t size_ = size_of(window_.type);
  int64_t whole_ = copy_.burst_bytes / block_bytes * block_bytes;
};

void check_clear_of_scratch(Core& core, const Site& site, const Copy& store) {
  const int64_t stage = hidden_scratch(core.chip()).offset;
  const Region rows{store.from, store.burst_bytes, {store.bursts, store.from_pitch}};
  if (store.burst_bytes % block_bytes == 0 ||
      !rows.hull().overlaps(
          {stage, stage + (std::min(store.bursts, max_staged_rows) * block_bytes)})) {
    return;
  }
  core.report(Finding::Kind::Overlap, site, [&] {
    return Complaint{cat(site.name, " stages the end of a ragged row at byte ", stage,
                         " of UB, where ", name_of(store.from), " lies"),
                     "store whole blocks of 32 bytes, or keep out of the last 8 KiB of UB"};
  });
}

}  // namespace

void add_within_tensor(Core& core, Operation& operation, Copy copy) {
  const bool adds_block = core.chip().family() == chip::Family::Ascend310P &&
                          copy.atomic == Atomic::Add && copy.bursts == 1 &&
                          copy.burst_bytes == block_bytes && core.peek(copy.to, 1) != nullptr;
  const int64_t inside = adds_block ? bytes_from(copy.to) : 0;
  const bool overhangs = inside > 0 && inside < block_bytes && core.has_caught_up(Pipe::V);
  const std::byte* addends = overhangs ? core.peek(copy.from, block_bytes) : nullptr;
  if (addends == nullptr) return operation.add(copy);

  const int size = size_of(copy.atomic_type);
  const uint64_t nothing = nothing_for(copy.atomic_type);
  // A word may end past a tensor of bytes. Its upper half then only undoes the lower one's carry.
  const bool splits_word = copy.atomic_type == ElementType::I16 && inside % 2 != 0 &&
                           (addends[inside] == std::byte{0} || addends[inside] == std::byte{0xff});
  for (int64_t at = inside + (splits_word ? 1 : 0); at < block_bytes; at += size) {
    if (at % size != 0 || std::memcmp(addends + at, &nothing, size) != 0)
      return operation.add(copy);
  }
  core.warn(Finding::Kind::OutOfBounds, *operation.site, [&] {
    return Complaint{
        cat(operation.site->name, " adds zeros to ", count_text(block_bytes - inside, "byte"),
            " past the end of ", tensors()[copy.to.tensor].name, ", as cores of ", core.chip().name,
            " can share only whole blocks of 32 bytes"),
        "launch one block, or give the tensor an even number of bytes, and at least 32"};
  });
  copy.burst_bytes = inside / size * size;
  if (copy.burst_bytes > 0) operation.add(copy);
  if (!splits_word) return;
  // Blocks of UB are read from their start, so the last byte is moved to the start of one.
  const Address last{Space::Private};
  operation.add(FillBlocks{{last, block_bytes}, static_cast<uint64_t>(addends[inside - 1])});
  operation.add(Copy{copy.to + (inside - 1), last, 1, 1, 0, 0, {}, Atomic::Add, ElementType::I8});
}

void issue_in_whole_blocks(Core& core, const Operation& operation, const Window& window) {
  // Each step reuses the operation's storage.
  const Operation whole = operation;  // NOLINT(performance-unnecessary-copy-initialization)
  for (const Operation::Part& part : whole.parts) {
    if (const auto* copy = std::get_if<Copy>(&part.instruction)) {
      if (copy->to.space == Space::Global) check_clear_of_scratch(core, *whole.site, *copy);
      Rows(core, *whole.site, *copy, window).move();
      continue;
    }
    Operation& alone = core.operation(*whole.site, whole.pipe);
    alone.add(part.instruction);
    core.issue(alone);
    core.barrier(*whole.site, whole.pipe);
  }
}

}  // namespace tw::model::tiles
