#include "ops/lines.h"

namespace tw::ops {

Lines::Lines(const LineTiling& tiling, const AnyTensor& x, const Index& first, float pad)
    : tiling_(tiling), x_(x), first_(first), pad_(pad) {
  if (tiling.is_whole) whole_ = load(Index(0));
}

Shape Lines::shape(int64_t width) const {
  return axis() == 1 ? Shape{tiling_.lines, width} : Shape{width, tiling_.lines};
}

Offsets Lines::at(const Index& start) const {
  return axis() == 1 ? Offsets{first_, start} : Offsets{start, first_};
}

Floats Lines::load(const Index& start) const {
  return x_.load(at(start), shape(tiling_.width), pad(pad_));
}

Floats Lines::reduce(float identity, Join join, const OnChunk<Floats>& reduce_chunk) const {
  if (whole_) return reduce_chunk(*whole_, Index(0));
  return fold(full<float>(shape_of_results(), identity),
              [&](const Floats& chunk, const Index& start, const Floats& so_far) {
                return join(so_far, reduce_chunk(chunk, start));
              });
}

Floats Lines::sum(const OnChunk<Floats>& lanes) const {
  return reduce(
      0, [](const Floats& a, const Floats& b) { return a + b; },
      [&](const Floats& chunk, const Index& start) {
        return tw::sum(lanes(chunk, start), axis());
      });
}

Floats Lines::max() const {
  return reduce(
      -inf, [](const Floats& a, const Floats& b) { return maximum(a, b); },
      [&](const Floats& chunk, const Index&) { return tw::max(chunk, axis()); });
}

void Lines::write(const AnyTensor& out, const OnChunk<Floats>& lanes) const {
  fold(std::tuple{}, [&](const Floats& chunk, const Index& start, std::tuple<> nothing) {
    out.store(at(start), lanes(chunk, start));
    return nothing;
  });
}

Floats Lines::cut_off(const Floats& chunk, const Index& start) const {
  if (tiling_.is_exact) return chunk;
  return select(iota<float>(chunk.shape(), axis()) < cast<float>(length() - start), chunk, 0);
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
