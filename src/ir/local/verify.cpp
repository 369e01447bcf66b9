// What holds on every chip. Which types an instruction takes is found when it is lowered, and
// whether a count fits its buffers when it runs.

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "chip/rules.h"
#include "ir/local/ops.h"
#include "support/elements.h"
#include "support/text.h"

namespace tw::local {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::Operation;
using mlir::success;
using mlir::Value;

mlir::InFlightDiagnostic reject(Operation* op) {
  return mlir::emitError(op->getLoc()) << name_of(op) << ": ";
}

LogicalResult verify_natural(Operation* op, Value number, std::string_view what) {
  const int64_t known = tile::constant_integer(number).value_or(0);
  if (known >= 0) return success();
  return reject(op) << "expected " << what << " of at least 0, got " << known;
}

LogicalResult verify_outermost(Operation* op, std::string_view reason) {
  if (llvm::isa<mlir::func::FuncOp>(op->getParentOp())) return success();
  return reject(op) << reason << ", so it cannot stand in a loop or branch; move it before that";
}

LogicalResult verify_holds(Operation* op, Value value, ElementType expected) {
  if (element_type_of(value) == expected) return success();
  return reject(op) << "expected " << to_string(expected) << ", got "
                    << to_string(element_type_of(value)) << "; cast it first";
}

LogicalResult verify_numbers(Operation* op, Value buffer) {
  if (element_type_of(buffer) != ElementType::Mask) return success();
  return reject(op) << "a buffer of bool holds packed bits, which only compare writes and only "
                       "select reads; use a buffer of numbers";
}

LogicalResult verify_element(Operation* op, Value buffer, Value index, Value scalar) {
  return failure(failed(verify_numbers(op, buffer)) ||
                 failed(verify_natural(op, index, "an index")) ||
                 failed(verify_holds(op, scalar, element_type_of(buffer))));
}

/// What it is made from has not been verified yet, and may be anything, even itself.
bool is_clipped(Value tensor) {
  llvm::SmallPtrSet<Operation*, 4> seen;
  Operation* op = tensor.getDefiningOp();
  while (llvm::isa_and_present<tile::ViewOp>(op) && op->getNumOperands() != 0 &&
         seen.insert(op).second) {
    op = op->getOperand(0).getDefiningOp();
  }
  return llvm::isa_and_present<tile::ClipOp>(op);
}

template <class Op>
LogicalResult verify_transfer(Op op) {
  const tile::TensorType tensor = op.getTensor().getType();
  if (op.getIndices().size() != tensor.getShape().size()) {
    return reject(op) << "expected one index for each axis of the " << tile::describe(tensor)
                      << ", got " << op.getIndices().size();
  }
  if (is_clipped(op.getTensor())) {
    return reject(op)
           << "a buffer moves exactly its count, so it takes no clipped tensor; pass the "
              "whole one, and a smaller count";
  }
  return failure(failed(verify_numbers(op, op.getBuffer())) ||
                 failed(verify_holds(op, op.getBuffer(), tile::element_type_of(tensor))) ||
                 failed(verify_natural(op, op.getCount(), "a count")));
}

/// Each form has a letter for each source: 'b' for a buffer, 's' for a scalar.
template <class Op>
LogicalResult verify_form(Op op, std::initializer_list<std::string_view> forms) {
  std::string given;
  for (const Value source : op.getSources()) given += is_buffer(source) ? 'b' : 's';
  if (llvm::is_contained(forms, given)) return verify_natural(op, op.getCount(), "a count");
  const auto words = [](std::string_view form) {
    const auto word = [](char letter) { return letter == 'b' ? "buffer" : "scalar"; };
    return cat("(", list_text(llvm::map_range(form, word), ", "), ")");
  };
  return reject(op) << "expected the sources " << list_text(llvm::map_range(forms, words), " or ")
                    << ", got " << words(given);
}

LogicalResult verify_alike(Operation* op, Value model, mlir::ValueRange others) {
  return success(succeeded(verify_numbers(op, model)) && llvm::all_of(others, [&](Value other) {
                   return succeeded(verify_holds(op, other, element_type_of(model)));
                 }));
}

LogicalResult verify_sources(MapOp op) {
  using enum Function;
  const Function function = op.getFunction();
  if (llvm::is_contained({Add, Sub, Mul, Div, Maximum, Minimum}, function)) {
    return verify_form(op, {"bb", "bs"});
  }
  if (function == BitAnd || function == BitOr) return verify_form(op, {"bb"});
  if (function == ShiftLeft || function == ShiftRight) return verify_form(op, {"bs"});
  return verify_form(op, {function == Fill ? "s" : "b"});
}

template <class Op>
LogicalResult verify_flag(Op op) {
  if (op.getFrom() == op.getTo() || op.getFrom() == Pipe::All || op.getTo() == Pipe::All) {
    return reject(op) << "a flag joins two different pipes; for one pipe or all, use pipe_barrier";
  }
  const int64_t id = tile::constant_integer(op.getId()).value_or(0);
  if (id >= 0 && id < chip::flags_per_pair) return success();
  return reject(op) << "expected an id from 0 to " << chip::flags_per_pair - 1 << ", got " << id;
}

}  // namespace

LogicalResult BufferType::verify(llvm::function_ref<mlir::InFlightDiagnostic()> error,
                                 mlir::Type element) {
  if (tile::is_element_type(element)) return success();
  return error() << "a buffer cannot hold " << element;
}

LogicalResult AllocateOp::verify() {
  if (const ElementType element = element_type_of(getResult()); !is_chip_type(element)) {
    return reject(*this) << "no buffer instruction takes " << to_string(element)
                         << "; use tiles, or move its bits as u" << 8 * size_of(element);
  }
  return failure(failed(verify_outermost(*this, "a local buffer lasts until the kernel ends")) ||
                 failed(verify_natural(*this, getLength(), "a length")));
}

LogicalResult FromOp::verify() {
  return failure(failed(verify_numbers(*this, getBuffer())) ||
                 failed(verify_natural(*this, getOffset(), "an offset")));
}

LogicalResult GetOp::verify() { return verify_element(*this, getBuffer(), getIndex(), *this); }
LogicalResult SetOp::verify() { return verify_element(*this, getBuffer(), getIndex(), getValue()); }

LogicalResult LoadOp::verify() { return verify_transfer(*this); }
LogicalResult StoreOp::verify() { return verify_transfer(*this); }

LogicalResult MapOp::verify() {
  if (failed(verify_sources(*this))) return failure();
  if (getFunction() == Function::Reciprocal && getSources()[0] == getTo()) {
    return reject(*this) << "it fills its result with ones before it reads, so it cannot work in "
                            "place; give the result another buffer";
  }
  return verify_alike(*this, getTo(), getSources());
}

LogicalResult CastOp::verify() {
  return failure(failed(verify_form(*this, {"b"})) || failed(verify_numbers(*this, getTo())) ||
                 failed(verify_numbers(*this, getSources()[0])));
}

LogicalResult CompareOp::verify() {
  return failure(failed(verify_form(*this, {"bb", "bs"})) ||
                 failed(verify_holds(*this, getTo(), ElementType::Mask)) ||
                 failed(verify_alike(*this, getSources()[0], getSources())));
}

LogicalResult SelectOp::verify() {
  return failure(failed(verify_form(*this, {"bbb"})) ||
                 failed(verify_holds(*this, getSources()[0], ElementType::Mask)) ||
                 failed(verify_alike(*this, getTo(), getSources().drop_front())));
}

LogicalResult ReduceOp::verify() {
  if (getKind() == tile::Combiner::Mul) return reject(*this) << "expected add, max or min";
  return failure(failed(verify_alike(*this, getSource(), getResult())) ||
                 failed(verify_natural(*this, getCount(), "a count")));
}

LogicalResult SetFlagOp::verify() { return verify_flag(*this); }
LogicalResult WaitFlagOp::verify() { return verify_flag(*this); }

LogicalResult AutoSyncOp::verify() {
  return verify_outermost(*this, "it holds for the whole kernel");
}

}  // namespace tw::local
