// The scalar unit's other work: constants, single elements, local arrays, the grid and debugging.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {
namespace {

namespace arith = mlir::arith;

void emit(Emitter& to, arith::ConstantOp op) {
  const mlir::Type type = op.getType();
  if (const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(op.getValue())) {
    to.bind(op, wrapped(literal(integer.getValue().getSExtValue()), type));
  } else if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(op.getValue())) {
    to.bind(op, float_literal(real.getValue(), type));
  } else {
    // The counts that `tmrgsort` writes.
    const std::string spelling = type_text(type, op.getLoc());
    const std::string name = to.name_for(op, "counts");
    to.lines.add(spelling + " " + name + "{};", name);
    to.bind(op, Expr{name});
  }
}

/// Front ends use it between integers that differ only in their sign.
void emit(Emitter& to, mlir::UnrealizedConversionCastOp op) {
  const auto width = [](mlir::TypeRange types) {
    return types.size() == 1 && types[0].isInteger() ? width_of(types[0]) : 0;
  };
  if (width(op->getOperandTypes()) == 0 ||
      width(op->getOperandTypes()) != width(op->getResultTypes())) {
    refuse(op.getLoc(), "an unrealized cast, other than between integers of one width");
  }
  const mlir::Type type = op->getResult(0).getType();
  Expr cast =
      Emitter::variable(call(type_text(type, op.getLoc()), to[op->getOperand(0)]).text, type);
  cast.binding = Binding::Call;
  to.define(op->getResult(0), cast);
}

std::string element(const Emitter& to, mlir::Value array, mlir::ValueRange indices) {
  std::string text = to[array].within(Binding::Call);
  for (const mlir::Value index : indices) text += "[" + to[index].text + "]";
  return text;
}

void emit(Emitter& to, pto::TGetValOp op) {
  to.read(op, call(to.tile(op.getSource()).name + ".GetValue", to[op.getOffset()]), "lane");
}

void emit(Emitter& to, pto::LoadScalarOp op) {
  to.read(op, {element(to, op.getSource(), op.getOffset())}, "loaded");
}

void emit(Emitter& to, pto::StoreScalarOp op) {
  to.lines.add(element(to, op.getDestination(), op.getOffset()) + " = " + to[op.getValue()].text +
               ";");
}

void declare_array(Emitter& to, mlir::Value array, mlir::Type type, llvm::ArrayRef<int64_t> shape) {
  const std::string name = to.name_for(array, "array");
  std::string text = type_text(type, array.getLoc()) + " " + name;
  for (const int64_t size : shape) text += "[" + std::to_string(size) + "]";
  to.lines.add(text + " = {};", name);
  to.bind(array, Expr{name});
}

void set_element(Emitter& to, mlir::Value array, mlir::ValueRange indices, mlir::Value value) {
  to.lines.add(element(to, array, indices) + " = " + to[value].text + ";", to[array].text);
}

void emit(Emitter& to, pto::DeclareLocalArrayOp op) {
  declare_array(to, op, op.getType().getElementType(), op.getType().getShape());
}

void emit(Emitter& to, pto::DeclareEventIdArrayOp op) {
  declare_array(to, op, mlir::IndexType::get(op.getContext()), op.getType().getSize());
}

void emit(Emitter& to, pto::LocalArrayGetOp op) {
  to.read(op, {element(to, op.getArray(), op.getIndices())});
}

void emit(Emitter& to, pto::EventIdArrayGetOp op) {
  to.read(op, {element(to, op.getArray(), op.getIndex())}, "flag");
}

void emit(Emitter& to, pto::LocalArraySetOp op) {
  set_element(to, op.getArray(), op.getIndices(), op.getValue());
}

void emit(Emitter& to, pto::EventIdArraySetOp op) {
  set_element(to, op.getArray(), op.getIndex(), op.getValue());
}

std::string quoted(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  stream << '"';
  stream.write_escaped(text) << '"';
  return result;
}

/// The C++ type that the format's conversion takes. Empty if it has none.
std::string printed_type(llvm::StringRef format, mlir::Location location) {
  std::string type;
  while (format.contains('%')) {
    format = format.split('%').second;
    if (format.consume_front("%")) continue;
    format = format.ltrim("-+ #.0123456789");
    const llvm::StringRef length = format.take_while([](char c) { return c == 'l' || c == 'h'; });
    format = format.drop_front(length.size());
    if (!type.empty() || format.empty() ||
        !llvm::StringRef("cdiouxXaAeEfFgG").contains(format[0])) {
      refuse(location, "a format with anything but one conversion of a number");
    }
    type = length == "ll" ? "long long" : "int";
    if (length == "l") type = "long";
    if (llvm::StringRef("aAeEfFgG").contains(format[0])) type = "float";
  }
  return type;
}

}  // namespace

/// The functions' types differ between the chip and the CPU, so each result gets a variable.
void read_grid(Emitter& to, mlir::Operation* op, Expr function) {
  const auto read = [&](Range range, const char* name) {
    function.range = range;
    to.read(op->getResult(0), function, name);
  };
  if (llvm::isa<pto::GetBlockIdxOp>(op)) read({0, INT32_MAX - 1}, "block");
  if (llvm::isa<pto::GetBlockNumOp>(op)) read({1, INT32_MAX}, "blocks");
  if (llvm::isa<pto::GetSubblockIdxOp>(op)) read({0, 1}, "subblock");
  if (llvm::isa<pto::GetSubblockNumOp>(op)) read({1, 2}, "subblocks");
}

std::vector<std::string> print_arguments(const Emitter& to, pto::PrintOp op) {
  const llvm::StringRef format = op.getFormat().empty() ? "%f" : op.getFormat();
  std::vector<std::string> arguments = {quoted(format)};
  if (const std::string type = printed_type(format, op.getLoc()); !type.empty()) {
    const mlir::Type given = op.getValue().getType();
    const Expr value = as_float(to[op.getValue()], given);
    const bool is_ready = type == "float" && llvm::isa<mlir::FloatType>(given);
    arguments.push_back(is_ready ? value.text : call("static_cast<" + type + ">", value).text);
  }
  return arguments;
}

bool emit_scalar(Emitter& to, mlir::Operation* op) {
  using namespace pto;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<arith::ConstantOp, mlir::UnrealizedConversionCastOp, TGetValOp, LoadScalarOp,
            StoreScalarOp, DeclareLocalArrayOp, DeclareEventIdArrayOp, LocalArrayGetOp,
            LocalArraySetOp, EventIdArrayGetOp, EventIdArraySetOp>([&](auto typed) {
        emit(to, typed);
        return true;
      })
      .Default(false);
}

}  // namespace tw::ascend::emit
