// `TPipe`, and the queues, buffers and pools that it gives memory to.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

inline void InitSocState() {
  set_atomic_none();
  set_mask_norm();
  set_vector_mask(FULL_MASK, FULL_MASK);
}

/// Only helps CANN's compiler to fold constants.
struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0;
};

using TBufHandle = uint8_t*;

namespace tw_ {

class Buffers {
 public:
  // For a pool of the kernel's own.
  void InitStartBufHandle(TBufHandle /*start*/, uint8_t /*count*/, uint32_t /*bytes*/) {
    tw_queue.count = 0;
  }
  template <class OwnPool>
  void InitBufHandle(OwnPool* pool, uint32_t /*index*/, TBufHandle /*handle*/, uint32_t address,
                     uint32_t bytes, TW_WHERE) {
    add_buffer(TW_AT(InitBuffer), &pool->tw_pool, tw_queue, address, bytes);
  }

  Queue tw_queue;
};

class Fifo : public Buffers {
 public:
  template <class T>
  LocalTensor<T> AllocTensor(TW_WHERE) {
    return LocalTensor<T>(alloc_tensor(TW_AT(AllocTensor), tw_queue));
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor, TW_WHERE) {
    tensor = AllocTensor<T>(where);
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& tensor, TW_WHERE) {
    enqueue(TW_AT(EnQue), tw_queue, tensor.tw_view.handle, TPosition::MAX, TPosition::MAX);
    return true;
  }
  template <TPosition from, TPosition to, class T>
  bool EnQue(const LocalTensor<T>& tensor, TW_WHERE) {
    enqueue(TW_AT(EnQue), tw_queue, tensor.tw_view.handle, from, to);
    return true;
  }

  template <class T>
  LocalTensor<T> DeQue(TW_WHERE) {
    return LocalTensor<T>(dequeue(TW_AT(DeQue), tw_queue, {}));
  }
  template <TPosition from, TPosition to, class T>
  LocalTensor<T> DeQue(TW_WHERE) {
    return DeQue<T>(where);
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor, TW_WHERE) {
    dequeue(TW_AT(DeQue), tw_queue, tensor.tw_view.handle);
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor, TW_WHERE) {
    free_tensor(TW_AT(FreeTensor), tw_queue, tensor.tw_view.handle);
  }
  void FreeAllEvent(TW_WHERE) { free_all_events(TW_AT(FreeAllEvent), tw_queue); }

  bool VacantInQue() const { return tw_queue.length < tw_queue.depth; }
  bool HasTensorInQue() const { return tw_queue.length > 0; }
  int32_t GetTensorCountInQue() const { return tw_queue.length; }
  bool HasIdleBuffer() const { return tw_queue.in_use < tw_queue.count; }
};

}  // namespace tw_

template <TPosition from, TPosition to, int32_t depth, auto config = 0>
class TQueBind : public tw_::Fifo {
 public:
  static constexpr TPosition position = to == TPosition::GM ? from : to;

  TQueBind() : Fifo{{{from, to, true, depth}}} {}
};

template <TPosition at, int32_t depth, auto config = 0>
class TQue : public tw_::Fifo {
 public:
  static constexpr TPosition position = at;

  TQue() : Fifo{{{at, at, false, depth}}} {}
};

template <TPosition at = TPosition::LCM>
class TBuf : public tw_::Buffers {
 public:
  static constexpr TPosition position = at;

  TBuf() : Buffers{{at, at, false, -1}} {}

  template <class T>
  LocalTensor<T> Get(TW_WHERE) const {
    return LocalTensor<T>(tw_::get_buffer(TW_AT(Get), tw_queue, 0, -1));
  }
  template <class T>
  LocalTensor<T> Get(uint32_t count, TW_WHERE) const {
    return part<T>(TW_AT(Get), count, 0);
  }
  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset, TW_WHERE) const {
    return part<T>(TW_AT(GetWithOffset), count, offset);
  }

  // A `TBuf` has a queue's calls, with no sync.
  template <class T>
  LocalTensor<T> AllocTensor(TW_WHERE) const {
    return Get<T>(where);
  }
  template <class T>
  LocalTensor<T> DeQue(TW_WHERE) const {
    return Get<T>(where);
  }
  template <class T>
  void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <class T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  template <class T>
  LocalTensor<T> part(tw_::At call, int64_t count, int64_t offset) const {
    LocalTensor<T> tensor(
        tw_::get_buffer(call, tw_queue, offset, count * tw_::bits_in<PrimT<T>> / 8));
    tensor.SetSize(count);
    return tensor;
  }
};

namespace tw_ {

/// What a `TPipe` shares with a `TBufPool`.
template <class Owner>
class Source {
 public:
  template <class AnyQueue>
  bool InitBuffer(AnyQueue& queue, uint8_t count, uint32_t bytes, TW_WHERE) {
    uses<AnyQueue::position>();
    init_buffers(TW_AT(InitBuffer), pool(), queue.tw_queue, count, bytes);
    return true;
  }
  template <TPosition position>
  bool InitBuffer(TBuf<position>& buffer, uint32_t bytes, TW_WHERE) {
    return InitBuffer(buffer, 1, bytes, where);
  }

  template <class AnyPool>
  bool InitBufPool(AnyPool& part, uint32_t bytes, TW_WHERE) {
    init_pool(TW_AT(InitBufPool), pool(), part.tw_pool, bytes, nullptr);
    return true;
  }
  template <class AnyPool, class Shared>
  bool InitBufPool(AnyPool& part, uint32_t bytes, Shared& shared, TW_WHERE) {
    init_pool(TW_AT(InitBufPool), pool(), part.tw_pool, bytes, &shared.tw_pool);
    return true;
  }

  void Reset(TW_WHERE) { reset_pool(TW_AT(Reset), pool()); }

 private:
  Pool* pool() { return static_cast<Owner*>(this)->own_pool(); }
};

inline void release(Pool& pool) {
  if (pool.id > 0) reset_pool({Name::Destroy, Where::unknown()}, &pool);
}

}  // namespace tw_

template <TPosition position, uint32_t max_buffers = 4>
class TBufPool : public tw_::Source<TBufPool<position, max_buffers>> {
 public:
  static constexpr TPosition poolPos = position;

  ~TBufPool() { tw_::release(tw_pool); }
  tw_::Pool* own_pool() { return &tw_pool; }

  tw_::Pool tw_pool{.position = position};
};

class TPipe : public tw_::Source<TPipe> {
 public:
  TPipe(TW_WHERE) { Init(where); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(tw_::Where::unknown()); }

  void Init(TW_WHERE) {
    Destroy(where);
    InitSocState();
    tw_::open_pipe(TW_AT(TPipe));
    tw_::core_local<TPipe*>() = this;
    is_open_ = true;
  }
  void Destroy(TW_WHERE) {
    if (!is_open_) return;
    DestroyWithoutPipeAll(where);
    tw_::pipe_barrier(TW_AT(Destroy), PIPE_ALL);
  }
  void DestroyWithoutPipeAll(TW_WHERE) {
    tw_::close_pipe(TW_AT(Destroy));
    is_open_ = false;
  }
  void Reset(TW_WHERE) {
    Source::Reset(where);
    InitSocState();
  }

  // These are static, as kernels with no `TPipe` call them through a null `GetTPipePtr()`.
  static TEventID FetchEventID(HardEvent event, TW_WHERE) {
    return tw_::fetch_event_id(TW_AT(FetchEventID), event, false);
  }
  template <HardEvent event>
  static TEventID FetchEventID(TW_WHERE) {
    return FetchEventID(event, where);
  }
  template <HardEvent event>
  static TEventID AllocEventID(TW_WHERE) {
    return tw_::fetch_event_id(TW_AT(AllocEventID), event, true);
  }
  template <HardEvent event>
  static void ReleaseEventID(TEventID id, TW_WHERE) {
    tw_::release_event_id(TW_AT(ReleaseEventID), event, id);
  }

  static tw_::Pool* own_pool() { return nullptr; }

 private:
  bool is_open_ = false;
};

/// All that `InitBuffer` has left of a memory.
template <class T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor, TW_WHERE) {
  tensor = LocalTensor<T>(tw_::spare_room(TW_AT(PopStackBuffer), position));
  return tensor.GetSize() > 0;
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return tw::compat::core_local<AscendC::TPipe*>(); }

namespace AscendC {
using ::GetTPipePtr;
}  // namespace AscendC

/// Makes the class around it a pool.
#define EXTERN_IMPL_BUFPOOL(Class, at, max_buffers)               \
 public:                                                          \
  static constexpr AscendC::TPosition poolPos = at;               \
  ~Class() { AscendC::tw_::release(tw_pool); }                    \
  void Init() {}                                                  \
  void Reset(TW_WHERE) {                                          \
    AscendC::tw_::reset_pool(TW_AT(Reset), &tw_pool);             \
    tw_count = 0;                                                 \
  }                                                               \
  AscendC::TBufHandle GetBufHandle(uint8_t) { return &tw_count; } \
  uint32_t GetCurAddr() const { return tw_pool.next; }            \
  void SetCurAddr(uint32_t address) { tw_pool.next = address; }   \
  uint8_t GetCurBufSize() const { return tw_count; }              \
  void SetCurBufSize(uint8_t count) { tw_count = count; }         \
  uint8_t tw_count = 0;                                           \
  AscendC::tw_::Pool tw_pool { .position = (at) }

// NOLINTEND(readability-identifier-naming)
