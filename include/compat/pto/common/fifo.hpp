// Rings of tiles between a block's cube core and its vector cores.
#pragma once

#include "pto/common/fixpipe.hpp"

namespace pto {
namespace detail {

struct QueueArgument {
  QueueState& state;
  Where where;

  template <class Pipe>
    requires std::is_base_of_v<QueueState, Pipe>
  QueueArgument(Pipe& pipe, Where where = {}) : state(pipe), where(where) {}

  template <class... Events>
  RecordEvent use(const char* name, const QueueRequest& request, Events&... events) const {
    (events.Wait(where), ...);
    use_queue(name, state, request, where);
    return {where};
  }
};

class Side : public QueueEnd {
 public:
  Side() = default;
  explicit Side(QueueState& queue) : queue_(&queue) {}

  int getTileId() const { return tileIndex; }
  int getSubTileId() const { return subTileIndex; }
  void setTileId(int tile, int part) {
    tileIndex = tile;
    subTileIndex = part;
  }
  void setEntryOffset(int bytes) { entryOffset = bytes; }

 protected:
  void act(const char* name, QueueAction action, Where where) const {
    if (queue_ == nullptr) tw::compat::unsupported("a Producer or Consumer outside a TPipe", where);
    use_queue(name, *queue_, {action, TILE_UP_DOWN}, where);
  }

 private:
  QueueState* queue_ = nullptr;
};

struct Producer : Side {
  using Side::Side;
  bool getAllocateStatus() const { return waits; }
  void setAllocateStatus(bool status) { waits = status; }
  bool getRecordStatus() const { return signals; }
  void setRecordStatus(bool status) { signals = status; }
  void allocate(Where where = {}) const { act("allocate", QueueAction::AwaitRoom, where); }
  void record(Where where = {}) const { act("record", QueueAction::PushSlot, where); }
};

struct Consumer : Side {
  using Side::Side;
  bool getWaitStatus() const { return waits; }
  void setWaitStatus(bool status) { waits = status; }
  bool getFreeStatus() const { return signals; }
  void setFreeStatus(bool status) { signals = status; }
  void wait(Where where = {}) const { act("wait", QueueAction::AwaitData, where); }
  void free(Where where = {}) const { act("free", QueueAction::SignalRoom, where); }
};

}  // namespace detail

template <uint8_t FlagID, uint8_t DirType, uint32_t SlotSize, uint32_t SlotNum,
          uint32_t LocalSlotNum = 2, bool IsNoSplit = false, bool HasUnitFlag = false>
class TPipe : public detail::QueueState {
 public:
  static constexpr uint8_t DIR_TYPE = DirType & 7;
  static_assert(DIR_TYPE % 4 != 0, "the model's TPipe goes C2V, V2C or both ways");
  static constexpr bool is_c2v = DIR_TYPE % 4 == DIR_C2V;
  static constexpr bool is_v2c = DIR_TYPE % 4 == DIR_V2C;
  static constexpr bool is_both = DIR_TYPE == DIR_BOTH;
  /// The consumer hands back this many slots at a time.
  static constexpr uint32_t SyncPeriod = SlotNum <= 2 ? SlotNum : SlotNum / 2;

  struct RingFiFo {
    static constexpr uint32_t SLOT_SIZE = SlotSize;
    static constexpr uint32_t SLOT_NUM = SlotNum;
    static constexpr uint32_t LOCAL_SLOT_NUM = LocalSlotNum;
  };

  static constexpr bool shouldWaitFree(uint32_t tile) {
    return tile >= SlotNum && tile % SyncPeriod == 0;
  }
  static constexpr bool shouldNotifyFree(uint32_t tile) { return (tile + 1) % SyncPeriod == 0; }
  /// Of so many pushes: the periods that they complete, less those that they waited for.
  static constexpr uint32_t countPendingFreeCredits(uint32_t tiles) {
    const uint32_t waited =
        tiles > SlotNum ? ((tiles - 1) / SyncPeriod) - ((SlotNum - 1) / SyncPeriod) : 0;
    return (tiles / SyncPeriod) - waited;
  }

  explicit TPipe(const volatile void* slots, uint64_t vector_buffer, uint64_t cube_buffer,
                 detail::Where where = {})
      : QueueState{FlagID, Direction{DIR_TYPE}, SlotSize,    SlotNum, LocalSlotNum, HasUnitFlag,
                   slots,  vector_buffer,       cube_buffer, &prod,   &cons},
        where_(where) {
    tw::compat::uses_cube();
    tw::compat::uses_vector();
    detail::use_queue("TPipe", *this, {detail::QueueAction::Open}, where);
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { detail::use_queue("~TPipe", *this, {detail::QueueAction::Close}, where_); }

  using Producer = detail::Producer;
  using Consumer = detail::Consumer;
  Producer prod{*this};
  Consumer cons{*this};

 private:
  detail::Where where_;
};

#define PTO_PASS_TILE(name, action)                                                          \
  template <class, detail::PlainTile T, TileSplitAxis Split, detail::Event... Events>        \
  RecordEvent name(detail::QueueArgument pipe, T& tile, Events&... events) {                 \
    return pipe.use(#name, {detail::QueueAction::action, Split, &tile.state}, events...);    \
  }                                                                                          \
  template <class, detail::PlainTile T, TileSplitAxis Split, detail::Event... Events>        \
  RecordEvent name(detail::QueueArgument pipe, T& tile, int32_t part, Events&... events) {   \
    return pipe.use(#name, {detail::QueueAction::action, Split, &tile.state, nullptr, part}, \
                    events...);                                                              \
  }
#define PTO_PASS_SLOT(name, action)                                                                \
  template <class, detail::Tensor T, TileSplitAxis Split, detail::Event... Events>                 \
  RecordEvent name(detail::QueueArgument pipe, T& slot, Events&... events) {                       \
    return pipe.use(#name, {detail::QueueAction::action, Split, nullptr, &slot.state}, events...); \
  }

PTO_PASS_TILE(TPUSH, PushTile)
PTO_PASS_TILE(TPOP, PopTile)
PTO_PASS_SLOT(TALLOC, AllocateSlot)
PTO_PASS_SLOT(TPUSH, PushSlot)
PTO_PASS_SLOT(TPOP, PopSlot)
PTO_PASS_SLOT(TFREE, FreeSlot)

#undef PTO_PASS_SLOT
#undef PTO_PASS_TILE

template <class, detail::PlainTile T, class Config, detail::Event... Events>
RecordEvent TPUSH(detail::QueueArgument pipe, T& sums, Events&... events) {
  static constexpr detail::Epilogue epilogue = detail::epilogue_of<Config, typename T::DType>();
  return pipe.use(
      "TPUSH",
      {.action = detail::QueueAction::PushTile, .tile = &sums.state, .epilogue = &epilogue},
      events...);
}

template <class = void, TileSplitAxis Split = TILE_NO_SPLIT, detail::Event... Events>
RecordEvent TFREE(detail::QueueArgument pipe, Events&... events) {
  return pipe.use("TFREE", {detail::QueueAction::FreeTile, Split}, events...);
}

}  // namespace pto
