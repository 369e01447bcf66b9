// Tensors: views of global memory and of a core's buffers.
#pragma once

#include "tw/asc/types.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* extents, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, extents, rank, extents, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* extents, uint8_t original_rank, const uint32_t* original,
            DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    for (int i = 0; i < rank && i < K_MAX_SHAPE_DIM; ++i) shape[i] = extents[i];
    for (int i = 0; i < original_rank && i < K_MAX_SHAPE_DIM; ++i) originalShape[i] = original[i];
  }

  uint8_t shapeDim = 0, originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint32_t shape[K_MAX_SHAPE_DIM] = {}, originalShape[K_MAX_SHAPE_DIM] = {};
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
  uint64_t size = 1;
  for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
  return size;
}

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
using TTagType = int32_t;

namespace tw_ {

/// What tensors of every type share.
struct View {
  Operand operand;
  int64_t bytes = 0;
  Handle handle;
  ShapeInfo shape;

  int64_t bytes_of(int64_t count) const { return count * operand.bits / 8; }
  Operand at(int64_t index) const {
    Operand element = operand;
    element.address += bytes_of(index);
    return element;
  }
  void skip(int64_t count) {
    operand = at(count);
    bytes = bytes > bytes_of(count) ? bytes - bytes_of(count) : 0;
  }
  void cover(const Buffer& buffer) {
    operand.kind = Operand::Kind::Local;
    operand.position = buffer.position;
    operand.address = buffer.address;
    operand.end = buffer.address + buffer.bytes;
    bytes = buffer.bytes;
    handle = buffer.handle;
  }
};

template <class T>
class Tensor {
 public:
  using PrimType = PrimT<T>;

  Tensor() { retype(); }

  PrimType GetValue(int64_t index, TW_WHERE) const {
    return from_bits<PrimType>(get_value(TW_AT(GetValue), tw_view.at(index)));
  }
  template <class Value>
  void SetValue(int64_t index, Value value, TW_WHERE) const {
    set_value(TW_AT(SetValue), tw_view.at(index), bits_of(static_cast<PrimType>(value)));
  }
  PrimType& operator()(int64_t index, TW_WHERE) const {
    return *static_cast<PrimType*>(expose(TW_AT(GetValue), tw_view.at(index)));
  }

  void SetShapeInfo(const ShapeInfo& shape) { tw_view.shape = shape; }
  ShapeInfo GetShapeInfo() const { return tw_view.shape; }

  operator const Operand&() const { return tw_view.operand; }
  Operand strided(int32_t block, int32_t repeat) const {
    return tw_view.operand.strided(block, repeat);
  }

  View tw_view;

 protected:
  void retype() {
    tw_view.operand.type = type_of<PrimType>;
    tw_view.operand.bits = bits_in<PrimType>;
  }
};

/// Tells the driver which kind of core has that memory.
template <TPosition position>
void uses() {
  if constexpr (position >= TPosition::VECIN && position <= TPosition::VECCALC) {
    uses_vector();
  } else if constexpr (position != TPosition::GM && position != TPosition::CO2) {
    uses_cube();
  }
}

/// `a + b` and the like, until it is assigned.
struct Expression {
  Name name;
  Operand a;
  Operand b;
};

}  // namespace tw_

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  const void* bufferHandle = nullptr;
  uint8_t logicPos = 0;
};

template <class T>
class LocalTensor : public tw_::Tensor<T> {
 public:
  using tw_::Tensor<T>::tw_view;

  LocalTensor() = default;
  LocalTensor(TPosition position, uint32_t address, uint32_t count)
      : LocalTensor(tw_::Buffer{
            {}, position, address, (int64_t{count} * tw_::bits_in<PrimT<T>> + 7) / 8}) {}
  explicit LocalTensor(const tw_::Buffer& buffer) { tw_view.cover(buffer); }
  explicit LocalTensor(const tw_::View& view) {
    tw_view = view;
    this->retype();
  }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.tw_view.skip(offset);
    return rest;
  }
  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(tw_view);
  }

  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(tw_::pointer_to(tw_view.at(offset)));
  }
  int32_t GetPosition() const { return static_cast<int32_t>(tw_view.operand.position); }
  uint32_t GetSize() const { return tw_view.bytes * 8 / tw_view.operand.bits; }
  uint32_t GetLength() const { return tw_view.bytes; }
  void SetSize(uint32_t count) { tw_view.bytes = tw_view.bytes_of(count); }
  /// Kernels often give no length, and the tensor then has no end.
  void SetAddr(const TBuffAddr& place) {
    tw_view.cover({{}, static_cast<TPosition>(place.logicPos), place.bufferAddr, place.dataLen});
    if (place.dataLen == 0) tw_view.operand.end = INT32_MAX;
  }
  void SetBufferLen(uint32_t bytes) { tw_view.bytes = bytes; }
  // The tag is the buffer's, so it goes through queues.
  void SetUserTag(TTagType tag, TW_WHERE) { tw_::set_tag(TW_AT(SetUserTag), tw_view.handle, tag); }
  TTagType GetUserTag(TW_WHERE) const { return tw_::tag_of(TW_AT(GetUserTag), tw_view.handle); }

  tw_::Expression operator+(const LocalTensor& b) const { return {tw_::Name::Add, *this, b}; }
  tw_::Expression operator-(const LocalTensor& b) const { return {tw_::Name::Sub, *this, b}; }
  tw_::Expression operator*(const LocalTensor& b) const { return {tw_::Name::Mul, *this, b}; }
  tw_::Expression operator/(const LocalTensor& b) const { return {tw_::Name::Div, *this, b}; }
  tw_::Expression operator&(const LocalTensor& b) const { return {tw_::Name::And, *this, b}; }
  tw_::Expression operator|(const LocalTensor& b) const { return {tw_::Name::Or, *this, b}; }

  /// An operator has no default arguments, but the conversion of its operand does.
  struct Assigned {
    Assigned(const tw_::Expression& value, TW_WHERE) : expression(value), at{value.name, where} {}
    tw_::Expression expression;
    tw_::At at;
  };
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  void operator=(const Assigned& value) {
    tw_::uses_vector();
    tw_::map(value.at, *this, value.expression.a, value.expression.b, tw_::first(GetSize()));
  }
};

template <class T>
class GlobalTensor : public tw_::Tensor<T> {
 public:
  using tw_::Tensor<T>::tw_view;

  GlobalTensor() = default;
  explicit GlobalTensor(const tw_::View& view) {
    tw_view = view;
    this->retype();
  }

  /// The chip ignores the count, so accesses are checked against the memory that is really there.
  void SetGlobalBuffer(const PrimT<T>* data, uint64_t count = 0) {
    tw_view.operand.kind = tw_::Operand::Kind::Global;
    tw_view.operand.position = TPosition::GM;
    tw_view.operand.address = reinterpret_cast<intptr_t>(data);
    tw_view.bytes = count * tw_view.operand.bits / 8;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.tw_view.skip(offset);
    return rest;
  }
  template <class U>
  GlobalTensor<U> ReinterpretCast() const {
    return GlobalTensor<U>(tw_view);
  }

  PrimT<T>* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<PrimT<T>*>(tw_view.at(offset).address);
  }
  uint64_t GetSize() const { return tw_view.bytes * 8 / tw_view.operand.bits; }
  /// Only a hint, which the model's L2 does not take.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}
};

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition positions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                            TPosition::A2, TPosition::B2,       TPosition::CO1,
                                            TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition usual = positions[static_cast<int>(hardware)];

 public:
  uint32_t GetCurAddr() const { return next_; }

  template <TPosition position, class T>
  LocalTensor<T> Alloc(uint32_t count, TW_WHERE) {
    tw_::uses<position>();
    const LocalTensor<T> tensor(position, next_, count);
    next_ = tw_::allocate(TW_AT(Alloc), position, next_, tensor.tw_view.bytes);
    return tensor;
  }
  template <TPosition position, class T, uint32_t count>
  LocalTensor<T> Alloc(TW_WHERE) {
    return Alloc<position, T>(count, where);
  }
  template <class T>
  LocalTensor<T> Alloc(uint32_t count, TW_WHERE) {
    return Alloc<usual, T>(count, where);
  }
  template <class T, uint32_t count>
  LocalTensor<T> Alloc(TW_WHERE) {
    return Alloc<usual, T>(count, where);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)
