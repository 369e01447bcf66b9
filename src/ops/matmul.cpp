// Matrix products. One with a vector is bound by memory, so a chip leaves it to its vector cores.

#include "ops/activation.h"
#include "ops/lines.h"

namespace tw::ops {
namespace {

struct Product {
  MatmulTiling tiling;
  /// Whether the tensor holds the operand's transpose.
  bool turns_a;
  bool turns_b;
  Activation activation;

  bool operator==(const Product&) const = default;
};

AnyTile read_factor(const AnyTensor& x, bool turns, const Corner& at, int64_t rows,
                    int64_t columns) {
  const Index batch = x.repeating(0, at.batch);
  return turns ? x.read({batch, at.column, at.row}, {columns, rows}).transposed()
               : x.read({batch, at.row, at.column}, {rows, columns});
}

template <class Sum>
void matmul_kernel(const Product& product, AnyTensor a, AnyTensor b, OptionalTensor bias,
                   AnyTensor out) {
  const GridTiling& tile = product.tiling.result;
  const int64_t depth = product.tiling.depth;
  for_each_corner(sizes_of(out), tile.rows, tile.columns, 1, [&](const Corner& at) {
    const Range steps{0, a.size(product.turns_a ? 1 : 2), depth, buffers(tile.buffers)};
    Tile<Sum> sum = loop(steps, zeros<Sum>({tile.rows, tile.columns}), [&](Index k, auto so_far) {
      const AnyTile lhs = read_factor(a, product.turns_a, {at.batch, at.row, k}, tile.rows, depth);
      const AnyTile rhs =
          read_factor(b, product.turns_b, {at.batch, k, at.column}, depth, tile.columns);
      return lhs.times(rhs, so_far);
    });
    if (bias) sum += bias->read({at.column}, {tile.columns}).template as<Sum>();
    if constexpr (std::same_as<Sum, float>) {
      sum = activate(product.activation, sum);
    } else if (product.activation == Activation::Relu) {
      sum = relu(sum);
    }
    out.store({at.batch, at.row, at.column}, sum);
  });
}

struct VectorProduct {
  LineTiling tiling;
  Activation activation;

  bool operator==(const VectorProduct&) const = default;
};

void matvec_kernel(const VectorProduct& product, AnyTensor matrix, AnyTensor vector,
                   OptionalTensor bias, AnyTensor out) {
  const Along factors(product.tiling, vector);
  const int64_t count = product.tiling.lines;
  for_each_lines(product.tiling, matrix, 0, [&](const Lines& lines) {
    const auto terms = [&](const Floats& x, const Index& start) { return x * factors.at(start); };
    Floats sums = reshape(lines.sum(terms), {count});
    if (bias) sums += bias->load({lines.first()}, {count});
    out.store({lines.first()}, activate(product.activation, sums));
  });
}

/// `matrix` has rank 2, and `vector` and `out` are rows.
void multiply_vector(Call& call, Array vector, Array matrix, const std::optional<Array>& bias,
                     Array out, Activation activation) {
  vector.drop_axis(0);
  matrix.swap_last_two();
  out.swap_last_two();
  const LinePlan plan(call.target(), LineWork::Reduction, matrix, nullptr, &out);
  plan.each([&](int64_t blocks) {
    call.launch<matvec_kernel>("matvec", VectorProduct{plan.tiling(), activation}, blocks, matrix,
                               vector, bias, out);
  });
}

/// The three have the same batch axes.
void multiply(Call& call, Array& a, Array& b, std::optional<Array>& bias, Array& out,
              Activation activation) {
  // Batches that share b are more rows of one product, if the strides allow.
  const auto is_shared = [](const Array::Axis& axis) { return axis.size == 1 || axis.stride == 0; };
  if (a.rank() > 2 && std::all_of(b.axes.begin(), b.axes.end() - 2, is_shared)) {
    merge_axes({&a, &out}, 1);
    if (a.rank() == 1) {
      a.add_axis(0);
      out.add_axis(0);
    }
    b.axes.erase(b.axes.begin(), b.axes.end() - 2);
    for (int64_t at = a.rank() - 2; at-- > 0;) b.axes.insert(b.axes.begin(), {a.size(at), 0});
  }
  merge_axes({&out, &a, &b}, 2);

  // The transpose of a product with one column has one row, which is the case that devices favour.
  if (out.size(-1) == 1 && out.size(-2) > 1) {
    std::swap(a, b);
    for (Array* each : {&a, &b, &out}) each->swap_last_two();
    if (bias) bias->broadcast_to(std::array{out.size(-1)});
  }
  if (!call.target().is_cpu && is_float(a.element) && out.rank() == 2 && out.size(0) == 1) {
    return multiply_vector(call, std::move(a), std::move(b), bias, std::move(out), activation);
  }

  const Parts parts({&out, &a, &b}, 2, 1, !call.target().is_cpu);
  const MatmulSizes sizes{out.size(0), out.size(1), out.size(2), a.size(2)};
  const Product product{matmul_tiling(call.target(), a.element, sizes, b.is_column_major()),
                        a.is_column_major(), b.is_column_major(), activation};
  if (product.turns_a) a.swap_last_two();
  if (product.turns_b) b.swap_last_two();
  a.drop_repeats(1);
  b.drop_repeats(1);
  const int64_t blocks =
      call.target().cube_blocks(product.tiling.result.tiles(out.size(0), out.size(1), out.size(2)));
  parts.each([&] {
    if (is_float(a.element)) {
      call.launch<matmul_kernel<float>>("matmul", product, blocks, a, b, bias, out);
    } else {
      call.launch<matmul_kernel<int32_t>>("matmul", product, blocks, a, b, bias, out);
    }
  });
}

Array factor(Call& call, std::string_view name, const Input& given) {
  using enum ElementType;
  Array x = call.input(name, given);
  if (x.element != F32 && x.element != F16 && x.element != BF16 && x.element != I8) {
    call.fail("f32, f16, bf16 or i8", {&x}, "convert it");
  }
  if (x.rank() == 0) call.fail("a vector or a matrix", {&x});
  return x;
}

Reports run_matmul(Call& call, Array a, Array b, const Output& output,
                   const MatmulOptions& options) {
  call.expect_same_type(a, b);
  const ElementType element = is_float(a.element) ? a.element : ElementType::I32;
  if (!is_float(element) && options.activation > Activation::Relu) {
    call.fail("floats for an activation other than relu", {&a, &b});
  }
  if (options.transpose_a && a.rank() > 1) {
    a.swap_last_two();
    a.name = "a, transposed,";
  }
  if (options.transpose_b && b.rank() > 1) {
    b.swap_last_two();
    b.name = "b, transposed,";
  }
  const bool has_rows = a.rank() > 1;
  const bool has_columns = b.rank() > 1;
  if (a.size(-1) != b.size(has_columns ? -2 : -1)) {
    call.fail("as many columns in the first as rows in the second", {&a, &b});
  }
  const auto batch_of = [](const Array& x) {
    Sizes sizes = x.shape();
    sizes.resize(std::max<int64_t>(x.rank() - 2, 0));
    return sizes;
  };
  std::optional<Sizes> shape = broadcast_shapes(batch_of(a), batch_of(b));
  if (!shape) call.fail("batch axes that broadcast together", {&a, &b});

  std::optional<Array> bias;
  if (options.bias) {
    bias = call.input("bias", *options.bias);
    if (bias->element != element) call.fail("a bias of the result's type", {&a, &*bias});
    if (bias->rank() != 1 || bias->size(0) != (has_columns ? b.size(-1) : 1)) {
      call.fail("a vector with a bias for each column", {&b, &*bias});
    }
  }

  if (has_rows) shape->push_back(a.size(-2));
  if (has_columns) shape->push_back(b.size(-1));
  Array out = call.output(output, *shape, element, InPlace::No);
  if (out.count() == 0) return {};

  for (Array* each : {&b, &out}) {
    if (!has_columns) each->add_axis(-1);
  }
  for (Array* each : {&a, &out}) {
    if (!has_rows) each->add_axis(-2);
  }
  for (Array* each : {&a, &b}) {
    if (out.rank() == 2) break;
    Sizes sizes = out.shape();
    sizes.end()[-2] = each->size(-2);
    sizes.back() = each->size(-1);
    each->broadcast_to(sizes);
  }
  multiply(call, a, b, bias, out, options.activation);
  return call.finish();
}

}  // namespace

Reports matmul(const Stream& stream, const Input& a, const Input& b, const Output& out,
               const MatmulOptions& options, Where where) {
  Call call("matmul", stream, where);
  Array lhs = factor(call, "a", a);
  return run_matmul(call, std::move(lhs), factor(call, "b", b), out, options);
}

Reports matvec(const Stream& stream, const Input& matrix, const Input& vector, const Output& out,
               Where where) {
  Call call("matvec", stream, where);
  Array lhs = factor(call, "matrix", matrix);
  Array rhs = factor(call, "vector", vector);
  if (lhs.rank() < 2 || rhs.rank() != 1) call.fail("a matrix and a vector", {&lhs, &rhs});
  return run_matmul(call, std::move(lhs), std::move(rhs), out, {});
}

}  // namespace tw::ops
