// Flags and barriers, and the ways in which cores wait for each other.

#include <set>
#include <utility>

#include "model/tiles/cross_core.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using model::SignalScope;

/// The library's protocols in global memory. Each has a channel of mail for every core.
enum Protocol : uint8_t {
  Meeting,
  Turn,
  FirstEvent,
  FirstReceipt = FirstEvent + 8,
  FirstBarrier = FirstReceipt + 8,
  End = 32
};
constexpr int64_t max_cores = model::mail_channels / End;

struct Mailroom {
  /// The channels that this core has posted to.
  std::set<int64_t> used;
  bool has_had_turn = false;
};

int64_t channel(Call& call, int64_t protocol, int64_t core) {
  call.require_range("core", core, 0, max_cores - 1);
  return (protocol * max_cores) + core;
}

void post(Call& call, int64_t protocol, int64_t core) {
  call.core.signal(call.site, Pipe::Mte3, SignalScope::Mail, channel(call, protocol, core));
}

void collect(Call& call, int64_t protocol, int64_t core) {
  call.core.await(call.site, Pipe::S, SignalScope::Mail, channel(call, protocol, core));
}

/// A `GroupBarrier` is known by its workspace, which is a multiple of 512 bytes long.
int64_t protocol_of(const void* barrier) {
  const Address address = native::global_address(barrier);
  const auto place = static_cast<uint64_t>(address.tensor + (address.offset / 512));
  return FirstBarrier + static_cast<int64_t>(place % (End - FirstBarrier));
}

SignalScope scope_of(Call& call, int mode) {
  if (mode >= 0 && mode <= 2) return static_cast<SignalScope>(mode);
  if (mode == 4 && call.family == Family::A5) return SignalScope::OneToOne;
  call.chip_lacks(cat("in mode ", mode), "use mode 0, 1 or 2");
}

}  // namespace

void set_flag(At at, HardEvent event, int id) {
  run(at, [&](Call& call) {
    const auto [from, to] = pipes_of(event);
    if (call.skips(from) || call.skips(to)) return;
    if (from == to) return call.barrier(from);
    call.sync.set_flag(call.core, call.site, from, to, id);
  });
}

void wait_flag(At at, HardEvent event, int id) {
  run(at, [&](Call& call) {
    const auto [from, to] = pipes_of(event);
    if (call.skips(from) || call.skips(to) || from == to) return;
    call.sync.wait_flag(call.core, call.site, from, to, id);
  });
}

void pipe_barrier(At at, int pipe) {
  run(at, [&](Call& call) { call.barrier(native::pipe_of(pipe)); });
}

void cross_core_set(At at, int mode, int pipe, int id) {
  run(at, [&](Call& call) {
    call.core.signal(call.site, native::pipe_of(pipe), scope_of(call, mode), id);
  });
}

void cross_core_wait(At at, int mode, int pipe, int id) {
  run(at, [&](Call& call) {
    const bool is_a5 = call.family == Family::A5;
    call.core.await(call.site, is_a5 ? native::pipe_of(pipe) : Pipe::S,
                    is_a5 ? scope_of(call, mode) : SignalScope::AllOfKind, id);
  });
}

void sync_all(At at, bool vectors_only) {
  run(at, [&](Call& call) {
    if (call.family == Family::Ascend310P)
      call.chip_lacks("without a workspace", "use SyncAll(global, local)");
    using Cores = model::tiles::Meeting;
    const Cores own_kind =
        call.core.kind() == CoreKind::Cube ? Cores::CubeCores : Cores::VectorCores;
    model::tiles::sync_all(call.core, call.site, vectors_only ? own_kind : Cores::AllCores);
    call.sync.note_drained();
  });
}

void sync_through_memory(At at, int64_t cores, int64_t index) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.barrier(Pipe::All);
    post(call, Meeting, index);
    for (int64_t core = 0; core < cores; ++core) collect(call, Meeting, core);
  });
}

void post_to_block(At at, int64_t block, int64_t event) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_range("event", event, 0, 7);
    call.barrier(Pipe::All);
    // The word holds one event, so the last must have been taken.
    if (!native::state<Mailroom>().used.insert(channel(call, FirstEvent + event, block)).second) {
      collect(call, FirstReceipt + event, block);
    }
    post(call, FirstEvent + event, block);
  });
}

void wait_for_block(At at, int64_t block, int64_t event) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_range("event", event, 0, 7);
    call.barrier(Pipe::All);
    collect(call, FirstEvent + event, block);
    post(call, FirstReceipt + event, block);
  });
}

void wait_for_turn(At at, int64_t cores, int64_t index) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.barrier(Pipe::All);
    const bool is_first_round = !std::exchange(native::state<Mailroom>().has_had_turn, true);
    if (index > 0 || !is_first_round) collect(call, Turn, (index + cores - 1) % cores);
  });
}

void pass_turn(At at, int64_t index) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.barrier(Pipe::All);
    post(call, Turn, index);
  });
}

void arrive(At at, const void* barrier, int64_t index) {
  run_on(CoreKind::Vector, at, [&](Call& call) { post(call, protocol_of(barrier), index); });
}

void wait_for_arrivals(At at, const void* barrier, int64_t count) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    for (int64_t index = 0; index < count; ++index) collect(call, protocol_of(barrier), index);
  });
}

void set_atomic(At at, ElementType type) {
  run(at, [&](Call& call) {
    call.require_type(type);
    native::Registers& registers = native::registers();
    registers.atomic_type = type;
    if (call.name == Name::SetAtomicAdd) registers.atomic = model::Atomic::Add;
    if (call.name == Name::SetAtomicMax) registers.atomic = model::Atomic::Max;
    if (call.name == Name::SetAtomicMin) registers.atomic = model::Atomic::Min;
  });
}

}  // namespace tw::compat::asc
