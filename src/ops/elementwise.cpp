// Operations on each element, or each pair, of operands that broadcast.

#include <algorithm>

#include "ops/activation.h"
#include "ops/call.h"

namespace tw::ops {
namespace {

/// The axes of a matrix along which an operand has one element that stands for all.
struct Spread {
  bool down = false;
  bool across = false;

  Floats load(const AnyTensor& x, const Corner& at, int64_t rows, int64_t columns) const {
    const Offsets offsets{x.repeating(0, at.batch), down ? Index(0) : at.row,
                          across ? Index(0) : at.column};
    return x.load(offsets, {1, down ? 1 : rows, across ? 1 : columns});
  }
  bool operator==(const Spread&) const = default;
};

Spread spread(Array& x) {
  const Spread found{x.size(1) > 1 && x.axis(1).stride == 0,
                     x.size(2) > 1 && x.axis(2).stride == 0};
  x.drop_repeats(3);
  return found;
}

using Formula = Floats (*)(std::span<const Floats> operands);

struct Map {
  GridTiling tiling;
  /// The arrays are one row, so a tile's place takes no division.
  bool is_flat;
  Formula formula;
  std::array<Spread, 3> spreads;

  bool operator==(const Map&) const = default;
};

void map_kernel(const Map& map, AnyTensor x, OptionalTensor y, OptionalTensor z, AnyTensor out) {
  const GridTiling& tile = map.tiling;
  const auto compute = [&](const Corner& at) {
    std::vector<Floats> operands;
    for (const OptionalTensor& each : {OptionalTensor(x), y, z}) {
      if (each)
        operands.push_back(map.spreads[operands.size()].load(*each, at, tile.rows, tile.columns));
    }
    out.store({at.batch, at.row, at.column},
              broadcast(map.formula(operands), {1, tile.rows, tile.columns}));
  };
  if (!map.is_flat)
    return for_each_corner(sizes_of(out), tile.rows, tile.columns, tile.buffers, compute);
  for_each_tile(ceil_div(out.size(2), tile.columns), tile.buffers,
                [&](Index i) { compute({Index(0), Index(0), i * tile.columns}); });
}

Array* pointer_to(std::optional<Array>& array) { return array ? &*array : nullptr; }

/// All have one shape.
void map(Call& call, std::string_view name, Formula formula, Array x, std::optional<Array> y,
         std::optional<Array> z, Array out) {
  const std::initializer_list<Array*> all = {&out, &x, pointer_to(y), pointer_to(z)};
  const Parts parts(all, 0, 3, !call.target().is_cpu);
  const Map variant{elementwise_tiling(call.target(), out.element, out.size(1), out.size(2),
                                       z   ? 3
                                       : y ? 2
                                           : 1),
                    out.size(0) == 1 && out.size(1) == 1,
                    formula,
                    {spread(x), y ? spread(*y) : Spread{}, z ? spread(*z) : Spread{}}};
  const int64_t blocks =
      call.target().blocks(variant.tiling.tiles(out.size(0), out.size(1), out.size(2)));
  parts.each([&] { call.launch<map_kernel>(name, variant, blocks, x, y, z, out); });
}

struct Named {
  std::string_view name;
  const Input* input = nullptr;
};

Reports run_map(std::string_view name, const Stream& stream, Where where, const Output& output,
                Formula formula, Named first, Named second = {}, Named third = {}) {
  Call call(name, stream, where);
  Array x = call.floats(first.name, *first.input);
  Sizes shape = x.shape();
  const auto operand = [&](const Named& given, const Array* before) -> std::optional<Array> {
    if (given.input == nullptr) return std::nullopt;
    Array array = call.floats(given.name, *given.input);
    if (array.element != ElementType::F32 || array.count() != 1) call.expect_same_type(x, array);
    const std::optional<Sizes> common = broadcast_shapes(shape, array.shape());
    if (!common) call.fail("shapes that broadcast together", {&x, before, &array});
    shape = *common;
    return array;
  };
  std::optional<Array> y = operand(second, nullptr);
  std::optional<Array> z = operand(third, pointer_to(y));
  Array out = call.output(output, shape, x.element, InPlace::Yes);
  if (out.count() == 0) return {};

  for (Array* each : {&x, pointer_to(y), pointer_to(z)}) {
    if (each != nullptr) each->broadcast_to(shape);
  }
  map(call, name, formula, std::move(x), std::move(y), std::move(z), std::move(out));
  return call.finish();
}

template <Activation activation>
Floats activated(std::span<const Floats> x) {
  return activate(activation, x[0]);
}

struct Rotation {
  /// Its columns are pairs.
  GridTiling tiling;
  Spread cos, sin;

  bool operator==(const Rotation&) const = default;
};

/// Calls `turn(corner, cos, sin)` for each tile of pairs.
template <class Turn>
void for_each_angles(const Rotation& rotation, const AnyTensor& x, const AnyTensor& cos,
                     const AnyTensor& sin, const Turn& turn) {
  const GridTiling& tile = rotation.tiling;
  for_each_corner({x.size(0), x.size(1), x.size(2) / 2}, tile.rows, tile.columns, tile.buffers,
                  [&](const Corner& at) {
                    const Floats c = rotation.cos.load(cos, at, tile.rows, tile.columns);
                    turn(at, c, rotation.sin.load(sin, at, tile.rows, tile.columns));
                  });
}

void turn_halves_kernel(const Rotation& rotation, AnyTensor x, AnyTensor cos, AnyTensor sin,
                        AnyTensor out) {
  const Shape shape{1, rotation.tiling.rows, rotation.tiling.columns};
  const Index half = x.size(2) / 2;
  for_each_angles(rotation, x, cos, sin, [&](const Corner& at, const Floats& c, const Floats& s) {
    const Offsets first{at.batch, at.row, at.column};
    const Offsets second{at.batch, at.row, half + at.column};
    // Beyond the first half lies what another block may be writing.
    const auto first_half = [&](const AnyTensor& tensor) {
      return tensor.clip({at.batch, at.row, 0}, {1, rotation.tiling.rows, half});
    };
    const Floats a = first_half(x).load(first, shape);
    const Floats b = x.load(second, shape);
    first_half(out).store(first, (a * c) - (b * s));
    out.store(second, (b * c) + (a * s));
  });
}

void turn_neighbours_kernel(const Rotation& rotation, AnyTensor x, AnyTensor cos, AnyTensor sin,
                            AnyTensor out) {
  const int64_t rows = rotation.tiling.rows;
  const int64_t columns = rotation.tiling.columns;
  // In the transpose, each row of first elements is followed by the row of their partners.
  const auto turned = [&](const Floats& angles) {
    return tw::transpose(reshape(broadcast(angles, {1, rows, columns}), {rows, columns}));
  };
  for_each_angles(
      rotation, x, cos, sin, [&](const Corner& at, const Floats& cosines, const Floats& sines) {
        const Offsets both{at.batch, at.row, 2 * at.column};
        const Floats pairs =
            reshape(tw::transpose(x.load(both, {rows, 2 * columns})), {columns, 2 * rows});
        const Floats a = slice(pairs, {0, 0}, {columns, rows});
        const Floats b = slice(pairs, {0, rows}, {columns, rows});
        const Floats c = turned(cosines);
        const Floats s = turned(sines);
        const Floats result = concat({(a * c) - (b * s), (b * c) + (a * s)}, 1);
        out.store(both, tw::transpose(reshape(result, {2 * columns, rows})));
      });
}

}  // namespace

void divide(Call& call, Array x, Array y, Array out) {
  const Formula formula = [](std::span<const Floats> x) { return x[0] / x[1]; };
  map(call, "divide", formula, std::move(x), std::move(y), std::nullopt, std::move(out));
}

Reports add(const Stream& stream, const Input& x, const Input& y, const Output& out, Where where) {
  const Formula formula = [](std::span<const Floats> x) { return x[0] + x[1]; };
  return run_map("add", stream, where, out, formula, {"x", &x}, {"y", &y});
}

Reports add_relu_mul(const Stream& stream, const Input& x, const Input& bias, const Input& scale,
                     const Output& out, Where where) {
  const Formula formula = [](std::span<const Floats> x) { return relu(x[0] + x[1]) * x[2]; };
  return run_map("add_relu_mul", stream, where, out, formula, {"x", &x}, {"bias", &bias},
                 {"scale", &scale});
}

Reports gelu(const Stream& stream, const Input& x, const Output& out, Where where) {
  return run_map("gelu", stream, where, out, activated<Activation::Gelu>, {"x", &x});
}

Reports gelu_tanh(const Stream& stream, const Input& x, const Output& out, Where where) {
  return run_map("gelu_tanh", stream, where, out, activated<Activation::GeluTanh>, {"x", &x});
}

Reports silu(const Stream& stream, const Input& x, const Output& out, Where where) {
  return run_map("silu", stream, where, out, activated<Activation::Silu>, {"x", &x});
}

Reports swiglu(const Stream& stream, const Input& gate, const Input& up, const Output& out,
               Where where) {
  const Formula formula = [](std::span<const Floats> x) {
    return activate(Activation::Silu, x[0]) * x[1];
  };
  return run_map("swiglu", stream, where, out, formula, {"gate", &gate}, {"up", &up});
}

Reports rotary_embedding(const Stream& stream, const Input& input, const Input& cosines,
                         const Input& sines, const Output& output, Pairs pairs, Where where) {
  Call call("rotary_embedding", stream, where);
  Array x = call.floats("x", input);
  if (x.size(call.axis_of(x, -1)) % 2 != 0) call.fail("a last axis of even size", {&x});
  Sizes shape = x.shape();
  shape.back() /= 2;
  const auto angles = [&](std::string_view name, const Input& given) {
    Array array = call.floats(name, given);
    if (array.element != ElementType::F32) call.expect_same_type(x, array);
    if (!array.broadcast_to(shape)) {
      call.fail("angles that broadcast to x's shape with half its last axis", {&x, &array});
    }
    return array;
  };
  Array cos = angles("cos", cosines);
  Array sin = angles("sin", sines);
  Array out = call.output(output, x.shape(), x.element, InPlace::Yes);
  if (out.count() == 0) return {};

  const Parts parts({&out, &x, &cos, &sin}, 1, 2, !call.target().is_cpu);
  const Rotation rotation{
      rotary_tiling(call.target(), x.element, x.size(1), shape.back(), pairs == Pairs::Interleaved),
      spread(cos), spread(sin)};
  const int64_t blocks =
      call.target().blocks(rotation.tiling.tiles(x.size(0), x.size(1), shape.back()));
  parts.each([&] {
    if (pairs == Pairs::Halves) {
      call.launch<turn_halves_kernel>("rotary_embedding", rotation, blocks, x, cos, sin, out);
    } else {
      call.launch<turn_neighbours_kernel>("rotary_embedding", rotation, blocks, x, cos, sin, out);
    }
  });
  return call.finish();
}

}  // namespace tw::ops
