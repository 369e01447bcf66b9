// Flags and barriers, within a core and between cores, and atomic stores.
#pragma once

#include "tw/asc/launch.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id, TW_WHERE) {
  tw_::set_flag(TW_AT(SetFlag), event, id);
}
template <HardEvent event>
void WaitFlag(int32_t id, TW_WHERE) {
  tw_::wait_flag(TW_AT(WaitFlag), event, id);
}
template <pipe_t pipe>
void PipeBarrier(TW_WHERE) {
  tw_::pipe_barrier(TW_AT(PipeBarrier), pipe);
}

template <pipe_t from, pipe_t to>
class TQueSync {
#define TW_MATCH(a, b) (from == PIPE_##a && to == PIPE_##b) ? HardEvent::a##_##b:
  static constexpr HardEvent event = TW_HARD_EVENTS(TW_MATCH) HardEvent::MAX;
#undef TW_MATCH

 public:
  void SetFlag(TEventID id, TW_WHERE) { AscendC::SetFlag<event>(id, where); }
  void WaitFlag(TEventID id, TW_WHERE) { AscendC::WaitFlag<event>(id, where); }
};

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

template <MemDsbT memory>
void DataSyncBarrier() {
  dsb(static_cast<int>(memory));
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, TW_WHERE) {
  tw_::cross_core_set(TW_AT(CrossCoreSetFlag), mode, pipe, id);
}
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, TW_WHERE) {
  tw_::cross_core_wait(TW_AT(CrossCoreWaitFlag), mode, pipe, id);
}

template <bool vectors_only = true>
void SyncAll(TW_WHERE) {
  tw_::sync_all(TW_AT(SyncAll), vectors_only);
}

// On the chip, the calls below poll their workspace. The model gives the same order with signals,
// and leaves the workspace alone.
#define TW_WORKSPACES const GlobalTensor<int32_t>& /*global*/, const LocalTensor<int32_t>& /*local*/

template <bool vectors_only = true>
void SyncAll(TW_WORKSPACES, int32_t cores = 0, TW_WHERE) {
  tw_::sync_through_memory(TW_AT(SyncAll), cores != 0 ? cores : GetBlockNum() * GetTaskRatio(),
                           GetBlockIdx());
}
template <bool vectors_only = true>
void IBSet(TW_WORKSPACES, int32_t block, int32_t event, TW_WHERE) {
  tw_::post_to_block(TW_AT(IBSet), block, event);
}
template <bool vectors_only = true>
void IBWait(TW_WORKSPACES, int32_t block, int32_t event, TW_WHERE) {
  tw_::wait_for_block(TW_AT(IBWait), block, event);
}

inline void InitDetermineComputeWorkspace(TW_WORKSPACES, TW_WHERE) { PipeBarrier<PIPE_ALL>(where); }
inline void WaitPreBlock(TW_WORKSPACES, TW_WHERE) {
  tw_::wait_for_turn(TW_AT(WaitPreBlock), GetBlockNum(), GetBlockIdx());
}
inline void NotifyNextBlock(TW_WORKSPACES, TW_WHERE) {
  tw_::pass_turn(TW_AT(NotifyNextBlock), GetBlockIdx());
}
#undef TW_WORKSPACES

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode mode>
class GroupBarrier {
 public:
  GroupBarrier(GM_ADDR workspace, uint32_t arrivals, uint32_t waiters)
      : workspace_(workspace), arrivals_(arrivals), waiters_(waiters) {}

  void Arrive(uint32_t index, TW_WHERE) { tw_::arrive(TW_AT(Arrive), workspace_, index); }
  void Wait(uint32_t /*index*/, TW_WHERE) {
    tw_::wait_for_arrivals(TW_AT(Wait), workspace_, arrivals_);
  }
  uint64_t GetWorkspaceLen() const { return uint64_t{512} * Std::max(arrivals_, waiters_); }

 private:
  GM_ADDR workspace_;
  uint32_t arrivals_;
  uint32_t waiters_;
};

// On the chip too, these act only inside a fused "super kernel".
template <pipe_t vector_pipe = PIPE_MTE3, pipe_t cube_pipe = PIPE_FIX>
void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

template <class T>
void SetAtomicType(TW_WHERE) {
  tw_::set_atomic(TW_AT(SetAtomicType), tw_::type_of<T>);
}
template <class T>
void SetAtomicAdd(TW_WHERE) {
  tw_::set_atomic(TW_AT(SetAtomicAdd), tw_::type_of<T>);
}
template <class T>
void SetAtomicMax(TW_WHERE) {
  tw_::set_atomic(TW_AT(SetAtomicMax), tw_::type_of<T>);
}
template <class T>
void SetAtomicMin(TW_WHERE) {
  tw_::set_atomic(TW_AT(SetAtomicMin), tw_::type_of<T>);
}
inline void SetAtomicNone() { set_atomic_none(); }
inline void DisableDmaAtomic() { set_atomic_none(); }

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)
