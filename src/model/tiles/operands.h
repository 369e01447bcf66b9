// What PTO instructions work on, with every extent known.
#pragma once

#include <variant>

#include "model/core.h"

namespace tw::model::tiles {

enum class Order : uint8_t { RowMajor, ColMajor };
/// What `tfillpad` writes. `Max` and `Min` are the infinities of a float type.
enum class Pad : uint8_t { Null, Zero, Max, Min, Custom };

struct Extents {
  int64_t rows = 0;
  int64_t cols = 0;

  bool operator==(const Extents&) const = default;
};

struct Tile {
  Address address;
  ElementType type = ElementType::F32;
  Extents shape;
  /// The top left corner that instructions work on. It lies inside `shape`.
  Extents valid;
  /// The shape that gives the strides: its own, or that of the tile of which it is a part.
  Extents storage;
  /// Of its boxes, or of its lanes if it has none.
  Order order = Order::RowMajor;
  /// Of the lanes in a box.
  std::optional<Order> box_order;
  int64_t box_bytes = 512;
  Pad pad = Pad::Null;
  int64_t compact = 0;
  /// Its type leaves some of `valid` to run time. The library's shortcuts are for known shapes.
  bool has_dynamic_valid = false;
  /// Of `Pad::Custom`.
  uint32_t pad_bits = 0;

  /// 1x1 if it has no boxes.
  Extents box() const {
    if (!box_order) return {1, 1};
    if (box_bytes == 1024) return {16, 16};
    const int64_t across = box_bytes / 16 / size_of(type);
    return box_order == Order::RowMajor ? Extents{16, across} : Extents{across, 16};
  }

  /// The address of a lane.
  Address at(int64_t row, int64_t col) const {
    const Extents unit = box();
    const int64_t lanes = unit.rows * unit.cols;
    const int64_t box_start =
        order == Order::RowMajor
            ? (row / unit.rows * unit.rows * storage.cols) + (col / unit.cols * lanes)
            : (col / unit.cols * unit.cols * storage.rows) + (row / unit.rows * lanes);
    const int64_t inside = box_order == Order::RowMajor
                               ? (row % unit.rows * unit.cols) + (col % unit.cols)
                               : (col % unit.cols * unit.rows) + (row % unit.rows);
    return address + ((box_start + inside) * size_of(type));
  }
};

/// "%a", or a description if it has no name.
std::string name_of(const Address& address);

/// The tile's pad value, repeated to fill eight bytes. Zero if it has none.
uint64_t pad_pattern(const Tile& tile);

/// The last two are images whose channels go in blocks. `Ndc1hwc0` has no axis for the block.
enum class Layout : uint8_t { Nd, Dn, Nz, Nc1hwc0, Ndc1hwc0 };

/// A part of a tensor in global memory. Leading axes that it lacks have size 1.
struct Window {
  static constexpr int rank = 5;

  Address address;
  ElementType type = ElementType::F32;
  /// In elements. None is negative, and the extent fits 60 bits.
  std::array<int64_t, rank> sizes{};
  std::array<int64_t, rank> strides{};
  /// How much of each size lies inside the view that the window was cut from. It is a fault to move
  /// more than that, but not to name it.
  std::array<int64_t, rank> inside{};
  /// For messages: where it starts in that view, and the view's sizes.
  std::array<int64_t, rank> starts{};
  std::array<int64_t, rank> view_sizes{};
  Layout layout = Layout::Nd;
};

/// A scalar with its type, which may differ from that of the tiles beside it.
struct Number {
  Scalar value;
  ElementType type = ElementType::I64;
};

using Operand = std::variant<Tile, Window, Number>;

using model::Comparison;
using model::Rounding;
/// Which vector cores get the sums that go to UB, in the order of `accToVecMode`: one of the two,
/// or both, half each.
enum class Receivers : uint8_t { First, Second, UpDown, LeftRight };

/// What `mgather` and `mscatter` do with an index that is outside their table. A gather writes
/// zeros for one that it skips.
enum class Strays : uint8_t { Fault, Skip, Clamp, Wrap };

/// The attributes of all instructions. Each reads those that it has.
struct Modes {
  Rounding rounding = Rounding::NearestEven;
  bool saturates = false;
  Comparison comparison = Comparison::Eq;
  Atomic atomic = Atomic::None;
  bool relu = false;
  Receivers receivers = Receivers::First;
  bool descending = false;
  bool is_binary = false;
  bool is_precise = false;
  /// `ttri` puts its ones above the diagonal.
  bool is_upper = false;
  /// `tquant` takes offsets, and makes unsigned bytes.
  bool is_asymmetric = false;
  /// The last input of a `tmrgsort` is a list.
  bool has_no_scratch = false;
  /// `lane_pattern` picks among rows, and not along them.
  bool picks_rows = false;
  /// Which of each four lanes a gather keeps, lowest first: 0b0101 for P0101. 0 if it has none.
  uint8_t lane_pattern = 0;
  /// Each index of an `mgather` or `mscatter` names an element, and not a row.
  bool indexes_elements = false;
  Strays strays = Strays::Fault;
  Hf32 hf32 = Hf32::Off;
};

}  // namespace tw::model::tiles
