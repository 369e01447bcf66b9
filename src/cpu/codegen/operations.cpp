#include "cpu/codegen/operations.h"

#include <llvm/ADT/TypeSwitch.h>

#include "cpu/codegen/evaluator.h"
#include "cpu/codegen/lanewise.h"
#include "cpu/codegen/nest.h"
#include "cpu/codegen/transpose.h"
#include "cpu/matmul/matmul.h"
#include "ir/diagnostics.h"

namespace tw::cpu {
namespace {

/// A dense copy for a service to read.
Value spill(Frame& frame, Value value) {
  const Memory copy = frame.temporary(tile::element_type_of(value), tile::shape_of(value));
  if (tile::is_tile(value)) {
    fill(frame, copy, value);
  } else {
    copy.write(frame.code(), {}, frame.scalar(value));
  }
  return copy.base;
}

// A load moves nothing if it can: later steps read the tensor in place. Only a window that crosses
// an edge, is strided or may be overwritten too soon is copied. The choice is made at run time by
// picking a pointer, so the loops are compiled once and have no edge cases.
template <class Op>
void emit_load(Frame& frame, Op op, const LoadUse& use) {
  Code& code = frame.code();
  const Tensor& tensor = frame.tensor(op.getTensor());
  const Shape shape = op.getType().getShape();
  const ElementType element = tile::element_type_of(op.getType());
  const Values offsets = frame.scalars(op.getIndices());

  Value is_safe = code.constant(code.getI1Type(), 1);
  const auto unless = [&](Value risk) { is_safe = code.bit_and(is_safe, code.bit_not(risk)); };
  for (const Value written : use.overwriters) unless(tensor.overlaps(frame.tensor(written)));
  if (use.is_updated_in_place) unless(tensor.overlaps_itself());

  const Memory copy = frame.reserve(op, element, shape);
  const Tensor::Placement placement =
      tensor.place(offsets, shape, is_safe, copy, use.is_read_along_rows);
  if constexpr (std::same_as<Op, tile::PrefetchOp>) {
    code.call("tilewright_prefetch",
              {tensor.descriptor(), frame.describe_window(op.getType(), offsets)});
  }
  code.branch(placement.is_whole, {}, [&] {
    Value pad = frame.scalar(op.getPad());
    if (holds_floats(pad)) pad = code.bitcast(pad, code.getIntegerType(8 * size_of(element)));
    code.call("tilewright_read", {tensor.descriptor(), frame.describe_window(op.getType(), offsets),
                                  copy.base, code.resize(pad, 64, false), placement.head_lanes});
  });
  frame.set_memory(op, placement.memory);
}

void emit_atomic(Frame& frame, tile::AtomicOp op) {
  abi::Combine combine = abi::Combine::Add;
  if (op.getKind() == tile::Combiner::Max) combine = abi::Combine::Max;
  if (op.getKind() == tile::Combiner::Min) combine = abi::Combine::Min;
  const Value update = spill(frame, op.getValue());
  const Value window =
      frame.describe_window(op.getValue().getType(), frame.scalars(op.getIndices()));
  frame.code().call("tilewright_atomic", {frame.tensor(op.getTensor()).descriptor(), window, update,
                                          static_cast<int>(combine)});
}

void emit_reshape(Frame& frame, tile::ReshapeOp op) {
  const Memory home = frame.home_for(op);
  fill(frame, Memory::dense(frame.code(), home.base, home.element, tile::shape_of(op.getSource())),
       op.getSource());
  frame.set_memory(op, home);
}

void emit_concat(Frame& frame, tile::ConcatOp op) {
  Code& code = frame.code();
  const Memory home = frame.home_for(op);
  Values start(home.strides.size(), code.index(0));
  int64_t offset = 0;
  for (const Value source : op.getSources()) {
    start[op.getAxis()] = code.index(offset);
    fill(frame, {home.address(code, start), home.element, home.strides}, source);
    offset += tile::shape_of(source)[op.getAxis()];
  }
  frame.set_memory(op, home);
}

void emit_sort(Frame& frame, tile::SortOp op) {
  const Memory values = frame.home_for(op.getValues());
  const Memory indices = frame.home_for(op.getIndices());
  fill(frame, values, op.getSource());
  frame.code().call("tilewright_sort",
                    {frame.describe_window(op.getSource().getType()), values.base, indices.base,
                     op.getAxis(), op.getDescending()});
  frame.set_memory(op.getValues(), values);
  frame.set_memory(op.getIndices(), indices);
}

void emit_take(Frame& frame, tile::TakeOp op) {
  const Memory home = frame.home_for(op);
  const Value source = spill(frame, op.getSource());
  const Value indices = spill(frame, op.getIndices());
  frame.code().call("tilewright_take", {frame.describe_window(op.getSource().getType()), source,
                                        indices, home.base, op.getType().getNumElements()});
  frame.set_memory(op, home);
}

void emit_item(Frame& frame, tile::ItemOp op) {
  const Position origin{{tile::shape_of(op.getSource()).size(), frame.code().index(0)}, {}};
  frame.set_scalar(op, Evaluator(frame).evaluate(op.getSource(), origin));
}

/// Prints a format up to its first `{}`, and the value for that. Returns the rest.
llvm::StringRef emit_print_part(Code& code, Value worker, llvm::StringRef format, Value window,
                                Value data) {
  const auto [text, rest] = format.split("{}");
  code.call("tilewright_print_text", {worker, code.text(text), false});
  code.call("tilewright_print_tile", {worker, window, data});
  return rest;
}

void emit_print(Frame& frame, Value worker, tile::PrintOp op) {
  Code& code = frame.code();
  llvm::StringRef rest = op.getFormat();
  for (const Value value : op.getValues()) {
    const Value data = spill(frame, value);
    rest = emit_print_part(code, worker, rest, frame.describe_window(value.getType()), data);
  }
  code.call("tilewright_print_text", {worker, code.text(rest), true});
}

void emit_failure(Code& code, const RunningBlock& block, llvm::StringRef message,
                  mlir::Location location) {
  const Location place = ir::to_location(location);
  code.call("tilewright_fail", {block.worker, block.index, code.text(message),
                                code.text(place.file), place.line, place.column});
  code.exit();
}

void emit_view(Frame& frame, const RunningBlock& block, tile::ViewOp op) {
  Code& code = frame.code();
  const Tensor& source = frame.tensor(op.getSource());
  const Value offset = frame.scalar(op.getOffset());
  const Values sizes = frame.scalars(op.getSizes());
  code.branch(source.holds_view(offset, sizes), {}, [&] {
    const std::string format = op.getFailureFormat();
    llvm::StringRef rest = format;
    const Value slot = frame.tensor_slot();
    const Value window = frame.describe_window(offset.getType());
    Values numbers = sizes;
    numbers.append({offset, source.size(0)});
    for (const Value number : numbers) {
      code.store(number, slot);
      rest = emit_print_part(code, block.worker, rest, window, slot);
    }
    emit_failure(code, block, rest, op.getLoc());
  });
  frame.set_tensor(op, source.view(offset, sizes, frame.tensor_slot()));
}

void emit_clip(Frame& frame, tile::ClipOp op) {
  const Tensor& source = frame.tensor(op.getSource());
  frame.set_tensor(op, source.clip(frame.scalars(op.getEnds()), frame.tensor_slot()));
}

void emit_barrier(Code& code, Value worker, tile::BarrierOp op) {
  const Location place = ir::to_location(op.getLoc());
  const Value passed =
      code.call("tilewright_barrier", {worker, code.text(place.file), place.line, place.column},
                code.getI64Type());
  code.branch(code.test(IntTest::eq, passed, 0), [&] { code.exit(); });
}

}  // namespace

void emit_check(Code& code, const RunningBlock& block, Value condition, llvm::StringRef message,
                mlir::Location location) {
  code.branch(condition, {}, [&] { emit_failure(code, block, message, location); });
}

void emit_operation(Frame& frame, const RunningBlock& block, mlir::Operation* operation,
                    const LoadUse& use) {
  using namespace tile;
  Code& code = frame.code();
  const auto define = [&](Value value) { frame.set_scalar(operation->getResult(0), value); };
  llvm::TypeSwitch<mlir::Operation*>(operation)
      .Case([&](ConstantOp op) { define(compute_constant(code, op)); })
      .Case([&](BlockIdxOp) { define(block.index); })
      .Case([&](BlockNumOp) { define(block.count); })
      .Case([&](DimOp op) { define(frame.tensor(op.getTensor()).size(op.getAxis())); })
      .Case([&](ViewOp op) { emit_view(frame, block, op); })
      .Case([&](ClipOp op) { emit_clip(frame, op); })
      .Case<LoadOp, PrefetchOp>([&](auto op) { emit_load(frame, op, use); })
      .Case([&](LoadScalarOp op) {
        define(frame.tensor(op.getTensor())
                   .gather(frame.scalars(op.getIndices()), {}, frame.scalar(op.getPad()), false));
      })
      .Case([&](StoreScalarOp op) {
        frame.tensor(op.getTensor())
            .scatter(frame.scalars(op.getIndices()), {}, frame.scalar(op.getValue()), false);
      })
      .Case([&](AtomicOp op) { emit_atomic(frame, op); })
      .Case([&](ReshapeOp op) { emit_reshape(frame, op); })
      .Case([&](ConcatOp op) { emit_concat(frame, op); })
      .Case([&](TransposeOp op) { emit_transpose(frame, op); })
      .Case([&](TakeOp op) { emit_take(frame, op); })
      .Case([&](SortOp op) { emit_sort(frame, op); })
      .Case([&](MatmulOp op) { emit_matmul(frame, op); })
      .Case([&](ItemOp op) { emit_item(frame, op); })
      .Case([&](PrintOp op) { emit_print(frame, block.worker, op); })
      .Case([&](BarrierOp op) { emit_barrier(code, block.worker, op); })
      .Case([&](AssertOp op) {
        emit_check(code, block, frame.scalar(op.getCondition()), op.getMessage(), op.getLoc());
      })
      .Default([&](mlir::Operation* op) {
        assert(is_lanewise(op) && "every other operation has a case");
        define(compute_lanewise(code, op, frame.scalars(op->getOperands())));
      });
}

}  // namespace tw::cpu
