#include "ops/lines.h"

namespace tw::ops {
namespace {

Floats reduce_along(Reduction reduction, const Floats& x, int axis) {
  switch (reduction) {
    case Reduction::Prod: return prod(x, axis);
    case Reduction::Max: return max(x, axis);
    case Reduction::Min: return min(x, axis);
    default: return sum(x, axis);
  }
}

Floats join(Reduction reduction, const Floats& a, const Floats& b) {
  switch (reduction) {
    case Reduction::Prod: return a * b;
    case Reduction::Max: return maximum(a, b);
    case Reduction::Min: return minimum(a, b);
    default: return a + b;
  }
}

}  // namespace

float identity_of(Reduction reduction) {
  switch (reduction) {
    case Reduction::Prod: return 1;
    case Reduction::Max: return -inf;
    case Reduction::Min: return inf;
    default: return 0;
  }
}

Lines::Lines(const LineTiling& tiling, const AnyTensor& x, Index first, float pad)
    : tiling_(tiling), x_(x), first_(std::move(first)), pad_(pad) {
  if (tiling.is_whole) whole_ = stored_.emplace(read(Index(0))).as<float>();
}

Shape Lines::shape(int64_t width) const {
  return axis() == 1 ? Shape{tiling_.lines, width} : Shape{width, tiling_.lines};
}

Offsets Lines::at(const Index& start) const {
  return axis() == 1 ? Offsets{first_, start} : Offsets{start, first_};
}

AnyTile Lines::read(const Index& start) const {
  return x_.read(at(start), shape(tiling_.width), pad(pad_));
}

Floats Lines::reduce(Reduction reduction, const OnChunk<Floats>& lanes) const {
  if (whole_) return reduce_along(reduction, lanes(*whole_, Index(0)), axis());
  const auto reduce_if = [&](bool is_due, const Floats& x) {
    return is_due ? reduce_along(reduction, x, axis()) : x;
  };
  const bool is_late = tiling_.reduces_once;
  const auto reduce_part = [&](const Index& first, const Index& end) {
    const Floats joined = fold_chunks(
        first, end, full<float>(shape(is_late ? tiling_.width : 1), identity_of(reduction)),
        [&](const Floats& chunk, const Index& start, const Floats& so_far) {
          return join(reduction, so_far, reduce_if(!is_late, lanes(chunk, start)));
        });
    return reduce_if(is_late, joined);
  };
  if (reduction != Reduction::Sum || tiling_.group == 0) return reduce_part(Index(0), length());
  return loop({0, length(), tiling_.group}, zeros<float>(shape(1)),
              [&](const Index& first, const Floats& so_far) {
                return so_far + reduce_part(first, minimum(first + tiling_.group, length()));
              });
}

Floats Lines::reduce(Reduction reduction) const {
  return reduce(reduction, [](const Floats& chunk, const Index&) { return chunk; });
}

Integers Lines::argmax() const {
  // A chip searches f16 twice as fast as f32.
  if (stored_ && x_.element() == ElementType::F16) return tw::argmax(stored_->as<f16>(), axis());
  if (whole_) return tw::argmax(*whole_, axis());

  using Best = std::tuple<Floats, Integers>;
  const auto step = [&](const Floats& chunk, const Index& start, const Best& so_far) -> Best {
    const auto& [value, place] = so_far;
    const Floats top = tw::max(chunk, axis());
    // An earlier chunk wins a tie, and the first NaN beats everything.
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN.
    const auto stays = value >= top || value != value;
    return {maximum(value, top), select(stays, place, tw::argmax(chunk, axis()) + start)};
  };
  return std::get<1>(fold(Best{full<float>(shape(1), -inf), zeros<int32_t>(shape(1))}, step));
}

Floats Lines::pick(const Integers& places) const {
  const Integers line = iota(shape(1), 1 - axis());
  // On a chip, each element from memory would stall the scalar unit.
  if (whole_ && tiling_.lines > 1) return reindex(*whole_, (line * tiling_.width) + places);
  const Integers in_tensor = line + first_;
  return x_.gather(axis() == 1 ? Indices{in_tensor, places} : Indices{places, in_tensor})
      .as<float>();
}

void Lines::write(const AnyTensor& out, const OnChunk<Floats>& lanes) const {
  fold(std::tuple{}, [&](const Floats& chunk, const Index& start, std::tuple<> nothing) {
    out.store(at(start), lanes(chunk, start));
    return nothing;
  });
}

Floats Lines::cut_off(const Floats& chunk, const Index& start) const {
  if (tiling_.is_exact) return chunk;
  const Index left = length() - start;
  return branch(
      left >= tiling_.width, [&] { return chunk; },
      [&] { return select(iota<float>(chunk.shape(), axis()) < cast<float>(left), chunk, 0); });
}

void for_each_lines(const LineTiling& tiling, const AnyTensor& x, float pad,
                    const std::function<void(const Lines&)>& body) {
  for_each_tile(ceil_div(x.size(1 - tiling.axis), tiling.lines),
                tiling.is_whole ? tiling.buffers : 1,
                [&](Index tile) { body(Lines(tiling, x, tile * tiling.lines, pad)); });
}

Along::Along(const LineTiling& tiling, const OptionalTensor& vector)
    : tiling_(tiling), vector_(vector) {
  if (vector && tiling.is_whole) whole_ = at(Index(0));
}

Floats Along::at(const Index& start) const {
  if (whole_) return *whole_;
  const Floats part = vector_->load({start}, {tiling_.width});
  return tiling_.axis == 1 ? part : reshape(part, {tiling_.width, 1});
}

LinePlan::LinePlan(const Target& target, LineWork work, Array& x, Array* out, Array* result,
                   Array* extra)
    : parts_({&x, out, result, extra}, 1, 1, !target.is_cpu) {
  const int axis = x.is_column_major() && (out == nullptr || out->is_column_major()) ? 0 : 1;
  tiling_ = line_tiling(target, work, x.element, axis, x.size(0), x.size(1));
  blocks_ = target.blocks(count_tiles(x.size(0), tiling_.lines));
  for (Array* matrix : {&x, out}) {
    if (matrix != nullptr && axis == 0) matrix->swap_last_two();
  }
  for (Array* vector : {result, extra}) {
    if (vector != nullptr) vector->drop_axis(-1);
  }
}

}  // namespace tw::ops
