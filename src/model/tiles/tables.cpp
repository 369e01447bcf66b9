// Gathers from a table in global memory, and scatters into one.
//
// As in the A2/A3 library, the scalar unit reads each index. It has a transfer move each row, and
// moves single elements itself. The flags around that are the library's own.

#include "model/tiles/routes.h"
#include "model/tiles/transfers.h"
#include "model/units/vector_math.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::block_bytes;
using chip::Pipe;

/// A window as a matrix: ND, with its leading axes as more rows, or NZ.
class Table {
 public:
  explicit Table(const Window& window) : window_(window) {}

  bool is_nz() const { return window_.layout == Layout::Nz; }
  /// One without columns has no row to name.
  int64_t rows() const {
    return cols() == 0 ? 0 : sizes_[2] * sizes_[3] * (is_nz() ? 1 : sizes_[0] * sizes_[1]);
  }
  int64_t cols() const { return sizes_[4] * (is_nz() ? sizes_[0] * sizes_[1] : 1); }

  Address at(int64_t row, int64_t col) const {
    const auto& strides = window_.strides;
    if (!is_nz()) return element((row * strides[3]) + col);
    const int64_t block = col / sizes_[4];
    return element((block / sizes_[1] * strides[0]) + (block % sizes_[1] * strides[1]) +
                   (row / sizes_[3] * strides[2]) + (row % sizes_[3] * strides[3]) +
                   (col % sizes_[4]));
  }

  Address element_at(int64_t index) const {
    return is_nz() ? at(index / cols(), index % cols()) : element(index);
  }

 private:
  Address element(int64_t offset) const {
    return window_.address + (offset * size_of(window_.type));
  }

  const Window& window_;
  const std::array<int64_t, Window::rank>& sizes_ = window_.sizes;
};

class TableMove {
 public:
  TableMove(const Call& call, const Tile& tile, const Window& window)
      : call_(call), tile_(tile), window_(window), table_(window) {
    const bool is_nz = has_columns_of_blocks(tile);
    if (!lines_are_rows(tile) || (tile.box_order && !is_nz) || (table_.is_nz() && !is_nz) ||
        (window.layout != Layout::Nd && !table_.is_nz())) {
      refuse(core_, site_, "between these layouts",
             "make the tile and the table both ND or both NZ");
    }
  }

  void gather_rows() {
    if (is_in_ub_) wait_for({Pipe::V, Pipe::Mte3});
    Operation& operation = core_.operation(site_, Pipe::Mte2);
    for (int64_t row = 0; row < tile_.valid.rows; ++row) {
      const std::optional<int64_t> entry = entry_for(0, row, table_.rows());
      for_each_piece([&](int64_t col, int64_t bytes) {
        if (!entry) return operation.add(FillBlocks{{tile_.at(row, col), bytes}});
        const auto filler = is_in_ub_ ? Padding::Kind::Undefined : Padding::Kind::Value;
        operation.add(Copy{tile_.at(row, col), table_.at(*entry, col), 1, bytes, 0, 0, {filler}});
      });
    }
    core_.issue(operation);
    if (!is_in_ub_) return;
    order_pipes(core_, site_, Pipe::Mte2, Pipe::V);
    order_pipes(core_, site_, Pipe::Mte2, Pipe::Mte3);
  }

  /// What is for L1 goes by way of scratch in global memory.
  void gather_elements() {
    Tile to = tile_;
    if (is_in_ub_) {
      wait_for({Pipe::V, Pipe::Mte3, Pipe::Mte2});
    } else {
      to.address = std::get<Window>(call_.operands[2]).address;
    }
    const Extents extents = is_in_ub_ ? to.valid : to.shape;
    for (int64_t row = 0; row < extents.rows; ++row) {
      for (int64_t col = 0; col < extents.cols; ++col) {
        const bool is_valid = row < to.valid.rows && col < to.valid.cols;
        const auto entry =
            is_valid ? entry_for(row, col, table_.rows() * table_.cols()) : std::nullopt;
        core_.store(site_, to.at(row, col), size_,
                    entry ? core_.load(site_, table_.element_at(*entry), size_) : Scalar());
      }
    }
    if (is_in_ub_) {
      order_pipes(core_, site_, Pipe::S, Pipe::V);
      order_pipes(core_, site_, Pipe::S, Pipe::Mte3);
      return;
    }
    core_.flush_cache();
    order_pipes(core_, site_, Pipe::S, Pipe::Mte2);
    Operation& operation = core_.operation(site_, Pipe::Mte2);
    operation.add(Copy{tile_.address, to.address, 1, extents.rows * extents.cols * size_});
    core_.issue(operation);
  }

  void scatter_rows() {
    wait_for({Pipe::V, Pipe::Mte2});
    const Atomic atomic = call_.modes.atomic;
    for (int64_t row = 0; row < tile_.valid.rows; ++row) {
      const std::optional<int64_t> entry = entry_for(0, row, table_.rows());
      if (!entry) continue;
      Operation& operation = core_.operation(site_, Pipe::Mte3);
      for_each_piece([&](int64_t col, int64_t bytes) {
        operation.add(Copy{
            table_.at(*entry, col), tile_.at(row, col), 1, bytes, 0, 0, {}, atomic, window_.type});
      });
      core_.issue(operation);
      // So that the last of several rows with one index stays.
      if (atomic == Atomic::None) wait_for({Pipe::Mte3});
    }
    if (atomic != Atomic::None) wait_for({Pipe::Mte3});
  }

  void scatter_elements() {
    wait_for({Pipe::V, Pipe::Mte2, Pipe::Mte3});
    for (int64_t row = 0; row < tile_.valid.rows; ++row) {
      for (int64_t col = 0; col < tile_.valid.cols; ++col) {
        const auto entry = entry_for(row, col, table_.rows() * table_.cols());
        if (!entry) continue;
        const Address to = table_.element_at(*entry);
        Scalar value = core_.load(site_, tile_.at(row, col), size_);
        if (call_.modes.atomic != Atomic::None)
          value = combined(core_.load(site_, to, size_), value);
        core_.store(site_, to, size_, value);
      }
    }
    // The 950 does not go through the scalar unit's cache.
    if (core_.chip().family() == chip::Family::A5) core_.flush_cache();
  }

 private:
  void wait_for(std::initializer_list<Pipe> pipes) const {
    for (const Pipe pipe : pipes) order_pipes(core_, site_, pipe, Pipe::S);
  }

  /// The parts of a row whose lanes are adjacent.
  template <class Visitor>
  void for_each_piece(Visitor visit) const {
    const int64_t cols = tile_.valid.cols;
    const int64_t width = tile_.box_order ? block_bytes / size_ : cols;
    for (int64_t col = 0; col < cols; col += width) visit(col, std::min(width, cols - col) * size_);
  }

  /// Where the index at a place leads. The indices of rows lie along a row, or down a column.
  std::optional<int64_t> entry_for(int64_t row, int64_t col, int64_t entries) const {
    Address place;
    if (const Tile* indices = std::get_if<Tile>(&call_.operands[1])) {
      if (!call_.modes.indexes_elements && indices->valid.cols == 1) std::swap(row, col);
      if (row >= indices->shape.rows || col >= indices->shape.cols) {
        core_.fail(Finding::Kind::OutOfBounds, site_,
                   {cat(site_.name, " needs an index at [", row, ", ", col, "] of ",
                        name_of(indices->address), ", which holds ", to_string(indices->shape)),
                    "give it an index for each valid row or element"});
      }
      place = indices->at(row, col);
    } else {
      const auto& window = std::get<Window>(call_.operands[1]);
      place = window.address + (((row * window.strides[3]) + col) * 4);
    }
    const Scalar loaded = core_.load(site_, place, 4);
    core_.require_defined(site_, loaded.undefined, "an index");
    const auto index = static_cast<int64_t>(loaded.bits);
    if (index < entries) return index;
    const Strays strays = call_.modes.strays;
    if (strays == Strays::Clamp && entries > 0) return entries - 1;
    if (strays == Strays::Wrap && entries > 0) return index % entries;
    if (strays == Strays::Skip) return std::nullopt;
    core_.report(Finding::Kind::OutOfBounds, site_, [&] {
      return Complaint{cat(site_.name, " has the index ", static_cast<int32_t>(index), " at [", row,
                           ", ", col, "], but its table has only ",
                           count_text(entries, call_.modes.indexes_elements ? "element" : "row")),
                       "check the indices, or ask for those outside to be clamped or wrapped"};
    });
    return std::nullopt;
  }

  Scalar combined(Scalar old, Scalar value) const {
    using namespace vector_unit;
    const ElementType type = tile_.type;
    const Reduction how = call_.modes.atomic == Atomic::Add   ? Reduction::Sum
                          : call_.modes.atomic == Atomic::Max ? Reduction::Max
                                                              : Reduction::Min;
    const uint64_t bits =
        is_float(type)
            ? bits_of(combine(how, float_of(old.bits, type), float_of(value.bits, type)), type)
            : combine_integers(how, integer_of(old.bits, type), integer_of(value.bits, type));
    return {bits, old.undefined ? old.undefined : value.undefined};
  }

  const Call& call_;
  const Tile& tile_;
  const Window& window_;
  Table table_;
  Core& core_ = call_.core;
  const Site& site_ = call_.site;
  int64_t size_ = size_of(tile_.type);
  bool is_in_ub_ = tile_.address.space == Space::Ub;
};

}  // namespace

void gather_from_table(const Call& call) {
  const Tile& tile = call.destination();
  const bool has_scratch =
      call.operands.size() == 4 && std::holds_alternative<Window>(call.operands[2]);
  if (call.modes.indexes_elements && tile.address.space != Space::Ub && !has_scratch) {
    refuse(call.core, call.site, "of elements into L1 without scratch in global memory");
  }
  TableMove move(call, tile, std::get<Window>(call.operands.front()));
  call.modes.indexes_elements ? move.gather_elements() : move.gather_rows();
}

void scatter_to_table(const Call& call) {
  TableMove move(call, call.tile(0), std::get<Window>(call.operands.back()));
  call.modes.indexes_elements ? move.scatter_elements() : move.scatter_rows();
}

}  // namespace tw::model::tiles
