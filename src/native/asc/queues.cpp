// `TPipe`'s memory and event ids, and the flags that its queues stand for.
//
// A queue hands a buffer on with one event, and back with its reverse:
//
//   EnQue       takes an id, and sets it          DeQue        waits for that, and returns the id
//   FreeTensor  takes an id, and sets it back     AllocTensor  waits for that, and returns the id
//
// A queue of depth 0 keeps two ids for each buffer instead.

#include <utility>

#include "chip/memories.h"
#include "chip/rules.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using model::Complaint;

struct Event {
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;

  Event reversed() const { return {to, from}; }
};

/// A flag whose wait is still to come, if its id is not negative.
struct Flag {
  Event event;
  int id = -1;
};

struct Slot {
  Buffer buffer;
  Flag forward;
  Flag backward;
  /// The `AllocTensor` that has it.
  const model::Site* owner = nullptr;
  int32_t tag = -1;
};

struct PoolState {
  bool is_live = false;
  std::vector<Slot> slots;
};

/// CANN's Matmul library counts on these, so every `TPipe` of a cube core sets them.
constexpr Event kept_for_matmul{Pipe::M, Pipe::Mte1};
constexpr int ids_kept_for_matmul = 3;

struct PipeState {
  bool is_open = false;
  /// The first is the `TPipe`'s own.
  std::vector<PoolState> pools{{true}};
  std::array<int64_t, model::space_count> used{};
  std::array<std::array<uint8_t, model::pipe_count>, model::pipe_count> taken_ids{};

  uint8_t& taken(Event event) {
    return taken_ids[static_cast<size_t>(event.from)][static_cast<size_t>(event.to)];
  }
};

Event event_between(Call& call, TPosition from, TPosition to) {
  const Space source = call.space_of(from);
  const Space target = call.space_of(to);
  if (source == Space::Global) {
    return {Pipe::Mte2, target == Space::Ub ? Pipe::V : target == Space::L1 ? Pipe::Mte1 : Pipe::M};
  }
  if (source == Space::L1) {
    return {Pipe::Mte1, target == Space::Ub        ? Pipe::V
                        : target == Space::Scaling ? Pipe::Fix
                                                   : Pipe::M};
  }
  if (source != Space::Ub)
    return {Pipe::M, call.family == Family::Ascend310P ? Pipe::V : Pipe::Fix};
  switch (target) {
    case Space::Global: return {Pipe::V, Pipe::Mte3};
    case Space::L1: return {Pipe::Mte3, Pipe::Mte1};
    case Space::Ub: return {Pipe::Mte2, Pipe::Mte3};
    default: return {Pipe::V, Pipe::V};
  }
}

Event forward_event(Call& call, const Queue& queue) {
  using enum TPosition;
  if (queue.is_bound) return event_between(call, queue.from, queue.to);
  switch (queue.to) {
    case A2:
    case B2:
    case C2PIPE2GM: return event_between(call, A1, queue.to);
    case C2: return event_between(call, C1, C2);
    case CO1: return event_between(call, CO1, CO2);
    case CO2:
    case VECOUT: return event_between(call, queue.from, GM);
    // CANN's own check of this is off on the chip, where such a queue acts as one from UB to UB.
    case VECCALC: return event_between(call, VECCALC, VECCALC);
    default: return event_between(call, GM, queue.to);
  }
}

TPosition home_of(Call& call, const Queue& queue) {
  return call.space_of(queue.to) == Space::Global ? queue.from : queue.to;
}

class Queues {
 public:
  explicit Queues(Call& call) : call_(call), state_(native::state<PipeState>()) {}

  PipeState& state() const { return state_; }

  int free_id(Event event) const {
    const int id = std::countr_one(state_.taken(event));
    if (id < chip::flags_per_pair) return id;
    call_.core.fail(
        Kind::Flag, call_.site,
        {cat(call_.site.name, " needs an id from ", to_string(event.from), " to ",
             to_string(event.to), ", but all 8 are in use"),
         "keep at most 8 buffers at one position, or call FreeAllEvent on a queue that is done"});
  }

  Flag take(Event event) const {
    const int id = free_id(event);
    state_.taken(event) |= 1U << id;
    return {event, id};
  }

  void set(const Flag& flag) const {
    const auto [from, to] = flag.event;
    if (from == to) {
      call_.barrier(from);
    } else if (!call_.skips(from) && !call_.skips(to)) {
      call_.sync.set_flag(call_.core, call_.site, from, to, flag.id);
    }
  }

  void wait(const Flag& flag) const {
    const auto [from, to] = flag.event;
    if (flag.id < 0 || from == to || call_.skips(from) || call_.skips(to)) return;
    call_.sync.wait_flag(call_.core, call_.site, from, to, flag.id);
  }

  void wait_and_release(Flag& flag) const {
    if (flag.id < 0) return;
    wait(flag);
    state_.taken(flag.event) &= ~(1U << std::exchange(flag.id, -1));
  }

  /// Waits for every buffer of a pool that has been freed, and forgets them all.
  void empty(PoolState& pool) const {
    for (Slot& slot : pool.slots) {
      if (slot.owner == nullptr) wait_and_release(slot.backward);
    }
    pool.slots.clear();
  }

  PoolState& pool_of(const Pool* pool) const {
    const int id = pool != nullptr ? pool->id : 0;
    if (id < 0 || id >= std::ssize(state_.pools)) {
      call_.core.fail(
          Kind::Trap, call_.site,
          {cat(call_.site.name, ": the pool has been given no memory"), "call InitBufPool first"});
    }
    return state_.pools[id];
  }

  std::span<Slot> slots_of(const Queue& queue) const {
    const auto [pool, first] = queue.first;
    if (queue.count > 0 && pool < std::ssize(state_.pools) &&
        first + queue.count <= std::ssize(state_.pools[pool].slots)) {
      return std::span(state_.pools[pool].slots).subspan(first, queue.count);
    }
    call_.core.fail(
        Kind::Trap, call_.site,
        {cat(call_.site.name,
             queue.count > 0
                 ? ": its memory has been taken back, by Reset or by the end of its TPipe"
                 : ": it has been given no memory"),
         "call InitBuffer first, on a TPipe that outlives this call"});
  }

  /// Real kernels give a queue a tensor of another, and the chip only looks at the tensor.
  Slot& slot_of(Handle handle) const {
    if (handle.pool >= 0 && handle.pool < std::ssize(state_.pools) &&
        handle.index < std::ssize(state_.pools[handle.pool].slots)) {
      return state_.pools[handle.pool].slots[handle.index];
    }
    call_.core.fail(Kind::Trap, call_.site,
                    {cat(call_.site.name, ": the tensor is not from a queue"),
                     "pass one from AllocTensor or DeQue"});
  }

  /// Takes that many bytes from a pool, and gives their address.
  int64_t carve(Pool* pool, TPosition position, int64_t bytes) const {
    pool_of(pool);
    const Space space = call_.space_of(position);
    if (space == Space::Global)
      call_.chip_lacks("at a position in global memory", "use a GlobalTensor");
    int64_t& next = pool != nullptr ? pool->next : state_.used[static_cast<size_t>(space)];
    const int64_t begin = pool != nullptr ? pool->begin : 0;
    const int64_t end = pool != nullptr ? pool->end : call_.core.capacity(space);
    require_room(pool != nullptr ? "its pool" : to_string(space), next + bytes - begin,
                 end - begin);
    if (!call_.skips(space)) call_.core.reserve({space, 0, next}, bytes);
    return std::exchange(next, next + bytes);
  }

  void require_room(std::string_view where, int64_t needed, int64_t available) const {
    if (needed <= available) return;
    call_.core.fail(Kind::Capacity, call_.site,
                    {cat(call_.site.name, ": the buffers need ", needed, " bytes of ", where,
                         ", which has ", available),
                     "make the tiles smaller, or use fewer buffers"});
  }

  void add(const Pool* pool, Queue& queue, int64_t address, int64_t bytes) const {
    std::vector<Slot>& slots = pool_of(pool).slots;
    if (slots.size() == Queue::max_buffers) {
      call_.core.fail(Kind::Capacity, call_.site,
                      {cat(call_.site.name, ": a TPipe has at most 64 buffers"),
                       "cut several tensors from one TBuf"});
    }
    const Handle handle{pool != nullptr ? pool->id : 0, static_cast<int32_t>(slots.size())};
    if (queue.count == 0) queue = {queue.from, queue.to, queue.is_bound, queue.depth, handle};
    ++queue.count;
    Slot& slot = slots.emplace_back(Buffer{handle, home_of(call_, queue), address, bytes});
    if (queue.depth != 0) return;
    slot.forward = take(forward_event(call_, queue));
    slot.backward = take(slot.forward.event.reversed());
    set(slot.backward);
  }

 private:
  Call& call_;
  PipeState& state_;
};

template <class Body>
decltype(auto) with_queues(At at, Body body) {
  return run(at, [&](Call& call) { return body(call, Queues(call)); });
}

}  // namespace

int64_t allocate(At at, TPosition position, int64_t address, int64_t bytes) {
  return with_queues(at, [&](Call& call, Queues queues) {
    const Space space = call.space_of(position);
    const int64_t end = address + whole_units(bytes, block_bytes);
    queues.require_room(to_string(space), end, call.core.capacity(space));
    if (!call.skips(space)) call.core.reserve({space, 0, address}, bytes);
    return end;
  });
}

void open_pipe(At at) {
  with_queues(at, [](Call& call, Queues queues) {
    if (queues.state().is_open) {
      call.core.fail(Kind::Overlap, call.site,
                     {"a second TPipe would give out the memory and the flags of the first again",
                      "pass a pointer to the first, or call Destroy on it"});
    }
    queues.state() = {.is_open = true};
    if (call.core.kind() != CoreKind::Cube) return;
    for (int i = 0; i < ids_kept_for_matmul; ++i) queues.set(queues.take(kept_for_matmul));
  });
}

void close_pipe(At at) {
  with_queues(at, [](Call& call, Queues queues) {
    if (!std::exchange(queues.state().is_open, false)) return;
    queues.empty(queues.state().pools[0]);
    if (call.core.kind() != CoreKind::Cube) return;
    for (int id = 0; id < ids_kept_for_matmul; ++id) queues.wait({kept_for_matmul, id});
  });
}

void reset_pool(At at, Pool* pool) {
  with_queues(at, [&](Call& call, Queues queues) {
    PipeState& state = queues.state();
    if (pool == nullptr) {
      queues.empty(state.pools[0]);
      state.used = {};
      state.taken_ids = {};
      if (call.core.kind() == CoreKind::Cube)
        state.taken(kept_for_matmul) = (1U << ids_kept_for_matmul) - 1;
    } else if (pool->id > 0 && pool->id < std::ssize(state.pools)) {
      queues.empty(state.pools[pool->id]);
      state.pools[pool->id].is_live = call.name != Name::Destroy;
      pool->next = pool->begin;
    }
  });
}

void init_pool(At at, Pool* parent, Pool& pool, int64_t bytes, const Pool* shared) {
  with_queues(at, [&](Call& /*call*/, Queues queues) {
    bytes = whole_units(bytes, block_bytes);
    if (shared != nullptr) {
      queues.pool_of(shared);
      queues.require_room("the pool that it shares", bytes, shared->end - shared->begin);
    }
    pool.next = pool.begin =
        shared != nullptr ? shared->begin : queues.carve(parent, pool.position, bytes);
    pool.end = shared != nullptr ? shared->end : pool.begin + bytes;
    std::vector<PoolState>& pools = queues.state().pools;
    if (pool.id > 0 && pool.id < std::ssize(pools)) return;
    pool.id =
        static_cast<int32_t>(std::ranges::find(pools, false, &PoolState::is_live) - pools.begin());
    if (pool.id == std::ssize(pools)) pools.emplace_back();
    pools[pool.id].is_live = true;
  });
}

void init_buffers(At at, Pool* pool, Queue& queue, int count, int64_t bytes) {
  with_queues(at, [&](Call& call, Queues queues) {
    bytes = whole_units(bytes, block_bytes);
    const int64_t address = queues.carve(pool, home_of(call, queue), count * bytes);
    queue.count = 0;
    for (int i = 0; i < count; ++i) queues.add(pool, queue, address + (i * bytes), bytes);
  });
}

void add_buffer(At at, Pool* pool, Queue& queue, int64_t address, int64_t bytes) {
  with_queues(at, [&](Call& /*call*/, Queues queues) {
    queues.add(pool, queue, address, whole_units(bytes, block_bytes));
  });
}

Buffer spare_room(At at, TPosition position) {
  return with_queues(at, [&](Call& call, Queues queues) {
    const Space space = call.space_of(position);
    const int64_t begin = queues.state().used[static_cast<size_t>(space)];
    const bool has_scratch = space == Space::Ub && call.family != Family::A5;
    const int64_t end =
        has_scratch ? chip::hidden_scratch_start(call.family) : call.core.capacity(space);
    return Buffer{{}, position, begin, std::max<int64_t>(end - begin, 0)};
  });
}

Buffer get_buffer(At at, const Queue& queue, int64_t offset, int64_t bytes) {
  return with_queues(at, [&](Call& call, Queues queues) {
    Buffer buffer = queues.slots_of(queue)[0].buffer;
    if (offset + bytes > buffer.bytes) {
      call.core.report(Kind::OutOfBounds, call.site, [&] {
        return Complaint{cat(call.site.name, " asks for bytes ", offset, " to ", offset + bytes - 1,
                             " of a TBuf that holds ", buffer.bytes),
                         "its count is in elements, and InitBuffer's size in bytes"};
      });
    }
    buffer.address += offset;
    buffer.bytes = std::max(buffer.bytes - offset, bytes);
    return buffer;
  });
}

Buffer alloc_tensor(At at, Queue& queue) {
  return with_queues(at, [&](Call& call, Queues queues) {
    const std::span<Slot> slots = queues.slots_of(queue);
    for (int i = 0; i < queue.count; ++i) {
      Slot& slot = slots[std::exchange(queue.cursor, (queue.cursor + 1) % queue.count)];
      if (slot.owner != nullptr) continue;
      slot.owner = &call.site;
      ++queue.in_use;
      if (queue.depth == 0) {
        queues.wait(slot.backward);
      } else {
        queues.wait_and_release(slot.backward);
      }
      return slot.buffer;
    }
    call.core.fail(
        Kind::Deadlock, call.site,
        {cat("AllocTensor waits for ever: its queue has ", count_text(queue.count, "buffer"),
             ", and the one from line ", slots[queue.cursor].owner->location.line,
             " has not been freed"),
         "call FreeTensor on each tensor after its last use, or give the queue more buffers"});
  });
}

void enqueue(At at, Queue& queue, Handle buffer, TPosition from, TPosition to) {
  with_queues(at, [&](Call& call, Queues queues) {
    Slot& slot = queues.slot_of(buffer);
    if (queue.depth == 0) return queues.set(slot.forward);
    if (queue.length >= std::min(queue.depth, Queue::max_buffers)) {
      call.core.report(Kind::Flag, call.site, [&] {
        return Complaint{cat("EnQue finds its queue of depth ", queue.depth,
                             " full, so the flag of an earlier tensor is never waited for"),
                         "give each EnQue a DeQue, or declare a deeper queue"};
      });
      // The chip loses the oldest. One fault is one finding, so its flag is taken down.
      queues.wait_and_release(queues.slot_of(queue.enqueued[0]).forward);
      std::shift_left(queue.enqueued, queue.enqueued + queue.length--, 1);
    }
    queue.enqueued[queue.length++] = buffer;
    slot.forward = queues.take(from == TPosition::MAX ? forward_event(call, queue)
                                                      : event_between(call, from, to));
    queues.set(slot.forward);
  });
}

Buffer dequeue(At at, Queue& queue, Handle buffer) {
  return with_queues(at, [&](Call& call, Queues queues) {
    if (queue.depth == 0) {
      const Slot& slot = queues.slot_of(buffer);
      queues.wait(slot.forward);
      return slot.buffer;
    }
    if (queue.length == 0) {
      const std::span<Slot> slots = queues.slots_of(queue);
      call.core.report(Kind::Flag, call.site, [] {
        return Complaint{"DeQue finds its queue empty, so it waits for no flag",
                         "call EnQue on the tensor once it has been written"};
      });
      return slots[(queue.cursor + queue.count - 1) % queue.count].buffer;
    }
    Slot& slot = queues.slot_of(queue.enqueued[0]);
    std::shift_left(queue.enqueued, queue.enqueued + queue.length--, 1);
    queues.wait_and_release(slot.forward);
    return slot.buffer;
  });
}

void free_tensor(At at, Queue& queue, Handle buffer) {
  with_queues(at, [&](Call& call, Queues queues) {
    Slot& slot = queues.slot_of(buffer);
    if (std::exchange(slot.owner, nullptr) == nullptr) {
      return call.core.report(Kind::Flag, call.site, [] {
        return Complaint{
            "FreeTensor frees a tensor that is free, so one of its flags is never waited for",
            "give each AllocTensor one FreeTensor"};
      });
    }
    --queue.in_use;
    if (queue.depth != 0) slot.backward = queues.take(forward_event(call, queue).reversed());
    queues.set(slot.backward);
  });
}

void set_tag(At at, Handle buffer, int32_t tag) {
  with_queues(at, [&](Call& /*call*/, Queues queues) { queues.slot_of(buffer).tag = tag; });
}

int32_t tag_of(At at, Handle buffer) {
  return with_queues(at, [&](Call& /*call*/, Queues queues) { return queues.slot_of(buffer).tag; });
}

void free_all_events(At at, Queue& queue) {
  with_queues(at, [&](Call& /*call*/, Queues queues) {
    for (Slot& slot : queues.slots_of(queue)) queues.wait_and_release(slot.backward);
  });
}

int fetch_event_id(At at, HardEvent event, bool reserves) {
  return with_queues(at, [&](Call& /*call*/, Queues queues) {
    const auto [from, to] = pipes_of(event);
    return reserves ? queues.take({from, to}).id : queues.free_id({from, to});
  });
}

void release_event_id(At at, HardEvent event, int id) {
  with_queues(at, [&](Call& call, Queues queues) {
    call.require_range("id", id, 0, chip::flags_per_pair - 1);
    const auto [from, to] = pipes_of(event);
    queues.state().taken({from, to}) &= ~(1U << id);
  });
}

}  // namespace tw::compat::asc
