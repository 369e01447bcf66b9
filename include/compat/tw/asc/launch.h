// What a kernel knows of its launch: its core, its tiling, its workspace and its lists of tensors.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

#if defined(__DAV_CUBE__) && TILEWRIGHT_NPU_ARCH != 2002
#define g_coreType ::AscendC::AIC
#elif defined(__DAV_VEC__) && TILEWRIGHT_NPU_ARCH != 2002
#define g_coreType ::AscendC::AIV
#else
#define g_coreType ::AscendC::MIX
#endif
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != ::AscendC::AIV)

#define REGISTER_TILING_DEFAULT(Type) using TwTiling [[maybe_unused]] = Type
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(TwTiling, name, address)
// NOLINTBEGIN(bugprone-macro-parentheses): these take names
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
  Type name;                                             \
  ::AscendC::tw_::read_tiling(&name, sizeof name, address, 0)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) \
  decltype(Type::member) name;                              \
  ::AscendC::tw_::read_tiling(&name, sizeof name, address, __builtin_offsetof(Type, member))
// NOLINTEND(bugprone-macro-parentheses)
/// As in CANN, a build has one key: -DTILING_KEY_VAR=1.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

namespace AscendC {

inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }
inline int64_t GetBlockIdx() { return (get_block_idx() * GetTaskRatio()) + GetSubBlockIdx(); }
inline int64_t GetSystemCycle() { return get_sys_cnt(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace + RESERVED_WORKSPACE; }

namespace tw_ {

struct SystemWorkspace {
  uint8_t* address;
};

template <class T>
Operand global_element(const volatile void* address) {
  return {Operand::Kind::Global, TPosition::GM, type_of<T>, bits_in<T>,
          reinterpret_cast<intptr_t>(address)};
}

inline void read_tiling(void* to, size_t bytes, const void* tiling, size_t offset, TW_WHERE) {
  const auto* from = static_cast<const uint8_t*>(tiling) + offset;
  for (size_t at = 0; at < bytes;) {
    const bool is_word = bytes - at >= 4 && reinterpret_cast<uintptr_t>(from + at) % 4 == 0;
    const Operand element =
        is_word ? global_element<uint32_t>(from + at) : global_element<uint8_t>(from + at);
    const uint64_t bits = get_value(TW_AT(GetValue), element);
    for (int i = 0; i < element.bits; i += 8) static_cast<uint8_t*>(to)[at++] = bits >> i;
  }
}

}  // namespace tw_

inline void SetSysWorkspace(GM_ADDR workspace) {
  tw_::core_local<tw_::SystemWorkspace>().address = workspace;
}
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetSysWorkSpacePtr() { return tw_::core_local<tw_::SystemWorkspace>().address; }

template <class T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) count *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
};

/// A list is words of 64 bits: the byte offset of its pointers; for each tensor, its rank below its
/// index and then its extents; and the pointers.
class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t /*bytes*/ = 0, uint32_t /*count*/ = 0) { Init(list); }
  void Init(void* list, uint32_t /*bytes*/ = 0, uint32_t /*count*/ = 0) {
    words_ = static_cast<const uint64_t*>(list);
  }

  uint32_t GetSize() const {
    // The first entry may hold the count in place of its index.
    const uint32_t count = words_[1] >> 32;
    return count != 0 ? count : (first_pointer() - 1) / entry_words();
  }
  template <class T>
  T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(words_[first_pointer() + index]);
  }
  template <class T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    desc.data_ = GetDataPtr<T>(index);
    desc.rank_ = rank();
    desc.index_ = index;
    for (uint32_t axis = 0; axis < rank(); ++axis)
      desc.shape_[axis] = words_[2 + (index * entry_words()) + axis];
  }

 private:
  uint64_t first_pointer() const { return words_[0] / 8; }
  uint32_t rank() const { return words_[1]; }
  uint32_t entry_words() const { return rank() == 0 ? 2 : 1 + rank(); }

  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr, AscendC::SetSysWorkSpacePtr;

// NOLINTEND(readability-identifier-naming)
