// The cores that a launch uses, and the counters by which they signal each other.
#pragma once

#include <cstdint>
#include <string>

#include "chip/instructions.h"
#include "model/isa/region.h"

namespace tw::model {

/// Every pipe but `All`.
inline constexpr int pipe_count = static_cast<int>(chip::Pipe::All);

/// `Whole` has every pipe and every buffer, as a core of the 310P does. It runs a function that
/// mixes cube and vector work without saying which core does what.
enum class CoreKind : uint8_t { Vector, Cube, Whole };

/// Whether such a core has this on-chip buffer.
inline bool has_buffer(CoreKind kind, Space space) {
  return kind == CoreKind::Whole || (kind == CoreKind::Vector) == (space == Space::Ub);
}

/// The cores that each block of a kernel starts.
struct BlockShape {
  /// The first core's. Vector cores follow it, if there are any.
  CoreKind kind = CoreKind::Vector;
  /// Beside a cube core: 0, 1 or 2.
  int vector_cores = 0;

  int cores() const { return 1 + vector_cores; }
};

/// Cores are numbered by slot, then within their block. Block b runs in slot b modulo `slots`.
struct Topology {
  BlockShape shape;
  int slots = 1;

  int cores() const { return slots * shape.cores(); }
  int slot_of(int core) const { return core / shape.cores(); }
  CoreKind kind_of(int core) const {
    return core % shape.cores() == 0 ? shape.kind : CoreKind::Vector;
  }
  /// 1 for a block's second vector core, else 0.
  int subblock_of(int core) const { return core % shape.cores() == 2 ? 1 : 0; }
};

/// Who takes part in a cross-core signal. Each receiver's counter rises once all senders have sent.
enum class SignalScope : uint8_t {
  AllOfKind,    ///< Mode 0: from and to every core of the sender's kind.
  VectorPair,   ///< Mode 1: from and to a block's vector cores.
  CubeVectors,  ///< Mode 2: from the cube core to its vector cores, or from all those to it.
  /// The 950's: between the cube core and one vector core. The cube core adds 16 to the id, both
  /// to send and to wait, when it means the second.
  OneToOne,
  /// Stands for a word of global memory that a library writes and polls. It reaches every core,
  /// and those that have no use for it leave it unread.
  Mail,
};

/// Counters 0 to 15 serve the first three scopes. `OneToOne` has 32 more, from this one on.
inline constexpr int one_to_one_counters = 16;
inline constexpr int counter_count = one_to_one_counters + 32;
/// Each channel of `Mail` is a further counter.
inline constexpr int mail_channels = 4096;

}  // namespace tw::model
