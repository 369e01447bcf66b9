// One core, as the kernel that runs on its scalar unit sees it.
#pragma once

#include "chip/fix.h"
#include "model/isa/instruction.h"
#include "model/topology.h"

namespace tw::model {

class CoreState;
enum class Use : uint8_t;

/// How much of the host's address space `Core::map_unified_buffer` takes.
inline constexpr size_t mapped_unified_bytes = size_t{16} << 20;

/// A value in a register of the scalar unit: the bits of its type, with zeros above them.
struct Scalar {
  uint64_t bits = 0;
  Origin undefined;
};

/// What a finding says. The core adds the place, the block and the iteration.
struct Complaint {
  std::string message;
  chip::Fix fix;
};

/// Any call may pause the kernel and resume it on another thread. One that ends the run throws an
/// exception of its own, which the kernel must let pass.
class Core {
 public:
  explicit Core(CoreState& state) : state_(state) {}

  const chip::Chip& chip() const;
  CoreKind kind() const;
  int64_t block() const;
  int64_t block_count() const;
  int subblock() const;
  /// How many cores of this kind the block has.
  int subblock_count() const;
  const BlockShape& block_shape() const;
  int64_t capacity(Space space) const;

  /// Native code has no `Core` at hand. It finds what it has attached to the one that it runs on.
  void attach(void* attachment);
  /// Null outside a core.
  static void* running_attachment();

  /// An empty operation to fill and issue. Its storage is reused by the next call.
  Operation& operation(const Site& site, chip::Pipe pipe);
  /// Queues it on its pipe. One for PIPE_S runs at once.
  void issue(const Operation& operation);

  /// Whether all that has been issued to the pipe has run, so that `peek` sees its results.
  bool has_caught_up(chip::Pipe pipe) const;

  /// With `takes_turns`, the caller vouches that the wait for the last set has been issued, and
  /// that this is enough. Ascend C's own queues count on it.
  void set_flag(const Site& site, chip::Pipe from, chip::Pipe to, int64_t id,
                bool takes_turns = false);
  void wait_flag(const Site& site, chip::Pipe from, chip::Pipe to, int64_t id);
  void barrier(const Site& site, chip::Pipe pipe);

  /// Signals other cores once the work on `pipe` is done.
  void signal(const Site& site, chip::Pipe pipe, SignalScope scope, int64_t id);
  /// Stalls `pipe` until a signal has come. PIPE_S stalls all issue, as every such wait does on A2
  /// and A3. The scope only says which set of counters the id is in.
  void await(const Site& site, chip::Pipe pipe, SignalScope scope, int64_t id);

  /// An element of 1 to 8 bytes, in UB or global memory, by the scalar unit.
  Scalar load(const Site& site, const Address& address, int64_t bytes);
  void store(const Site& site, const Address& address, int64_t bytes, Scalar value);
  /// Comes before a load or store that native code makes itself, in a tensor or in the mapped UB.
  /// Checks it, and brings those bytes up to date. Ends the run if they are out of bounds.
  void admit(const Site& site, const Address& address, int64_t bytes, Use use);
  /// Moves UB to a multiple of 4 GiB in the host's memory, where it stays for the launch.
  std::byte* map_unified_buffer();
  /// Writes the scalar unit's cache back to global memory.
  void flush_cache();
  /// The bytes as they are now, for printing. Nothing is checked. Null if they are out of bounds.
  const std::byte* peek(const Address& address, int64_t bytes) const;
  /// Adds to the launch's output, which is in the order of the blocks.
  void print(std::string_view text);

  /// Notes that the kernel has a tile here, for the peak use of each buffer.
  void reserve(const Address& address, int64_t bytes);

  /// Findings name the trip of each loop around them, counted from 0.
  void enter_loop();
  void next_trip();
  void leave_loop();
  /// Counts scalar instructions against the launch's budget. Every trip of a loop must count some.
  void spend(const Site& site, int64_t instructions);

  /// Reports `uninitialised` unless the value is defined. `use` is "the branch", "an address".
  void require_defined(const Site& site, Origin undefined, std::string_view use);

  /// Counts a fault, and goes on. `complain` returns a `Complaint`, and is called only the first
  /// time for each kind and site.
  template <class Complain>
  void report(Finding::Kind kind, const Site& site, Complain complain) {
    if (is_first(kind, site, /*is_warning=*/false)) explain(complain());
  }
  /// The same for a rule on which the sources disagree. A strict run makes it a finding.
  template <class Complain>
  void warn(Finding::Kind kind, const Site& site, Complain complain) {
    if (is_first(kind, site, /*is_warning=*/true)) explain(complain());
  }
  /// Reports a fault after which the run cannot go on, and ends it.
  [[noreturn]] void fail(Finding::Kind kind, const Site& site, const Complaint& complaint);

 private:
  bool is_first(Finding::Kind kind, const Site& site, bool is_warning);
  void explain(const Complaint& complaint);

  CoreState& state_;
};

}  // namespace tw::model
