// Events: flags that are named by the instructions at their two ends.
#pragma once

#include "pto/common/pto_tile.hpp"

#define EVENT_ID_MAX 8
#define FFTS_MODE_VAL 2

namespace pto {

// clang-format off
/// Grouped by pipe. `detail::pipe_of` relies on the first of each group.
enum class Op : uint16_t {
  SCALAR, TRESHAPE, TCI, SETFMATRIX, SET_IMG2COL_RPT, SET_IMG2COL_PADDING,
  TLOAD, TPREFETCH, TEXPANDS_MAT, TFILLPAD_MAT, MGATHER_MAT,
  TSTORE_VEC, TSTORE_MAT,
  TMOV_M2B, TMOV_M2L, TMOV_M2R, TEXTRACT_M2LR, TIMG2COL,
  TMATMUL, TGEMV,
  TSTORE_ACC, TMOV_V2M, TEXTRACT_V2M, TMOV_M2S, TMOV_A2V, TMOV_A2M, TEXTRACT_A2M, TINSERT_A2M,
  VECTOR, MGATHER_VEC, MSCATTER, TABS, TADD, TADDDEQRELU, TADDRELUCONV, TADDS, TAND, TANDS, TAXPY,
  TCMP, TCMPS, TCOLARGMAX, TCOLARGMIN, TCOLEXPAND, TCOLEXPANDADD, TCOLEXPANDDIV, TCOLEXPANDEXPDIF,
  TCOLEXPANDMAX, TCOLEXPANDMIN, TCOLEXPANDMUL, TCOLEXPANDSUB, TCOLMAX, TCOLMIN, TCOLPROD, TCOLSUM,
  TCONCAT, TCVT, TDEINTERLEAVE, TDEQUANT, TDIV, TDIVS, TEXP, TEXPANDS, TFILLPAD_VEC, TFMOD, TFMODS,
  TFUSEDMULADD, TFUSEDMULADDRELU, TGATHER, TGATHERB, THISTOGRAM, TINTERLEAVE, TLOG, TLRELU, TMAX,
  TMAXS, TMIN, TMINS, TMOV_V2V, TMRGSORT, TMUL, TMULADDDST, TMULS, TNEG, TNOT, TOR, TORS,
  TPAIRREDUCESUM, TPARTADD, TPARTARGMAX, TPARTARGMIN, TPARTMAX, TPARTMIN, TPARTMUL, TPOW, TPOWS,
  TPRELU, TQUANT, TRANDOM, TRECIP, TRELU, TREM, TREMS, TROWARGMAX, TROWARGMIN, TROWEXPAND,
  TROWEXPANDADD, TROWEXPANDDIV, TROWEXPANDEXPDIF, TROWEXPANDMAX, TROWEXPANDMIN, TROWEXPANDMUL,
  TROWEXPANDSUB, TROWMAX, TROWMIN, TROWPROD, TROWSUM, TRSQRT, TSCATTER, TSEL, TSELS, TSHL, TSHLS,
  TSHR, TSHRS, TSORT32, TSQRT, TSUB, TSUBRELU, TSUBRELUCONV, TSUBS, TTRANS, TTRI, TXOR, TXORS,
};
// clang-format on

/// What an instruction returns. To assign it to an event sets that event's flag.
struct RecordEvent {
  detail::Where where = detail::Where::unknown();
};

constexpr uint16_t getFFTSMsg(uint16_t mode, uint16_t id, uint16_t count = 1) {
  return (count & 15) | (mode & 3) << 4 | (id & 15) << 8;
}

namespace detail {

constexpr pipe_t pipe_of(Op op) {
  if (op >= Op::VECTOR) return PIPE_V;
  if (op >= Op::TSTORE_ACC) return PIPE_FIX;
  if (op >= Op::TMATMUL) return PIPE_M;
  if (op >= Op::TMOV_M2B) return PIPE_MTE1;
  if (op >= Op::TSTORE_VEC) return PIPE_MTE3;
  return op >= Op::TLOAD ? PIPE_MTE2 : PIPE_S;
}

struct Flag {
  pipe_t from;
  pipe_t to;
  event_t token;
  bool is_automatic;

  void set(Where where) const {
    if (!is_automatic && from != to) set_flag(from, to, token, where);
  }
  void wait(Where where) const {
#ifdef PTO_NPU_ARCH_A5
    // Its vector unit keeps its own order.
    if (from == PIPE_V && to == PIPE_V) return;
#endif
    if (is_automatic) return;
    from == to ? pipe_barrier(from, where) : wait_flag(from, to, token, where);
  }
};

template <class T>
concept Event = std::is_base_of_v<Flag, T>;

/// An event, and the line that names it.
struct EventArgument {
  const Flag& flag;
  Where where;

  EventArgument(const Flag& flag, Where where = {}) : flag(flag), where(where) {}
};

template <pipe_t From, pipe_t To>
struct NextId {
  int id;
};

}  // namespace detail

/// Hands out the ids of a pair of pipes in turn.
template <pipe_t From, pipe_t To>
struct EventIdCounter {
  static event_t PeekNextId() { return static_cast<event_t>(next()); }
  static event_t GetNextId() {
    const event_t id = PeekNextId();
    next() = (next() + 1) % EVENT_ID_MAX;
    return id;
  }
  static void Reset() { next() = 0; }

 private:
  static int& next() { return tw::compat::core_local<detail::NextId<From, To>>().id; }
};

template <Op From, Op To, bool AutoToken = true, event_t Id = EVENT_ID0>
struct PTO_MODE_TAG Event : detail::Flag {
  static constexpr Op srcOp = From;
  static constexpr Op dstOp = To;
  static constexpr pipe_t srcPipe = detail::pipe_of(From);
  static constexpr pipe_t dstPipe = detail::pipe_of(To);
  static constexpr bool isSamePipe = srcPipe == dstPipe;
  static constexpr bool IsCrossCore =
      (From == Op::TMOV_A2V && dstPipe == PIPE_V) ||
      ((From == Op::TMOV_V2M || From == Op::TEXTRACT_V2M) && dstPipe == PIPE_MTE1);

  Event()
      : Flag{srcPipe, dstPipe, AutoToken ? EventIdCounter<srcPipe, dstPipe>::GetNextId() : Id,
             detail::is_auto_mode} {}
  Event(RecordEvent done) : Event() { Record(done.where); }
  Event& operator=(RecordEvent done) { return Record(done.where); }

  template <uint8_t CrossCoreId = 0xff>
  Event& Record(detail::Where where = {}) {
    static_assert(!IsCrossCore || CrossCoreId != 0xff, "an event between cores needs an id");
    if constexpr (IsCrossCore && !detail::is_auto_mode) {
      ffts_cross_core_sync(srcPipe, getFFTSMsg(FFTS_MODE_VAL, CrossCoreId), where);
    } else {
      set(where);
    }
    return *this;
  }
  template <uint8_t CrossCoreId = 0xff>
  Event& Init(detail::Where where = {}) {
    return Record<CrossCoreId>(where);
  }
  template <uint8_t CrossCoreId = 0xff>
  Event& Wait(detail::Where where = {}) {
    static_assert(!IsCrossCore || CrossCoreId != 0xff, "an event between cores needs an id");
    if constexpr (IsCrossCore && !detail::is_auto_mode) {
      wait_flag_dev(CrossCoreId, where);
    } else {
      wait(where);
    }
    return *this;
  }
  Event& InitAddr(uint64_t address) {
    set_ffts_base_addr(address);
    return *this;
  }
};

template <class T>
struct is_event : std::bool_constant<detail::Event<T>> {};
template <class... Types>
inline constexpr bool all_events_v = (detail::Event<Types> && ...);

inline void TSYNC() {}

template <detail::Event... Events>
void TSYNC(detail::EventArgument first, Events&... rest) {
  first.flag.wait(first.where);
  (rest.Wait(first.where), ...);
}

template <Op Kind, bool IsAutomatic = detail::is_auto_mode>
void TSYNC(detail::Where where = {}) {
  if (!IsAutomatic) pipe_barrier(detail::pipe_of(Kind), where);
}

template <pipe_t From, pipe_t To, bool IsAutomatic = detail::is_auto_mode>
void PtoSetWaitFlag(event_t set = EVENT_ID0, event_t wait = EVENT_ID0, detail::Where where = {}) {
  if (IsAutomatic) return;
  set_flag(From, To, set, where);
  wait_flag(From, To, wait, where);
}

template <SyncCoreType Cores = SyncCoreType::AIVOnly>
void SYNCALL(detail::Where where = {}) {
  detail::sync_all(Cores, 0, where);
}

/// The model meets by signals in either mode, and leaves the workspace as it is.
template <SyncAllMode Mode, SyncCoreType Cores = SyncCoreType::AIVOnly, detail::Tensor Workspace>
void SYNCALL(Workspace&, int32_t count = 0, detail::Where where = {}) {
  detail::sync_all(Cores, Mode == SyncAllMode::Soft ? count : 0, where);
}

}  // namespace pto

// These tell CANN's runtime which cores a kernel has. The model finds that out from its calls.
#define PTO_SYNCALL_AIV_KERNEL_META(kernel) static_assert(true)
#define PTO_SYNCALL_AIC_KERNEL_META(kernel) static_assert(true)
#define PTO_SYNCALL_MIX_AIC_KERNEL_META(kernel, cube_cores, vector_cores) \
  static_assert((cube_cores) == 1 && (vector_cores) == 2,                 \
                "use KERNEL_TASK_TYPE_DEFAULT for other than two vector cores in a block")
