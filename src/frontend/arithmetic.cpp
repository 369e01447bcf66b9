// Elementwise operations, reductions and matmul.

#include "frontend/builder.h"
#include "frontend/functions.h"
#include "support/text.h"

namespace tw::frontend {

using detail::Literal;
using mlir::Value;

tile::Rounding to_dialect(Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return tile::Rounding::NearestEven;
    case Rounding::NearestAway: return tile::Rounding::NearestAway;
    case Rounding::TowardZero: return tile::Rounding::TowardZero;
    case Rounding::Down: return tile::Rounding::Down;
    case Rounding::Up: return tile::Rounding::Up;
    case Rounding::Odd: return tile::Rounding::Odd;
  }
  llvm_unreachable("every mode is handled");
}

Value Builder::create_lanewise(std::string_view op, mlir::ValueRange operands) {
  const auto name = mlir::RegisteredOperationName::lookup(cat("tile.", op), context_.get());
  if (!name || !name->hasTrait<tile::Lanewise>()) fail(cat("there is no operation '", op, "'"));
  return verified(ops_.create(location_, name->getIdentifier(), operands, operands[0].getType()))
      ->getResult(0);
}

Value Builder::unary(std::string_view op, const Operand& source) {
  const ElementType element = detail::common_type(type_of(source), type_of(source));
  const Value value = convert(op, source, element);
  const Function function = find_function(op);
  if (function == nullptr) return create_lanewise(op, value);
  return cast(function(*this, widen(op, value)), element);
}

Value Builder::widen(std::string_view op, Value source) {
  const ElementType element = tile::element_type_of(source);
  if (!is_float(element) || is_float8(element)) {
    fail(cat(op, ": expected floats", is_float8(element) ? " of at least 16 bits" : "", ", got ",
             tile::describe(source.getType()), "; cast it first"));
  }
  return cast(source, detail::accumulator_type(element));
}

Value Builder::binary(std::string_view op, const Operand& lhs, const Operand& rhs) {
  const ElementType element = detail::common_type(type_of(lhs), type_of(rhs));
  if (op == "python_floor_div") op = is_float(element) ? "div" : "floor_div";
  if (op == "python_mod" && !is_float(element)) op = "floor_mod";
  Values both = {convert(op, lhs, element), convert(op, rhs, element)};
  if (op == "pow" || op == "python_mod") {
    if (element == ElementType::Mask) fail("pow: expected integers or floats, got masks");
    // A scalar stays one, so that what follows from it alone is computed once.
    if (llvm::all_of(both, tile::is_tile)) both = broadcast_together(op, both);
    for (Value& each : both) each = is_float(element) ? widen(op, each) : each;
    return cast((op == "pow" ? power : modulo)(*this, both[0], both[1]), element);
  }
  both = broadcast_together(op, both);
  if (const auto predicate = tile::symbolizePredicate(op)) {
    return create<tile::CmpOp>(*predicate, both[0], both[1]);
  }
  if (op == "floor_div" || op == "floor_mod" || op == "ceil_div") {
    return divide_rounding(op, both[0], both[1]);
  }
  return create_lanewise(op, both);
}

Value Builder::divide_rounding(std::string_view op, Value lhs, Value rhs) {
  if (!is_integer(tile::element_type_of(lhs))) {
    fail(cat(op, ": expected integers, got ", tile::describe(lhs.getType()),
             "; for floats, apply floor or ceil to the quotient"));
  }
  if (op == "floor_div" && tile::constant_integer(lhs) >= 0 && tile::constant_integer(rhs) > 0) {
    return binary("div", lhs, rhs);
  }
  // Division truncates. That is one off when it is inexact and went the other way.
  const Literal zero = Literal::of(0);
  const Value remainder = binary("rem", lhs, rhs);
  const Value truncated_up = binary("ne", binary("lt", remainder, zero), binary("lt", rhs, zero));
  const Value is_off = binary("and", binary("ne", remainder, zero),
                              op == "ceil_div" ? unary("not", truncated_up) : truncated_up);
  if (op == "floor_mod") return select(is_off, binary("add", remainder, rhs), remainder);
  const Value quotient = binary("div", lhs, rhs);
  return select(is_off, binary(op == "ceil_div" ? "add" : "sub", quotient, Literal::of(1)),
                quotient);
}

Value Builder::select(const Operand& mask, const Operand& on_true, const Operand& on_false) {
  if (type_of(mask).element != ElementType::Mask) {
    fail(cat("select: expected a mask, got ", to_string(type_of(mask).element),
             "; compare it with something first"));
  }
  const ElementType element = detail::common_type(type_of(on_true), type_of(on_false),
                                                  type_of(mask).form == detail::Form::Tile);
  const Values all = broadcast_together(
      "select", {convert("select", mask, ElementType::Mask), convert("select", on_true, element),
                 convert("select", on_false, element)});
  return create<tile::SelectOp>(all[0], all[1], all[2]);
}

Value Builder::cast(Value source, ElementType to, std::optional<Rounding> rounding) {
  if (tile::element_type_of(source) == to) return source;
  const auto mode = rounding ? tile::RoundingAttr::get(context_.get(), to_dialect(*rounding))
                             : tile::RoundingAttr();
  return create<tile::CastOp>(tile::with_element(source.getType(), to), source, mode);
}

Value Builder::saturating_cast(Value source, ElementType to, std::optional<Rounding> rounding) {
  const ElementType from = tile::element_type_of(source);
  const bool narrows = is_integer(from) && is_integer(to) && size_of(to) < size_of(from);
  if (narrows && tile::is_tile(source)) {
    const int64_t highest = (int64_t{1} << ((8 * size_of(to)) - (is_signed(to) ? 1 : 0))) - 1;
    source = binary("min", source, Literal::of(highest));
    if (is_signed(from))
      source = binary("max", source, Literal::of(is_signed(to) ? -highest - 1 : 0));
  }
  return cast(source, to, rounding);
}

Value Builder::bitcast(Value source, ElementType to) {
  if (tile::element_type_of(source) == to) return source;
  return create<tile::BitcastOp>(tile::with_element(source.getType(), to), source);
}

Value Builder::scalar(const Operand& value, ElementType element) {
  return convert("scalar", value, element);
}

Value Builder::reduce(std::string_view op, Value source, std::optional<int64_t> axis) {
  const auto type = llvm::cast<tile::TileType>(source.getType());
  if (!axis) return item(reduce(op, reshape(source, {type.getNumElements()}), 0));

  const bool wants_index = op.starts_with("arg");
  const auto kind = tile::symbolizeCombiner(op.substr(wants_index ? 3 : 0));
  if (!kind) fail(cat("there is no reduction '", op, "'"));
  llvm::SmallVector<int64_t> shape(type.getShape());
  const auto along = static_cast<uint64_t>(normalize_axis(*axis, shape.size()));
  if (along < shape.size()) shape[along] = 1;
  if (wants_index) {
    return create<tile::ArgReduceOp>(tile_type(shape, ElementType::I32), source, *kind, along);
  }
  return create<tile::ReduceOp>(tile_type(shape, tile::element_type_of(type)), source, *kind,
                                along);
}

Value Builder::reduce_axes(std::string_view op, Value source, llvm::ArrayRef<int64_t> axes,
                           bool keep_dims) {
  if (axes.empty()) return reduce(op, source, std::nullopt);
  const Shape shape = tile::shape_of(source);
  auto sorted =
      llvm::map_to_vector(axes, [&](int64_t axis) { return normalize_axis(axis, shape.size()); });
  llvm::sort(sorted, std::greater());
  if (std::ranges::adjacent_find(sorted) != sorted.end() ||
      (op.starts_with("arg") && sorted.size() > 1)) {
    fail(cat("reduce: expected ", op.starts_with("arg") ? "one axis" : "each axis at most once",
             ", got [", list_text(axes, ", "), "]"));
  }
  const ElementType element = tile::element_type_of(source);
  const bool widens = is_float(element) && sorted.size() > 1 && (op == "add" || op == "mul");
  Value result = widens ? widen(op, source) : source;
  llvm::SmallVector<int64_t> kept(shape);
  for (const int64_t axis : sorted) {
    result = reduce(op, result, axis);
    kept.erase(kept.begin() + axis);
  }
  if (widens) result = cast(result, element);
  if (kept.empty()) kept.push_back(1);
  return keep_dims ? result : reshape(result, kept);
}

/// `source * factor` or `source + factor`, where the factor may not change the shape.
Value Builder::scale_row(std::string_view op, Value source, std::string_view by,
                         const Operand& factor) {
  const Value wide = convert(op, factor, tile::element_type_of(source));
  const Values both = broadcast_together(op, {source, wide});
  if (both[0] != source) {
    fail(cat(op, ": expected weights that broadcast to ", shape_text(tile::shape_of(source)),
             ", got ", shape_text(tile::shape_of(wide))));
  }
  return binary(by, source, both[1]);
}

Values Builder::layer_norm(Value source, const Operand& gamma, const Operand& beta,
                           const Operand& epsilon) {
  const Value x = widen("layer_norm", source);
  const Literal length = Literal::of(tile::shape_of(x).back());
  const Value mean = binary("div", reduce("add", x, -1), length);
  const Value centred = binary("sub", x, mean);
  const Value variance = binary("div", reduce("add", binary("mul", centred, centred), -1), length);
  const Value rstd = unary("rsqrt", binary("add", variance, epsilon));
  const Value scaled = scale_row("layer_norm", binary("mul", centred, rstd), "mul", gamma);
  const Value result = scale_row("layer_norm", scaled, "add", beta);
  return {cast(result, tile::element_type_of(source)), mean, rstd, variance};
}

Value Builder::rms_norm(Value source, const Operand& gamma, const Operand& epsilon) {
  const Value x = widen("rms_norm", source);
  const Literal length = Literal::of(tile::shape_of(x).back());
  const Value mean_square = binary("div", reduce("add", binary("mul", x, x), -1), length);
  const Value normal = binary("mul", x, unary("rsqrt", binary("add", mean_square, epsilon)));
  return cast(scale_row("rms_norm", normal, "mul", gamma), tile::element_type_of(source));
}

Value Builder::softmax(Value source, int64_t axis) {
  const ElementType element = tile::element_type_of(source);
  const Value x = widen("softmax", source);
  const Value weights = unary("exp", binary("sub", x, reduce("max", x, axis)));
  return cast(binary("div", weights, reduce("add", weights, axis)), element);
}

Values Builder::sort(Value source, int64_t axis, bool descending) {
  const auto along = static_cast<uint64_t>(normalize_axis(axis, tile::shape_of(source).size()));
  return create<tile::SortOp>(source, along, descending)->getResults();
}

Value Builder::matmul(Value lhs, Value rhs, Value accumulator) {
  // An 8-bit float counts as the narrowest type that holds it and that every device multiplies.
  const ElementType common = detail::common_type(type_of(lhs), type_of(rhs));
  const ElementType a = tile::element_type_of(lhs);
  const ElementType b = tile::element_type_of(rhs);
  const ElementType element = is_float8(common) || (is_float8(a) && is_float8(b))
                                  ? detail::promote(detail::promote(a, ElementType::F16), b)
                                  : common;
  if (!accumulator) {
    accumulator = full({tile::shape_of(lhs).front(), tile::shape_of(rhs).back()}, Literal::of(0),
                       detail::accumulator_type(element));
  }
  const Value left = cast(lhs, element);
  return create<tile::MatmulOp>(left, cast(rhs, element), accumulator);
}

Value Builder::bind_scale(Value source, Value scales) {
  using enum ElementType;
  constexpr int64_t run = 32;
  const Shape shape = tile::shape_of(source);
  const ElementType element = tile::element_type_of(source);
  if (shape.size() != 2 || (element != F8E4M3 && element != F8E5M2)) {
    fail(cat("bind_scale: expected a tile of rank 2 of f8e4m3 or f8e5m2, got ",
             tile::describe(source.getType())));
  }
  const int64_t rows = llvm::divideCeilSigned(shape[0], run);
  const int64_t cols = llvm::divideCeilSigned(shape[1], run);
  const tile::TileType of_lhs = tile_type({shape[0], cols}, F8E8M0);
  const tile::TileType of_rhs = tile_type({rows, shape[1]}, F8E8M0);
  if (scales.getType() != of_lhs && scales.getType() != of_rhs) {
    fail(cat("bind_scale: expected a scale for every ", run, " lanes along K, which is ",
             tile::describe(of_lhs), " for a left factor and ", tile::describe(of_rhs),
             " for a right one, got ", tile::describe(scales.getType())));
  }

  const Value narrow = cast(scales, BF16);
  Value spread;
  if (scales.getType() == of_lhs) {
    spread = broadcast(reshape(narrow, {shape[0], cols, 1}), {shape[0], cols, run});
    spread = reshape(spread, {shape[0], cols * run});
  } else {
    spread = broadcast(reshape(narrow, {rows, 1, shape[1]}), {rows, run, shape[1]});
    spread = reshape(spread, {rows * run, shape[1]});
  }
  if (tile::shape_of(spread) != shape)
    spread = slice(spread, {Literal::of(0), Literal::of(0)}, shape);
  return cast(binary("mul", cast(source, F32), spread), BF16);
}

}  // namespace tw::frontend
