// Loads and stores between global memory and L1, L0C or a boxed tile in UB.

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers matrix_helpers = R"(
// Cuts rows into blocks for L1. Rows that lie more than `farthest` apart go one at a time.
template <int64_t farthest, class T>
__aicore__ inline void LoadMatrix(const LocalTensor<T>& dst, int32_t block_pitch, int32_t row_pitch,
                                  const GlobalTensor<T>& src, int64_t stride, int32_t rows,
                                  int32_t cols) {
  const bool fits = stride > 0 && stride <= farthest;
  const int32_t step = fits ? rows : 1;
  for (int32_t row = 0; row < rows && cols > 0; row += step) {
    DataCopy(dst[row * row_pitch * 32 / sizeof(T)], src[row * stride],
             Nd2NzParams(1, step, cols, 0, fits ? stride : cols, block_pitch, row_pitch, 0));
  }
}
)";

namespace {

using pto::Memory;

/// What every chip takes for the pitch of `Nd2NzParams`.
constexpr Range usual_strides{1, 65535};
constexpr int64_t max_stride_on_950 = int64_t{1} << 40;

/// An NZ window's axes count two levels of columns of fractals, fractals, lines and lanes.
void transfer_fractals(Emitter& to, mlir::Operation* op, const Layout& tile, View window,
                       bool stores, mlir::Value scale) {
  const bool is_sum = tile.spec.memory == Memory::Acc;
  const int64_t width = window.sizes[4].constant().value_or(tile.width);
  const bool splits_sums = is_sum && width * width_of(window.element) == 8 * chip::block_bytes;
  const auto may_be = [](const Expr& value, int64_t wanted) {
    return value.range.contains({wanted, wanted});
  };
  if (!tile.has_columns || !tile.lines_are_rows || !may_be(window.sizes[3], fractal_lines) ||
      (width != tile.width && !splits_sums) || !may_be(window.strides[4], 1) ||
      !may_be(window.strides[3], width) ||
      (!window.sizes[2].is(1) && !may_be(window.strides[2], fractal_lines * width))) {
    refuse_form(op, "of an NZ window that is not made of the tile's own fractals");
  }
  const Expr start = window.offset;
  const Expr& columns = window.sizes[1];
  const Expr lanes = exact(columns, '*', literal(width));
  for_each(to, window.sizes[0], 1, "slab", [&](const Expr& slab) {
    window.offset = exact(start, '+', exact(slab, '*', window.strides[0]));
    const std::string global = global_tensor(to, window);
    const Expr first = exact(slab, '*', lanes);
    if (is_sum) {
      return drain(to, {op,
                        tile,
                        {literal(0), first},
                        {tile.valid.rows, lanes},
                        scale,
                        global,
                        /*is_global=*/true,
                        window.element,
                        Drain::Format::Fractals,
                        window.strides[1],
                        width});
    }
    const std::string local =
        reinterpreted(tile.at({literal(0), first}), tile.spec.element, window.element);
    Runs runs{window.element,
              local,
              tile.column_pitch(),
              global,
              window.strides[1],
              columns,
              exact(tile.valid.rows, '*', literal(width))};
    if (stores) {
      std::swap(runs.dst, runs.src);
      std::swap(runs.dst_pitch, runs.src_pitch);
    }
    copy_runs(to, runs);
  });
}

/// Lines in global memory, and the tile's from `first` on.
struct Slab {
  std::string global;
  Expr stride;
  Expr first;
  Lines extents;
};

void load_matrix(Emitter& to, const Layout& tile, mlir::Type element, const Slab& slab) {
  const auto& [rows, cols] = slab.extents;
  const std::string local =
      reinterpreted(tile.at({slab.first, literal(0)}), tile.spec.element, element);
  const std::string block_pitch = quotient(tile.column_pitch(), tile.width).text;
  const std::string row_pitch = quotient(tile.line_pitch(), tile.width).text;
  const Expr& stride = rows.range.high <= 1 ? cols : slab.stride;
  if (rows.range.high > 1 && !usual_strides.contains(stride.range)) {
    to.invoke("tiles::LoadMatrix",
              {local, block_pitch, row_pitch, slab.global, stride.text, rows.text, cols.text},
              {cat(to.file.is_a5() ? max_stride_on_950 : usual_strides.high)});
    return;
  }
  const std::string shape = cat("Nd2NzParams(1, ", rows.text, ", ", cols.text, ", 0, ", stride.text,
                                ", ", block_pitch, ", ", row_pitch, ", 0)");
  unless_empty(to, {rows, cols}, [&] { to.invoke("DataCopy", {local, slab.global, shape}); });
}

/// The 950 can also load a matrix that is stored by columns. `slab.stride` is between those.
void load_columns(Emitter& to, const Layout& tile, mlir::Type element, const Slab& slab) {
  const auto& [rows, cols] = slab.extents;
  const std::string local =
      reinterpreted(tile.at({slab.first, literal(0)}), tile.spec.element, element);
  const std::string shape = cat("Dn2NzParams(1, ", rows.text, ", ", cols.text, ", 0, ",
                                slab.stride.text, ", ", tile.height.text, ", 1, 0)");
  unless_empty(to, {rows, cols}, [&] { to.invoke("DataCopy", {local, slab.global, shape}); });
}

void transfer_plain(Emitter& to, mlir::Operation* op, const Layout& tile, mlir::Type element,
                    const Slab& slab, bool stores) {
  const Expr& lanes = slab.extents.lanes;
  if (!lanes.constant() || is_known_ragged(lanes, tile.width)) {
    const bool pads_with_zeros = tile.spec.pad != pto::Pad::Max && tile.spec.pad != pto::Pad::Min;
    if (stores || !pads_with_zeros || tile.spec.element_bytes() == 8) {
      refuse_form(op, "of a plain mat tile whose rows may end inside a block",
                  "make each row a multiple of 32 bytes");
    }
    return load_matrix(to, tile, element, slab);
  }
  const std::string local =
      reinterpreted(tile.at({slab.first, literal(0)}), tile.spec.element, element);
  Runs runs{element, local, tile.line_pitch(), slab.global, slab.stride, slab.extents.count, lanes};
  if (stores) {
    std::swap(runs.dst, runs.src);
    std::swap(runs.dst_pitch, runs.src_pitch);
  }
  copy_runs(to, runs);
}

}  // namespace

void transfer_cube_tile(Emitter& to, mlir::Operation* op, const Layout& tile, const View& window,
                        bool stores, mlir::Value scale) {
  const bool is_sum = tile.spec.memory == Memory::Acc;
  if (!is_sum && width_of(window.element) != width_of(tile.spec.element)) {
    refuse_form(op, "between lanes of different sizes");
  }
  const Atomics atomics(to, op);
  if (window.layout == pto::Layout::Nz && tile.is_boxed) {
    return transfer_fractals(to, op, tile, window, stores, scale);
  }
  if (tile.is_boxed && !is_sum &&
      (stores || tile.spec.memory != Memory::Mat || !tile.has_columns)) {
    refuse_form(op, "between this boxed tile and a window that is not NZ",
                "give the tile the layout of the window; only a mat tile is loaded as NZ or ZN");
  }
  const size_t line_axis = tile.lines_are_rows ? 3 : 4;
  const size_t lane_axis = tile.lines_are_rows ? 4 : 3;
  const Lines valid = tile.lines(tile.valid);
  const Expr& lane_stride = window.strides[lane_axis];
  const bool lies_by_columns = to.file.is_a5() && tile.is_boxed && !stores &&
                               window.strides[line_axis].is(1) && !lane_stride.is(1);
  if (!lies_by_columns && lane_stride.constant() && !lane_stride.is(1) &&
      valid.lanes.range.high > 1) {
    refuse(op->getLoc(), "a transfer whose lanes lie apart in global memory",
           "give the tile the layout of the window");
  }

  // A load fills as many lines as the window has, and a store reads only valid ones.
  const Expr& lines = window.sizes[line_axis];
  const bool is_one_slab = std::ranges::all_of(std::span(window.sizes).first(3),
                                               [](const Expr& size) { return size.is(1); });
  const bool takes_window = tile.is_boxed && !is_sum && !to.file.is_a5();
  const Expr& lanes = takes_window ? window.sizes[lane_axis] : valid.lanes;
  for_each_slab(to, window, [&](const View& part, const Expr& number) {
    const Expr first = exact(number, '*', lines);
    Expr count = stores ? least(lines, exact(valid.count, '-', first)) : lines;
    if (is_sum && is_one_slab) count = valid.count;
    const Slab slab{global_tensor(to, part),
                    window.strides[lies_by_columns ? lane_axis : line_axis],
                    first,
                    {count, lanes}};
    if (is_sum) {
      drain(to, {op,
                 tile,
                 {first, literal(0)},
                 {count, lanes},
                 scale,
                 slab.global,
                 /*is_global=*/true,
                 window.element,
                 Drain::Format::Rows,
                 slab.stride});
    } else if (!tile.is_boxed) {
      transfer_plain(to, op, tile, window.element, slab, stores);
    } else {
      (lies_by_columns ? load_columns : load_matrix)(to, tile, window.element, slab);
    }
  });
}

}  // namespace tw::ascend::emit::asc
