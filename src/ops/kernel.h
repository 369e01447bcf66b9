// Tensors and tiles whose element type is known only when a kernel is recorded, so that one
// function serves every type.
#pragma once

#include "tilewright/control.h"
#include "tilewright/math.h"
#include "tilewright/memory.h"
#include "tilewright/tiles.h"

namespace tw::ops {

using detail::Where;
using Floats = Tile<float>;
using Integers = Tile<int32_t>;

class AnyTile {
 public:
  explicit AnyTile(detail::Handle handle) : handle_(handle) {}
  template <class T>
  AnyTile(const Tile<T>& tile) : handle_(detail::Access::handle(tile)) {}

  AnyTile to(ElementType element, Where where = Where::current()) const {
    return AnyTile(detail::record::cast(handle_, element, std::nullopt, where));
  }
  template <class T>
  Tile<T> as(Where where = Where::current()) const {
    return detail::Access::make<Tile<T>>(to(element_type_of<T>, where).handle_);
  }
  AnyTile transposed(Where where = Where::current()) const {
    return AnyTile(detail::record::transpose(handle_, {}, where));
  }
  /// `sum + *this @ other`.
  template <class T>
  Tile<T> times(const AnyTile& other, const Tile<T>& sum, Where where = Where::current()) const {
    return detail::Access::make<Tile<T>>(
        detail::record::matmul(handle_, other.handle_, detail::Access::handle(sum), where));
  }

 private:
  friend class AnyTensor;
  detail::Handle handle_;
};

class AnyTensor {
 public:
  AnyTensor(detail::Handle handle, ElementType element) : handle_(handle), element_(element) {}

  ElementType element() const { return element_; }
  Index size(int64_t axis, Where where = Where::current()) const {
    return detail::Access::make<Index>(detail::record::size(handle_, axis, where));
  }
  /// The index on an axis that has either the full size or size 1.
  Index repeating(int64_t axis, const Index& index) const { return minimum(index, size(axis) - 1); }

  AnyTile read(const Offsets& offsets, const Shape& shape, const Pad& pad = {},
               Where where = Where::current()) const {
    return AnyTile(detail::record::load("load", handle_, offsets, shape, pad.value, where));
  }
  /// The same as f32.
  Floats load(const Offsets& offsets, const Shape& shape, const Pad& pad = {},
              Where where = Where::current()) const {
    return read(offsets, shape, pad, where).as<float>(where);
  }
  AnyTile gather(const Indices& indices, Where where = Where::current()) const {
    return AnyTile(detail::record::gather(handle_, indices, Pad().value, where));
  }
  /// Converts the tile to the tensor's type.
  void store(const Offsets& offsets, const AnyTile& tile, Where where = Where::current()) const {
    detail::record::store(handle_, offsets, tile.to(element_, where).handle_, where);
  }
  AnyTensor clip(const Offsets& offsets, const Offsets& counts,
                 Where where = Where::current()) const {
    return {detail::record::clip(handle_, offsets, counts, where), element_};
  }

 private:
  detail::Handle handle_;
  ElementType element_;
};

using OptionalTensor = std::optional<AnyTensor>;

/// Deals the tiles to the blocks in turn, so that any number of blocks covers them all.
template <class Body>
void for_each_tile(const Index& count, int buffers, const Body& body) {
  loop({block_idx(), count, block_num(), tw::buffers(buffers)}, body);
}

/// Where a tile starts in a tensor of shape `[batch, rows, columns]`.
struct Corner {
  Index batch, row, column;
};

/// The same for all tiles of such a shape, row by row.
template <class Body>
void for_each_corner(const Corner& sizes, int64_t rows, int64_t columns, int buffers,
                     const Body& body) {
  const Index across = ceil_div(sizes.column, columns);
  const Index down = ceil_div(sizes.row, rows);
  for_each_tile(sizes.batch * down * across, buffers, [&](Index tile) {
    const Index strip = tile / across;
    body(Corner{strip / down, strip % down * rows, tile % across * columns});
  });
}

inline Corner sizes_of(const AnyTensor& tensor) {
  return {tensor.size(0), tensor.size(1), tensor.size(2)};
}

}  // namespace tw::ops
