// The keywords, types and calls that are built into CANN's compiler. Every file that Tilewright
// builds for the model starts with this.
#pragma once

// The device's compiler knows these without an include.
#include <stddef.h>  // NOLINT(modernize-deprecated-headers)
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#include "tw/builtins.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CANN's names

// The driver takes these marks out of the preprocessed text. It defines TILEWRIGHT_NPU_ARCH.
#ifdef TILEWRIGHT_NPU_ARCH
#define __global__ __tw_global__
#define __vector__ __tw_cores__(vector)
#define __cube__ __tw_cores__(cube)
#define __mix__(cubes, vectors) __tw_cores__(cubes, vectors)
#define KERNEL_TASK_TYPE_DEFAULT(type) __tw_cores__(type)
#else
#define __global__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define KERNEL_TASK_TYPE_DEFAULT(type)
#endif

#if defined(TILEWRIGHT_NPU_ARCH) && !defined(__CCE_AICORE__)
#define __aicore__ __tw_aicore__
#define __host__ __tw_host__
#else
#define __aicore__
#define __host__
#endif
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __tf__
#define __in__
#define __out__
#define __kfc_workspace__
#define __schedmode__(mode)
#define __forceinline__ inline
#define __cce_get_tile_ptr(tile) (tile)
#define GM_ADDR __gm__ uint8_t*

using half = tw::compat::Half;
using bfloat16_t = tw::compat::BFloat16;
using float16_t = half;
using float32_t = float;
#ifndef __aarch64__
#define __fp16 _Float16
#endif

enum pipe_t {
  PIPE_S,
  PIPE_V,
  PIPE_M,
  PIPE_MTE1,
  PIPE_MTE2,
  PIPE_MTE3,
  PIPE_ALL,
  PIPE_FIX = 10,
};

enum event_t : int {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7,
};

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void set_flag(int from, int to, int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::set_flag(from, to, id, where);
}
inline void wait_flag(int from, int to, int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::wait_flag(from, to, id, where);
}
inline void pipe_barrier(int pipe, tw::compat::Where where = {}) {
  tw::compat::builtins::pipe_barrier(pipe, where);
}

namespace tw::compat {
/// The model's signals need no memory, but a store to this address sends one.
struct SignalPort {
  uint64_t address = 0;
};
}  // namespace tw::compat

inline void set_ffts_base_addr(uint64_t address) {
  tw::compat::core_local<tw::compat::SignalPort>().address = address;
}
inline void ffts_cross_core_sync(int pipe, uint64_t message, tw::compat::Where where = {}) {
  tw::compat::builtins::cross_core_sync(pipe, message, where);
}
inline void wait_flag_dev(int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::wait_flag_dev(id, where);
}
inline void wait_flag_dev(pipe_t /*pipe*/, int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::wait_flag_dev(id, where);
}
inline void set_intra_block(int pipe, int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::set_intra_block(pipe, id, where);
}
inline void wait_intra_block(int pipe, int64_t id, tw::compat::Where where = {}) {
  tw::compat::builtins::wait_intra_block(pipe, id, where);
}
#define __builtin_cce_ffts_cross_core_sync ffts_cross_core_sync
#define __builtin_cce_wait_flag_dev wait_flag_dev
#define __builtin_cce_set_intra_block set_intra_block
#define __builtin_cce_wait_intra_block wait_intra_block

inline void get_buf(int, int64_t, int64_t, tw::compat::Where where = {}) {
  tw::compat::unsupported("get_buf", where);
}
inline void rls_buf(int, int64_t, int64_t, tw::compat::Where where = {}) {
  tw::compat::unsupported("rls_buf", where);
}

inline void dcci(const volatile void* /*address*/, uint64_t /*lines*/, uint64_t /*target*/ = 0,
                 tw::compat::Where where = {}) {
  tw::compat::builtins::flush_cache(where);
}
/// The model's scalar unit finishes each access before the next.
inline void dsb(int /*memory*/) {}

template <class T, class Value>
void st_dev(Value value, T* address, int64_t bytes, tw::compat::Where where = {}) {
  const uintptr_t place = reinterpret_cast<uintptr_t>(address) + bytes;
  if constexpr (std::is_integral_v<Value>) {
    if (place != 0 && place == tw::compat::core_local<tw::compat::SignalPort>().address) {
      return ffts_cross_core_sync(PIPE_S, value, where);
    }
  }
  *reinterpret_cast<volatile T*>(place) = value;
  tw::compat::builtins::flush_cache(where);
}
template <class T>
std::remove_cv_t<T> ld_dev(T* address, int64_t bytes) {
  return *reinterpret_cast<volatile T*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

inline int64_t get_block_idx() { return tw::compat::builtins::block(); }
inline int64_t get_block_num() { return tw::compat::builtins::block_count(); }
inline int64_t get_subblockid() { return tw::compat::builtins::subblock(); }
inline int64_t get_subblockdim() { return tw::compat::builtins::subblock_count(); }
inline int64_t get_coreid() { return tw::compat::builtins::core_id(); }
inline int64_t get_sys_cnt() { return tw::compat::builtins::ticks(); }

namespace tw::compat {
/// Not a macro, since kernels give their own variables the same names.
template <int64_t (*read)()>
struct BuiltinVariable {
  operator int64_t() const { return read(); }
};
}  // namespace tw::compat

inline constexpr tw::compat::BuiltinVariable<get_block_idx> block_idx;
inline constexpr tw::compat::BuiltinVariable<get_block_num> block_num;

inline void set_atomic_none() { set_atomic(tw::compat::builtins::Atomic::None); }
inline void set_atomic_add() { set_atomic(tw::compat::builtins::Atomic::Add); }
inline void set_atomic_max() { set_atomic(tw::compat::builtins::Atomic::Max); }
inline void set_atomic_min() { set_atomic(tw::compat::builtins::Atomic::Min); }
inline void set_atomic_s8() { tw::compat::builtins::set_atomic_type(tw::ElementType::I8); }
inline void set_atomic_s16() { tw::compat::builtins::set_atomic_type(tw::ElementType::I16); }
inline void set_atomic_s32() { tw::compat::builtins::set_atomic_type(tw::ElementType::I32); }
inline void set_atomic_f16() { tw::compat::builtins::set_atomic_type(tw::ElementType::F16); }
inline void set_atomic_bf16() { tw::compat::builtins::set_atomic_type(tw::ElementType::BF16); }
inline void set_atomic_f32() { tw::compat::builtins::set_atomic_type(tw::ElementType::F32); }

inline void set_mask_norm() { tw::compat::builtins::set_counts_lanes(false); }
inline void set_mask_count() { tw::compat::builtins::set_counts_lanes(true); }
inline void set_vector_mask(uint64_t high, uint64_t low) {
  tw::compat::builtins::set_mask(high, low);
}

inline int64_t get_ctrl() { return static_cast<int64_t>(tw::compat::builtins::control()); }
inline void set_ctrl(uint64_t bits) { tw::compat::builtins::set_control(bits); }
constexpr uint64_t sbitset0(uint64_t bits, int64_t bit) { return bits & ~(uint64_t{1} << bit); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t bit) { return bits | (uint64_t{1} << bit); }

constexpr int64_t clz(uint64_t bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }

// The empty packs make these lose to any other function of the name, such as `std::min`.
template <class A, class B, class... None>
constexpr auto min(A a, B b, None... /*none*/) -> std::common_type_t<A, B> {
  using Common = std::common_type_t<A, B>;
  static_assert(sizeof...(None) == 0, "min takes two values");
  return Common(b) < Common(a) ? Common(b) : Common(a);
}
template <class A, class B, class... None>
constexpr auto max(A a, B b, None... /*none*/) -> std::common_type_t<A, B> {
  using Common = std::common_type_t<A, B>;
  static_assert(sizeof...(None) == 0, "max takes two values");
  return Common(a) < Common(b) ? Common(b) : Common(a);
}
template <class T, class... None>
  requires(std::is_arithmetic_v<T> && sizeof...(None) == 0)
constexpr T abs(T value, None... /*none*/) {
  return value <= 0 ? 0 - value : value;
}
template <class T, class... None>
  requires(std::is_same_v<T, float> && sizeof...(None) == 0)
T sqrt(T value, None... /*none*/) {
  return __builtin_sqrtf(value);
}

[[noreturn]] inline void trap(tw::compat::Where where = {}) {
  tw::compat::trap("the kernel has called trap", where);
}

namespace cce {
template <class... Values>
void printf(const char* format, const Values&... values) {
  tw::compat::print(format, values...);
}
}  // namespace cce

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
