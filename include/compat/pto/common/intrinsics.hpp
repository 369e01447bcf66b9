// The few of the chip's own instructions that PTO kernels call beside the library's.
#pragma once

#include "pto/common/constants.hpp"
#include "tw/pto_calls.h"

// Lengths and gaps are in blocks of 32 bytes.
#define PTO_BURST_COPY(name, to, from, core)                                                    \
  inline void name(const volatile void* dst, const volatile void* src, uint8_t /*stream*/,      \
                   uint16_t bursts, uint16_t length, uint16_t src_gap, uint16_t dst_gap,        \
                   tw::compat::Where where = {}) {                                              \
    using enum tw::compat::pto_calls::End;                                                      \
    tw::compat::uses_##core();                                                                  \
    tw::compat::pto_calls::copy_bursts(#name, {dst, to, dst_gap}, {src, from, src_gap}, bursts, \
                                       length, where);                                          \
  }
PTO_BURST_COPY(copy_gm_to_ubuf, Ub, Global, vector)
PTO_BURST_COPY(copy_ubuf_to_gm, Global, Ub, vector)
PTO_BURST_COPY(copy_ubuf_to_ubuf, Ub, Ub, vector)
PTO_BURST_COPY(copy_cbuf_to_gm, Global, L1, cube)
#undef PTO_BURST_COPY

template <class T>
void vector_dup(T* dst, std::type_identity_t<T> value, uint8_t repeats, uint16_t block_stride,
                uint16_t /*src_block_stride*/, uint16_t repeat_stride,
                uint16_t /*src_repeat_stride*/, tw::compat::Where where = {}) {
  tw::compat::uses_vector();
  tw::compat::pto_calls::fill_repeats(dst, tw::compat::element_of<T>, tw::compat::bits_of(value),
                                      repeats, block_stride, repeat_stride, where);
}

// The model has no instruction cache, so what is asked for is there at once.
inline void preload(const void* /*code*/, int64_t /*length*/ = 0) {}
inline int64_t get_icache_prl_st() { return 0; }

inline void set_nd_para(uint64_t, tw::compat::Where where = {}) {
  tw::compat::unsupported("set_nd_para", where);
}
