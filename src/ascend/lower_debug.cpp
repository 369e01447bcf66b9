// Lowers printing and assertions.
//
//   before: tile.print "row {} has {}", %i, %tile
//   after:  pto.print "row %lld", %i;  pto.print " has \n";  pto.tprint %tile

#include "ascend/lowering.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

namespace arith = mlir::arith;

/// Text that `printf` shows as it is.
std::string escaped(llvm::StringRef text) {
  std::string format;
  for (const char c : text) format.append(c == '%' ? 2 : 1, c);
  return format;
}

/// `pto.print` needs a scalar, which a format without a conversion ignores.
void print_text(Lowering& to, const std::string& format) {
  to.create<pto::PrintOp>(format, to.number(to.ops().getI32Type(), 0));
}

void print_scalar(Lowering& to, Value original, const std::string& before,
                  const std::string& after) {
  const ElementType type = tile::element_type_of(original);
  Value scalar = to[original];
  std::string_view conversion = "%f";
  if (!is_float(type)) {
    scalar = to.resize(scalar, to.ops().getI64Type(), !is_signed(type));
    conversion = is_signed(type) ? "%lld" : "%llu";
  } else if (type != ElementType::F32) {
    scalar = to.compute<arith::ExtFOp>(to.ops().getF32Type(), scalar);
  }
  to.create<pto::PrintOp>(cat(before, conversion, after), scalar);
}

void print_tile(Lowering& to, tile::PrintOp op, Value original) {
  ElementType type = tile::element_type_of(original);
  Value buffer = to[original];
  if (type == ElementType::BF16) {
    buffer = convert(to, op, buffer, type, ElementType::F32, tile::Rounding::NearestEven);
    type = ElementType::F32;
  }
  if (!to.has(Opcode::TPrint, lane_element(type))) {
    to.refuse_missing(op, cat("it on tiles of ", to_string(type)));
  }
  to.emit(Opcode::TPrint, to.bitcast(buffer, to.exact_lane_type(type)));
}

}  // namespace

void lower(Lowering& to, tile::PrintOp op) {
  llvm::SmallVector<llvm::StringRef> pieces;
  op.getFormat().split(pieces, "{}");
  const std::string ending = escaped(pieces.back()) + "\n";
  if (op.getValues().empty()) print_text(to, ending);

  for (const auto [index, value] : llvm::enumerate(op.getValues())) {
    const bool is_last = index + 1 == op.getValues().size();
    if (!tile::is_tile(value)) {
      print_scalar(to, value, escaped(pieces[index]), is_last ? ending : "");
      continue;
    }
    if (index != 0 || !pieces[index].empty()) print_text(to, escaped(pieces[index]) + "\n");
    print_tile(to, op, value);
    if (is_last && !pieces.back().empty()) print_text(to, ending);
  }
}

void lower(Lowering& to, tile::AssertOp op) {
  const Value fails = to.compute<arith::XOrIOp>(to[op.getCondition()], to.truth(true));
  trap_if(to, fails, op.getMessage());
}

void trap_if(Lowering& to, Value fails, llvm::StringRef message) {
  to.branch(Lowering::named(fails, "fails"), [&] {
    print_text(to, cat("assertion failed: ", escaped(message), "\n"));
    to.create<pto::TrapOp>();
  });
}

}  // namespace tw::ascend
