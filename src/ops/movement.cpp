// Operations that move elements and compute nothing.

#include <algorithm>
#include <numeric>

#include "ops/call.h"
#include "support/text.h"

namespace tw::ops {
namespace {

void copy_kernel(const GridTiling& tile, AnyTensor from, AnyTensor to) {
  for_each_corner(sizes_of(to), tile.rows, tile.columns, tile.buffers, [&](const Corner& at) {
    const Offsets offsets{at.batch, at.row, at.column};
    to.store(offsets, from.read(offsets, {1, tile.rows, tile.columns}));
  });
}

void transpose_kernel(const GridTiling& tile, AnyTensor from, AnyTensor to) {
  for_each_corner(sizes_of(to), tile.rows, tile.columns, tile.buffers, [&](const Corner& at) {
    to.store({at.batch, at.row, at.column},
             from.read({at.batch, at.column, at.row}, {tile.columns, tile.rows}).transposed());
  });
}

void embedding_kernel(const GridTiling& tile, AnyTensor ids, AnyTensor table, AnyTensor out) {
  const Corner sizes{Index(1), out.size(0), out.size(1)};
  for_each_corner(sizes, tile.rows, tile.columns, tile.buffers, [&](const Corner& at) {
    // The cast saturates, so an id that is too large stays so.
    const Integers rows = reshape(ids.read({at.row}, {tile.rows}).as<int32_t>(), {tile.rows, 1});
    out.store({at.row, at.column}, table.gather({rows, iota({1, tile.columns}) + at.column}));
    // Last, so that a chip's transfers are under way while its scalar unit waits for this.
    check(rows >= 0 && rows < table.size(0), "embedding: an id lies outside the table");
  });
}

Reports run_copy(Call& call, const Array& x, const Output& output) {
  copy(call, x, call.output(output, x.shape(), x.element, InPlace::No));
  return call.finish();
}

}  // namespace

void copy(Call& call, Array from, Array to) {
  const Target& target = call.target();
  // Masks and 8-bit floats move as their bytes.
  if (from.element == to.element && size_of(to.element) == 1) {
    from.element = to.element = ElementType::I8;
  }
  const Parts parts({&from, &to}, 0, 3, !target.is_cpu);
  if (to.is_column_major()) {
    from.swap_last_two();
    to.swap_last_two();
  }
  const bool turns = from.is_column_major();
  const GridTiling tile = turns
                              ? transpose_tiling(target, from.element, to.size(1), to.size(2))
                              : elementwise_tiling(target, from.element, to.size(1), to.size(2), 1);
  if (turns) from.swap_last_two();
  const int64_t blocks = target.blocks(tile.tiles(to.size(0), to.size(1), to.size(2)));
  parts.each([&] {
    if (turns) {
      call.launch<transpose_kernel>("transpose", tile, blocks, from, to);
    } else {
      call.launch<copy_kernel>("copy", tile, blocks, from, to);
    }
  });
}

Reports copy(const Stream& stream, const Input& x, const Output& out, Where where) {
  Call call("copy", stream, where);
  return run_copy(call, call.input("x", x), out);
}

Reports transpose(const Stream& stream, const Input& input, const Output& out, const Shape& order,
                  Where where) {
  Call call("transpose", stream, where);
  const Array x = call.input("x", input);
  Array turned = x;
  if (order.size() == 0) {
    if (x.rank() < 2) call.fail("at least two axes", {&x});
    turned.swap_last_two();
    return run_copy(call, turned, out);
  }

  Sizes axes;
  for (const int64_t axis : order) axes.push_back(call.axis_of(x, axis));
  if (!std::ranges::is_permutation(axes, std::views::iota(int64_t{0}, x.rank()))) {
    call.fail(cat("the order [", list_text(order, ", "), "] to name each axis once"), {&x});
  }
  for (int64_t at = 0; at < x.rank(); ++at) turned.axis(at) = x.axis(axes[at]);
  return run_copy(call, turned, out);
}

Reports embedding(const Stream& stream, const Input& given_ids, const Input& given_table,
                  const Output& output, Where where) {
  Call call("embedding", stream, where);
  Array ids = call.indices("ids", given_ids);
  const Array table = call.floats("table", given_table);
  if (table.rank() != 2) call.fail("a table with two axes", {&table});
  call.expect_short_axis(table, 0);
  call.expect_short_axis(table, 1);
  Sizes shape = ids.shape();
  shape.push_back(table.size(1));
  Array out = call.output(output, shape, table.element, InPlace::No);
  if (out.count() == 0) return {};

  ids.add_axis(-1);
  const Parts parts({&out, &ids}, 1, 1, !call.target().is_cpu);
  ids.drop_axis(-1);
  const GridTiling tile = embedding_tiling(call.target(), out.element, out.size(0), out.size(1));
  const int64_t blocks = call.target().blocks(tile.tiles(1, out.size(0), out.size(1)));
  parts.each([&] { call.launch<embedding_kernel>("embedding", tile, blocks, ids, table, out); });
  return call.finish();
}

}  // namespace tw::ops
