// The rings of tiles between a block's cube core and its vector cores: PTO's "pipes".
//
// The producer fills a slot and signals that it is ready. The consumer hands slots back a period at
// a time: half the ring, or all of a ring of one or two. Each core keeps its own `Queue`, and the
// two ends know of each other only through those signals.
#pragma once

#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// How the two vector cores share a tile, numbered as the `split` attribute is. In the odd ones the
/// first core has one row or column more than the second.
enum class Split : uint8_t { None, UpDown, LeftRight, UpDownOdd, LeftRightOdd };

/// What `initialize_pipe` says. Both ends must agree on it.
struct QueueSpec {
  /// Bits 0 and 1 of `dir_mask`.
  bool to_vector = false;
  bool to_cube = false;
  int64_t slot_bytes = 0;
  /// In each direction. ptoas's default is 8, or 4 if there are both.
  int64_t slot_count = 8;
  /// How many slots the consumer's own buffer has, if the ring is in global memory. 0 for as many.
  int64_t local_slot_count = 0;
  /// It uses two cross-core ids from this one on for each direction. ptoas hands them out in the
  /// order of the `initialize_pipe`s.
  int64_t first_id = 0;
  /// Where the consumers' own buffers start, in UB and in L1.
  int64_t vector_buffer = 0;
  int64_t cube_buffer = 0;

  /// The ring is in the consumer's buffer: the 950's way, unless the kernel names global memory.
  bool is_local = false;
  /// Any other ring's place in global memory. The kernel's own slot buffer is used as it is, since
  /// the kernel gives each block its own part. A workspace has `global_bytes()` for each block.
  Address slots;
  bool slots_are_workspace = false;
  /// Which part of a split tile a vector core has, if its sub-block does not decide that.
  std::optional<int> part;

  int64_t global_bytes() const { return slot_bytes * slot_count * (to_vector && to_cube ? 2 : 1); }
  int64_t id_count() const { return to_vector && to_cube ? 4 : 2; }
};

/// How far a core has got as the producer or the consumer. C++ kernels may set all of this.
struct Progress {
  int64_t count = 0;
  /// Of a tile within its slot in global memory.
  int64_t offset = 0;
  /// Whether it waits for the other end, and whether it tells that of a tile.
  bool waits = true;
  bool signals = true;
};

/// What the fixpipe does to sums on their way into a slot.
struct Epilogue {
  ElementType type = ElementType::F32;
  Modes modes;
  std::optional<Quantization> quantization;
};

/// One core's end of a ring. The core's kind gives the direction of each call.
class Queue {
 public:
  Queue() = default;
  /// `initialize_pipe`. Ends the run if the launch or the chip cannot have such a ring.
  Queue(Core& core, const Site& site, const QueueSpec& spec);

  /// `tpush` of a tile.
  void push(Core& core, const Site& site, const Tile& tile, Split split,
            const Epilogue* epilogue = nullptr);
  /// `tpop` of a tile. Returns `tile` with its place in the consumer's buffer.
  Tile pop(Core& core, const Site& site, Tile tile, Split split);
  /// `tfree` of a tile.
  void free(Core& core, const Site& site, Split split);

  // A ring in global memory can also lend its slots, which the kernel then stores and loads itself.
  // `entry` is the shape of the view that it gets, and the result is where that view starts.
  Address allocate_slot(Core& core, const Site& site, Extents entry, ElementType type, Split split);
  void push_slot(Core& core, const Site& site, Split split);
  Address pop_slot(Core& core, const Site& site, Extents entry, ElementType type, Split split);
  void free_slot(Core& core, const Site& site, Split split);

  /// When the function that made it returns: takes the signals for slots that it had no need of.
  void drain(Core& core, const Site& site);

  // Single messages, whatever the counts are.
  void await_credit(Core& core, const Site& site, Split split);
  void await_ready(Core& core, const Site& site, Split split);
  void send_credit(Core& core, const Site& site, Split split);

  Progress producer;
  Progress consumer;
  Split last_push = Split::None;

 private:
  void await_room(Core& core, const Site& site, Split split);
  Address global_slot(const Core& core, bool produces, int64_t index) const;
  int64_t period() const { return spec_.slot_count <= 2 ? spec_.slot_count : spec_.slot_count / 2; }

  QueueSpec spec_;
};

}  // namespace tw::model::tiles
