// `DumpTensor` for pointers.
#pragma once

#include "kernel_operator.h"

namespace AscendC::tw_ {

template <class T>
void dump_local(TPosition position, const T* pointer, uint32_t tag, uint32_t count, Where where) {
  const auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
  const Operand start{Operand::Kind::Local, position, type_of<T>, bits_in<T>, offset};
  if (prints) dump(TW_AT(asc_dump), start, tag, count, 0);
}

}  // namespace AscendC::tw_

template <class T>
void asc_dump_gm(const T* pointer, uint32_t tag, uint32_t count, tw::compat::Where where = {}) {
  using namespace AscendC;
  if (tw_::prints) tw_::dump(TW_AT(asc_dump), tw_::global_element<T>(pointer), tag, count, 0);
}

template <class T>
void asc_dump_ubuf(const T* pointer, uint32_t tag, uint32_t count, tw::compat::Where where = {}) {
  AscendC::tw_::dump_local(AscendC::TPosition::VECCALC, pointer, tag, count, where);
}

template <class T>
void asc_dump_l1buf(const T* pointer, uint32_t tag, uint32_t count, tw::compat::Where where = {}) {
  AscendC::tw_::dump_local(AscendC::TPosition::A1, pointer, tag, count, where);
}

template <class T>
void asc_dump_cbuf(const T* pointer, uint32_t tag, uint32_t count, tw::compat::Where where = {}) {
  AscendC::tw_::dump_local(AscendC::TPosition::CO1, pointer, tag, count, where);
}

/// A pointer's type does not say which memory it is in, so this goes by its value.
template <class T>
void asc_dump(const T* pointer, uint32_t tag, uint32_t count, tw::compat::Where where = {}) {
  using namespace tw::compat;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address >> 32 == 0) {
    unsupported("asc_dump of this pointer; use asc_dump_ubuf, _l1buf or _cbuf", where);
  }
#ifndef __DAV_CUBE__
  constexpr uintptr_t largest_ub = 256 << 10;
  if (address - reinterpret_cast<uintptr_t>(local_pointer(Memory::Ub, 0)) < largest_ub) {
    return asc_dump_ubuf(pointer, tag, count, where);
  }
#endif
  asc_dump_gm(pointer, tag, count, where);
}
