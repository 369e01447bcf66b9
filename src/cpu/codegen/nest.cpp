#include "cpu/codegen/nest.h"

#include "cpu/codegen/casts.h"
#include "cpu/codegen/evaluator.h"
#include "cpu/codegen/lookahead.h"
#include "cpu/codegen/reduction.h"

namespace tw::cpu {
namespace {

/// A tile that the nest writes to memory.
struct Output {
  Value tile;
  Memory memory;
  /// Whether to write it past the caches; null for never.
  Value is_streamed;
};

struct Accumulation {
  Value source;
  Reduction reduction;
  Memory result;
};

class Nest {
 public:
  Nest(Frame& frame, Shape shape, llvm::ArrayRef<Value> tiles, int extra_instructions,
       std::optional<int> reduced_axis = {})
      : frame_(frame),
        code_(frame.code()),
        shape_(shape),
        lane_axis_(lane_axis_of(shape)),
        reduced_axis_(reduced_axis.value_or(Lanes::none)) {
    Workload workload = measure(frame, tiles);
    workload.instructions += extra_instructions;
    choose_widths(workload);
  }

  void add_output(const Output& output) { outputs_.push_back(output); }
  void add_lookahead(const std::optional<Lookahead>& lookahead) {
    if (lookahead) lookaheads_.push_back(*lookahead);
  }
  void add_scatter(tile::ScatterOp op) { scatter_ = op; }

  void add_reduction(mlir::Operation* op, const Memory& result) {
    accumulations_.push_back({op->getOperand(0), Reduction(code_, op), result});
  }

  /// Part of a cache line, written past the caches, costs more than it saves.
  bool writes_whole_lines(ElementType element) const {
    return shape_[lane_axis_] * size_of(element) % abi::cache_line == 0 && !reduces_across_rows();
  }

  void emit() {
    Evaluator evaluator(frame_);
    evaluator_ = &evaluator;
    emit_outer_loops(0, Position{{shape_.size(), code_.index(0)}, {}});
    evaluator_ = nullptr;
  }

 private:
  using Visitor = llvm::function_ref<Values(const Position&, const Values& state)>;

  bool reduces_across_rows() const {
    return reduced_axis_ != Lanes::none && reduced_axis_ != lane_axis_;
  }

  void choose_widths(const Workload& workload) {
    const int64_t extent = shape_[lane_axis_];
    const int native = code_.target().vector_bytes() / std::min(workload.widest, 4);
    register_width_ = static_cast<int>(std::min<uint64_t>(native, llvm::PowerOf2Ceil(extent)));

    // Several registers at once hide latency. A long body has enough to do, and would spill.
    int registers = max_registers(code_, extent);
    // Each accumulator takes a register of its own.
    if (workload.instructions > (reduced_axis_ == Lanes::none ? 40 : 4)) registers = 4;
    if (workload.instructions > 48) registers = 2;
    if (workload.instructions > 96) registers = 1;
    if (workload.widest == 8) registers = std::max(registers / 2, 1);
    while (registers > std::max<int64_t>(extent / register_width_, 1)) registers /= 2;
    main_width_ = register_width_ * registers;
  }

  Lanes lanes(int width, int64_t active) const {
    return width == 1 ? Lanes{} : Lanes{lane_axis_, width, static_cast<int>(active)};
  }

  void emit_outer_loops(int axis, Position position) {
    if (axis == lane_axis_) {
      reduces_across_rows() ? emit_columns(position) : emit_row(position);
    } else if (axis == reduced_axis_) {
      emit_outer_loops(axis + 1, position);
    } else {
      code_.loop(shape_[axis], 1, [&](Value index) {
        position.index[axis] = index;
        emit_outer_loops(axis + 1, position);
      });
    }
  }

  /// Visits the vectors along the lane axis. The state is folded to the width of each.
  Values sweep(Position position, Values state, Visitor visit) {
    const int64_t extent = shape_[lane_axis_];
    const int64_t rest = extent % main_width_;
    position.lanes = lanes(main_width_, main_width_);
    state = code_.loop(extent - rest, main_width_, state, [&](Value index, const Values& carried) {
      position.index[lane_axis_] = index;
      return visit(position, carried);
    });
    if (rest == 0) return state;
    position.index[lane_axis_] = code_.index(extent - rest);
    const int width = std::max(static_cast<int>(llvm::PowerOf2Ceil(rest)), register_width_);
    position.lanes = lanes(width, rest);
    return visit(position, state.empty() ? state : fold(state, width));
  }

  /// A row, reduced along its lanes or not at all.
  void emit_row(const Position& position) {
    const Values state = sweep(position, start(lanes(main_width_, main_width_)),
                               [&](const Position& at, const Values& s) { return visit(at, s); });
    finish(position, fold(state, 1));
  }

  /// A few registers' worth of columns at a time, each reduced from top to bottom.
  void emit_columns(const Position& position) {
    sweep(position, {}, [&](const Position& top, const Values&) {
      Position at = top;
      finish(top, code_.loop(shape_[reduced_axis_], 1, start(top.lanes),
                             [&](Value row, const Values& s) {
                               at.index[reduced_axis_] = row;
                               return visit(at, s);
                             }));
      return Values();
    });
  }

  /// Replaces each reduction's part of the state with what `step` makes of it.
  template <class Transform>
  Values transform(const Values& state, Transform step) {
    Values next;
    llvm::ArrayRef<Value> rest = state;
    for (const Accumulation& each : accumulations_) {
      next.append(step(each, Values(rest.take_front(each.reduction.state_size()))));
      rest = rest.drop_front(each.reduction.state_size());
    }
    return next;
  }

  Values start(Lanes lanes) const {
    Values state;
    for (const Accumulation& each : accumulations_) state.append(each.reduction.start(lanes));
    return state;
  }

  Values fold(const Values& state, int width) {
    return transform(state, [&](const Accumulation& each, const Values& own) {
      return each.reduction.fold(own, width);
    });
  }

  void finish(const Position& position, const Values& state) {
    transform(state, [&](const Accumulation& each, const Values& own) {
      each.result.write(code_, position, each.reduction.finish(own));
      return Values();
    });
  }

  /// The body. All reads come before all writes, which is what makes an update in place safe.
  Values visit(const Position& position, const Values& state) {
    for (const Lookahead& lookahead : lookaheads_) lookahead.prefetch(code_, position);
    const Values next = transform(state, [&](const Accumulation& each, const Values& own) {
      return each.reduction.accumulate(own, evaluator_->evaluate(each.source, position), position);
    });
    const Values results = llvm::map_to_vector(outputs_, [&](const Output& output) {
      return cast(code_, evaluator_->evaluate(output.tile, position),
                  tile::element_type_of(output.tile), output.memory.element,
                  tile::Rounding::NearestEven);
    });
    for (const auto [output, result] : llvm::zip(outputs_, results))
      write(output, position, result);
    if (scatter_) evaluator_->scatter(scatter_, position);
    return next;
  }

  void write(const Output& output, const Position& position, Value value) {
    const auto cached = [&] { output.memory.write(code_, position, value); };
    if (output.is_streamed && position.lanes.active == position.lanes.width) {
      code_.branch(
          output.is_streamed, [&] { output.memory.stream(code_, position, value); }, cached);
    } else {
      cached();
    }
  }

  Frame& frame_;
  Code& code_;
  Evaluator* evaluator_ = nullptr;
  Shape shape_;
  int lane_axis_;
  int reduced_axis_;
  int register_width_ = 1;
  int main_width_ = 1;
  llvm::SmallVector<Output> outputs_;
  llvm::SmallVector<Accumulation> accumulations_;
  llvm::SmallVector<Lookahead, 2> lookaheads_;
  tile::ScatterOp scatter_;
};

/// A store goes straight to its tensor, or to a copy that is clipped and written afterwards.
struct PendingStore {
  tile::StoreOp op;
  Tensor::Placement placement;
  Memory copy;
};

/// Whether each row of the window starts a cache line.
Value is_line_aligned(Code& code, const Memory& window, Shape shape) {
  Value bits = code.to_integer(window.base);
  for (int axis = 0; axis < lane_axis_of(shape); ++axis) {
    if (shape[axis] > 1)
      bits = code.bit_or(bits, code.mul(window.strides[axis], size_of(window.element)));
  }
  return code.test(IntTest::eq, code.bit_and(bits, abi::cache_line - 1), 0);
}

PendingStore add_store(Frame& frame, Nest& nest, tile::StoreOp op,
                       llvm::ArrayRef<PendingStore> earlier) {
  Code& code = frame.code();
  const Tensor& tensor = frame.tensor(op.getTensor());
  const Shape shape = tile::shape_of(op.getValue());
  const Values offsets = frame.scalars(op.getIndices());

  // Stores in one nest interleave, so one that may overlap an earlier one has to wait its turn.
  Value is_allowed = code.constant(code.getI1Type(), 1);
  const auto unless = [&](Value cause) {
    is_allowed = code.bit_and(is_allowed, code.bit_not(cause));
  };
  for (PendingStore other : earlier) unless(tensor.overlaps(frame.tensor(other.op.getTensor())));

  // The loop can stream only aligned rows. Other long ones are streamed from the copy.
  Value can_stream = code.constant(code.getI1Type(), 0);
  const bool writes_whole_lines = nest.writes_whole_lines(tensor.element());
  if (writes_whole_lines)
    can_stream = is_line_aligned(code, tensor.unbounded_window(offsets), shape);
  if (shape[lane_axis_of(shape)] * size_of(tensor.element()) >= abi::min_streamed_run_bytes) {
    unless(code.bit_and(tensor.is_streamed(), code.bit_not(can_stream)));
  }

  const Memory copy = frame.temporary(tensor.element(), shape);
  const Tensor::Placement placement =
      tensor.place(offsets, shape, is_allowed, copy, /*with_head=*/true);
  Output output{op.getValue(), placement.memory};
  if (writes_whole_lines)
    output.is_streamed =
        code.bit_and(code.bit_and(placement.is_whole, can_stream), tensor.is_streamed());
  nest.add_output(output);
  return {op, placement, copy};
}

void finish_store(Frame& frame, PendingStore store) {
  Code& code = frame.code();
  code.branch(store.placement.is_whole, {}, [&] {
    const Value window =
        frame.describe_window(store.op.getValue().getType(), frame.scalars(store.op.getIndices()));
    code.call("tilewright_write", {frame.tensor(store.op.getTensor()).descriptor(), window,
                                   store.copy.base, store.placement.head_lanes});
  });
}

}  // namespace

void emit_nest(Frame& frame, const Step& step) {
  Values tiles(step.kept.begin(), step.kept.end());
  int sink_instructions = 0;
  for (mlir::Operation* sink : step.sinks) {
    llvm::append_range(tiles, llvm::make_filter_range(sink->getOperands(), tile::is_tile));
    sink_instructions += std::max(instruction_cost(sink), 1);
  }
  Nest nest(frame, step.shape, tiles, sink_instructions, step.reduced_axis);

  llvm::SmallVector<std::pair<Value, Memory>> made;
  for (const Value tile : step.kept) {
    nest.add_output({tile, made.emplace_back(tile, frame.home_for(tile)).second});
  }
  for (mlir::Operation* sink : step.sinks) {
    if (sink->getNumResults() == 0 || !step.reduced_axis) continue;
    const Value result = sink->getResult(0);
    nest.add_reduction(sink, made.emplace_back(result, frame.home_for(result)).second);
  }
  std::vector<PendingStore> stores;
  for (mlir::Operation* sink : step.sinks) {
    if (auto op = llvm::dyn_cast<tile::StoreOp>(sink))
      stores.push_back(add_store(frame, nest, op, stores));
    if (auto op = llvm::dyn_cast<tile::ScatterOp>(sink)) nest.add_scatter(op);
  }

  for (auto [op, is_reread] : step.last_loads) {
    nest.add_lookahead(Lookahead::for_load(frame.code(), frame.tensor(op.getTensor()),
                                           frame.scalars(op.getIndices()), step.shape, is_reread));
  }
  for (tile::StoreOp op : step.next_stores) {
    nest.add_lookahead(Lookahead::for_store(frame.code(), frame.tensor(op.getTensor()),
                                            frame.scalars(op.getIndices()), step.shape));
  }

  nest.emit();
  for (const PendingStore& store : stores) finish_store(frame, store);
  for (const auto& [tile, memory] : made) frame.set_memory(tile, memory);
}

void fill(Frame& frame, const Memory& destination, Value tile) {
  const Memory* current = frame.memory(tile);
  if (current != nullptr && current->base == destination.base) return;
  Nest nest(frame, tile::shape_of(tile), tile, 1);
  nest.add_output({tile, destination});
  nest.emit();
}

}  // namespace tw::cpu
