#include "ascend/box.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using Position = llvm::ArrayRef<Value>;

/// Below these, the scalar unit is as quick as a fill or a copy, and as a gather.
constexpr int64_t min_line = 8;
constexpr int64_t min_gathered = 16;
/// The indices are made lane by lane, so they are few, and serve every piece of every line.
constexpr int64_t max_piece = 64;

bool can_gather(const Lowering& to, mlir::Type element) {
  return element.getIntOrFloatBitWidth() > 8 && to.has(TGather, element);
}

/// Whether a subview of so many lanes, with its padding, lies inside the buffer's rows.
bool has_room(const Lowering& to, Value buffer, int64_t start, int64_t lanes) {
  const pto::TileSpec spec = pto::spec_of(buffer);
  return start <= spec.shape.cols - to.padded(spec.element, lanes);
}

/// Takes pieces of lines from a buffer, whose lanes are counted with the padding of its rows.
class Gatherer {
 public:
  Gatherer(Lowering& to, Value buffer, int64_t stride, int64_t length) : to_(to) {
    const pto::TileSpec spec = pto::spec_of(buffer);
    const Extents flat{1, spec.shape.rows * spec.shape.cols};
    table_ = Lowering::named(to.alias(buffer, {spec.element, flat, flat}), "table");
    const mlir::Type i32 = to.ops().getI32Type();
    steps_ = to.allocate(i32, {1, std::min(length, max_piece)}, "steps");
    to.emit(TCi, {to.number(i32, 0), steps_});
    if (stride != 1) steps_ = with_scalar(TMulS, steps_, to.index(stride));
  }

  /// Fills `piece` from the lane at `first` on. With `may_start_before`, a lane before the buffer's
  /// first gets any value.
  void take(Value first, Value piece, bool may_start_before = false) {
    Value indices = with_scalar(TAddS, to_.corner(steps_, to_.valid_of(piece)), first);
    if (may_start_before) indices = with_scalar(TMaxS, indices, to_.index(0));
    to_.emit(TGather, {table_, indices, piece});
  }

 private:
  Value with_scalar(Opcode opcode, Value indices, Value scalar) {
    const mlir::Type i32 = to_.ops().getI32Type();
    const Value result = to_.allocate_like(indices, i32, "indices");
    to_.emit(opcode, {indices, to_.resize(scalar, i32), result});
    return result;
  }

  Lowering& to_;
  Value table_;
  Value steps_;
};

class Mover {
 public:
  Mover(Lowering& to, const Box& box)
      : to_(to), box_(box), element_(pto::spec_of(box.source).element) {
    // A column is held as one row.
    const Shape whole = box.destination_shape;
    const int64_t lanes = llvm::product_of(whole);
    axis_ = whole.back() > 1 ? whole.size() - 1 : llvm::find(whole, lanes) - whole.begin();
  }

  void run() {
    if (axis_ == box_.shape.size() || box_.shape[axis_] < min_line) {
      return to_.for_each_position(to_.indices(box_.shape), [&](Position at) { move_lane(at); });
    }
    const int64_t length = box_.shape[axis_];
    const int64_t start = destination_start(axis_);
    const int64_t head = round_up(start, lanes_per_block(element_)) - start;
    const bool is_one_piece = head == 0 && has_room(to_, box_.destination, start, length);
    if (is_one_piece && stride() == 0) {
      for_each_line([&](Position at) { to_.fill(line_at(at, length), lane_at(at)); });
    } else if (is_one_piece && are_rows_whole_blocks()) {
      for_each_line([&](Position at) { copy_row(at); });
    } else if (can_gather(to_, element_) && length - head >= min_gathered) {
      gather(head);
    } else {
      move_lanes(0, length);
    }
  }

 private:
  size_t source_axis(size_t axis) const {
    return box_.source_axes.empty() ? axis : box_.source_axes[axis];
  }

  int64_t destination_start(size_t axis) const {
    return box_.destination_starts.empty() ? 0 : box_.destination_starts[axis];
  }

  Values in_source(Position at) {
    Values position(box_.source_starts);
    position.resize(at.size(), to_.index(0));
    for (const auto [axis, index] : llvm::enumerate(at)) {
      const size_t from = source_axis(axis);
      if (box_.source_shape[from] > 1) position[from] = to_.add(index, position[from]);
    }
    return position;
  }

  Values in_destination(Position at) {
    Values position;
    for (const auto [axis, index] : llvm::enumerate(at)) {
      position.push_back(to_.add(index, to_.index(destination_start(axis))));
    }
    return position;
  }

  /// How far apart a line's lanes are in the source's buffer.
  int64_t stride() const {
    const Shape from = box_.source_shape.drop_front(source_axis(axis_));
    if (from.front() == 1) return 0;
    if (from.size() == 1) return 1;
    const int64_t pitch = from.back() == 1 ? 1 : pto::spec_of(box_.source).shape.cols;
    return llvm::product_of(from.drop_front().drop_back()) * pitch;
  }

  bool are_rows_whole_blocks() {
    const size_t last = box_.shape.size() - 1;
    const Value start = box_.source_starts.empty() ? to_.index(0) : box_.source_starts.back();
    return axis_ == last && source_axis(last) == last && stride() == 1 && to_.has(TMov, element_) &&
           to_.bounds().is_multiple(start, lanes_per_block(element_)) &&
           has_room(to_, box_.source, to_.bounds().max(start), box_.shape.back());
  }

  /// Visits `count` places on each line, `step` apart from `first` on.
  void for_each_line(llvm::function_ref<void(Position)> visit, int64_t first = 0, int64_t count = 1,
                     int64_t step = 1) {
    if (count == 0) return;
    Values extents = to_.indices(box_.shape);
    extents[axis_] = to_.index(count);
    to_.for_each_position(extents, [&](Position counted) {
      Values at(counted);
      at[axis_] = to_.add(to_.mul(at[axis_], to_.index(step)), to_.index(first));
      visit(at);
    });
  }

  Value lane_at(Position at) {
    return to_.get_lane(box_.source, to_.indices(box_.source_shape), in_source(at));
  }

  Value line_at(Position at, int64_t lanes) {
    const Values position = in_destination(at);
    const Value row =
        to_.linearize(Position(position).take_front(axis_), to_.indices(box_.destination_shape));
    return to_.subview(box_.destination, row, position[axis_], {1, lanes});
  }

  void move_lane(Position at) {
    const Value lane = lane_at(at);
    to_.set_lane(box_.destination, to_.indices(box_.destination_shape), in_destination(at), lane);
  }

  void move_lanes(int64_t first, int64_t count) {
    for_each_line([&](Position at) { move_lane(at); }, first, count);
  }

  void copy_row(Position at) {
    const Values from = in_source(at);
    const Value row = to_.linearize(Position(from).drop_back(), to_.indices(box_.source_shape));
    const Value source = to_.subview(box_.source, row, from.back(), {1, box_.shape.back()});
    to_.copy(line_at(at, box_.shape.back()), source);
  }

  /// The first `head` lanes of each line end a block that has others.
  void gather(int64_t head) {
    const int64_t length = box_.shape[axis_] - head;
    move_lanes(0, head);
    Gatherer gatherer(to_, box_.source, stride(), length);
    const auto take_pieces = [&](int64_t first, int64_t count, int64_t lanes) {
      const auto take = [&](Position at) {
        const Value offset =
            to_.lane_offset(box_.source, to_.indices(box_.source_shape), in_source(at));
        gatherer.take(offset, line_at(at, lanes));
      };
      for_each_line(take, first, count, lanes);
    };
    take_pieces(head, length / max_piece, max_piece);
    const int64_t rest = length % max_piece;
    const int64_t done = head + length - rest;
    if (rest >= min_line &&
        has_room(to_, box_.destination, destination_start(axis_) + done, rest)) {
      take_pieces(done, 1, rest);
    } else {
      move_lanes(done, rest);
    }
  }

  Lowering& to_;
  const Box& box_;
  mlir::Type element_;
  /// The one along which lines run. The rank if there is none.
  size_t axis_;
};

}  // namespace

void move_box(Lowering& to, const Box& box) { Mover(to, box).run(); }

bool can_shift(const Lowering& to, mlir::Type element, Extents matrix) {
  return matrix.cols >= min_line && can_gather(to, element) && to.has(TMov, element);
}

// From the last piece back, so that no lane is overwritten before it has moved.
void shift_in_place(Lowering& to, Value buffer, Corner distance, Value pad) {
  const pto::TileSpec spec = pto::spec_of(buffer);
  const int64_t pitch = spec.shape.cols;
  const int64_t lanes = spec.shape.rows * pitch;
  const Extents flat{1, lanes};
  const Value zero = to.index(0);
  const Value all = to.alias(buffer, {spec.element, flat, flat});
  const Value back = to.add(to.mul(distance.rows, to.index(pitch)), distance.cols);
  Gatherer gatherer(to, buffer, 1, lanes);
  const auto move_piece = [&](Value first, int64_t count) {
    const Extents shape{1, count};
    const Value piece = to.allocate({spec.element, shape, shape}, "shifted");
    gatherer.take(to.sub(first, back), piece, /*may_start_before=*/true);
    to.copy(to.rectangle(all, zero, first, shape, to.valid_of(piece)), piece);
  };
  const int64_t pieces = lanes / max_piece;
  if (lanes % max_piece != 0) move_piece(to.index(pieces * max_piece), lanes % max_piece);
  if (pieces != 0) {
    to.for_each_position(to.index(pieces), [&](Position at) {
      move_piece(to.mul(to.sub(to.index(pieces - 1), at[0]), to.index(max_piece)), max_piece);
    });
  }

  const Values extents = to.indices({spec.valid.rows, spec.valid.cols});
  if (known(distance.rows) != 0) {
    to.for_each_position(distance.rows, [&](Position at) {
      to.fill(to.subview(buffer, at[0], zero, {1, spec.valid.cols}), pad);
    });
  }
  if (known(distance.cols) != 0) {
    to.for_each_position({extents[0], distance.cols},
                         [&](Position at) { to.set_lane(buffer, extents, at, pad); });
  }
}

}  // namespace tw::ascend
