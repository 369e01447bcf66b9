// Kernels that work along the rows or the columns of a matrix, however long those are.
//
// Lines that fit a tile are loaded once. Longer ones are loaded again, chunk by chunk, by each
// pass.
#pragma once

#include "ops/call.h"

namespace tw::ops {

float identity_of(Reduction reduction);

/// The lines that one tile of a block covers.
class Lines {
 public:
  /// Takes a chunk, and where on the lines it starts.
  template <class Result>
  using OnChunk = std::function<Result(const Floats& chunk, const Index& start)>;

  /// Lanes beyond the ends read `pad`.
  Lines(const LineTiling& tiling, const AnyTensor& x, Index first, float pad);

  int axis() const { return tiling_.axis; }
  const Index& first() const { return first_; }
  Index length() const { return x_.size(axis()); }
  /// That of a tile with one lane for each line.
  Shape shape_of_results() const { return shape(1); }

  /// One pass that carries a state.
  template <class State, class Step>
  State fold(const State& initial, const Step& step) const {
    if (whole_) return step(*whole_, Index(0), initial);
    return fold_chunks(Index(0), length(), initial, step);
  }
  /// One pass that leaves a lane for each line. Lanes beyond the ends must hold the identity.
  Floats reduce(Reduction reduction, const OnChunk<Floats>& lanes) const;
  Floats reduce(Reduction reduction) const;
  Floats sum(const OnChunk<Floats>& lanes) const { return reduce(Reduction::Sum, lanes); }
  Floats max() const { return reduce(Reduction::Max); }
  /// One pass that finds the first of the largest elements of each line.
  Integers argmax() const;
  /// The element at a place on each line. For a place outside the line, it is anything.
  Floats pick(const Integers& places) const;
  /// One pass that writes a matrix of the same shape.
  void write(const AnyTensor& out, const OnChunk<Floats>& lanes) const;

  /// The chunk with zeros beyond the ends.
  Floats cut_off(const Floats& chunk, const Index& start) const;

 private:
  template <class State, class Step>
  State fold_chunks(const Index& first, const Index& end, const State& initial,
                    const Step& step) const {
    return loop({first, end, tiling_.width, buffers(tiling_.buffers)}, initial,
                [&](const Index& start, const auto&... carried) {
                  return step(read(start).template as<float>(), start, State(carried...));
                });
  }
  Shape shape(int64_t width) const;
  Offsets at(const Index& start) const;
  AnyTile read(const Index& start) const;

  LineTiling tiling_;
  AnyTensor x_;
  Index first_;
  float pad_;
  /// Lines that fit a tile, in the tensor's type and as f32.
  std::optional<AnyTile> stored_;
  std::optional<Floats> whole_;
};

void for_each_lines(const LineTiling& tiling, const AnyTensor& x, float pad,
                    const std::function<void(const Lines&)>& body);

/// A vector with an element for each place on a line. If it fits a tile, it is loaded where this is
/// made, so make it ahead of the loop over lines.
class Along {
 public:
  Along(const LineTiling& tiling, const OptionalTensor& vector);

  explicit operator bool() const { return vector_.has_value(); }
  /// The part that belongs to a chunk, in a shape that broadcasts to it.
  Floats at(const Index& start) const;

 private:
  LineTiling tiling_;
  OptionalTensor vector_;
  std::optional<Floats> whole_;
};

/// The host's side: arrays whose lines lie along their last axis become matrices, and those with
/// one element for each line become vectors.
class LinePlan {
 public:
  /// `out` has the shape of x. `result` and `extra` have it with 1 for the last size. All three may
  /// be null.
  LinePlan(const Target& target, LineWork work, Array& x, Array* out, Array* result = nullptr,
           Array* extra = nullptr);

  const LineTiling& tiling() const { return tiling_; }
  /// Calls `launch(blocks)` with the arrays at each part in turn.
  template <class Launch>
  void each(const Launch& launch) const {
    parts_.each([&] { launch(blocks_); });
  }

 private:
  Parts parts_;
  LineTiling tiling_;
  int64_t blocks_;
};

}  // namespace tw::ops
