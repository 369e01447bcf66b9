#include "ascend/limits_310p.h"

#include "ascend/plan/tiles.h"
#include "ir/diagnostics.h"
#include "ir/tile/ops.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using enum ElementType;
using mlir::Operation;

/// What the chip has none of, and what to do without it. Empty if the operation is fine.
struct Lack {
  std::string what;
  std::string_view way_out;
};

bool holds_bf16(mlir::Type type) {
  if (const mlir::Type element = pto::element_of(type)) return element.isBF16();
  return tile::element_of(type).isBF16();
}

bool uses_bf16(Operation* op) {
  return llvm::any_of(op->getOperandTypes(), holds_bf16) ||
         llvm::any_of(op->getResultTypes(), holds_bf16);
}

Lack of_atomic(bool adds, ElementType type) {
  if (adds && chip::TypeSet{I16, U16, F16, F32}.contains(type)) return {};
  return {adds ? cat("atomic add of ", to_string(type)) : "atomic max or min",
          "it adds i16, f16 and f32; or give each block a place of its own"};
}

Lack of_rounding(ElementType from, ElementType to, llvm::StringRef mode) {
  return {cat("cast from ", to_string(from), " to ", to_string(to), " that rounds ", mode.str()),
          "round to the nearest, with ties to even"};
}

Lack find_lack(Operation* op) {
  using namespace pto;
  if (llvm::isa<tile::MatmulOp>(op)) {
    return {"matmul in Tilewright", "choose a 910B, 910_93 or 950 chip"};
  }
  if (uses_bf16(op)) return {"bf16", "use f16 or f32"};
  if (llvm::isa<tile::BarrierOp, SyncAllOp, SyncSetOp, SyncWaitOp, SetCrossBlockOp,
                WaitCrossBlockOp, SetIntraBlockOp, WaitIntraBlockOp, AicInitializePipeOp,
                AivInitializePipeOp>(op)) {
    return {"signals between cores", "end the kernel here, and do the rest in another launch"};
  }
  if (auto atomic = llvm::dyn_cast<tile::AtomicOp>(op)) {
    return of_atomic(atomic.getKind() == tile::Combiner::Add,
                     tile::element_type_of(atomic.getValue()));
  }
  if (const auto atomic = op->getAttrOfType<AtomicAttr>("atomicType");
      atomic && atomic.getValue() == Atomic::Add) {
    return of_atomic(true, tile::element_type_of(spec_of(op->getOperand(0)).element));
  }
  if (auto cast = llvm::dyn_cast<tile::CastOp>(op)) {
    // The scalar unit stands in for every other mode that the chip lacks.
    const tile::Rounding rounding = cast.getEffectiveRounding();
    if (tile::element_type_of(cast.getSource()) == F32 && tile::element_type_of(cast) == F16 &&
        rounding != tile::Rounding::NearestEven && rounding != tile::Rounding::Odd) {
      return of_rounding(F32, F16, stringifyEnum(rounding));
    }
  }
  if (const auto mode = op->getAttrOfType<RoundModeAttr>("rmode");
      mode && plan::is_any_of(op, {chip::Opcode::TCvt})) {
    const ElementType from = tile::element_type_of(spec_of(op->getOperand(0)).element);
    const ElementType to = tile::element_type_of(spec_of(op->getOperands().back()).element);
    if (!rounds_on_310p(from, to, mode.getValue())) {
      return of_rounding(from, to, stringifyEnum(mode.getValue()));
    }
  }
  return {};
}

}  // namespace

void refuse_beyond_310p(Operation* code, const chip::Chip& chip) {
  if (chip.family() != chip::Family::Ascend310P) return;
  Operation* first = nullptr;
  code->walk([&](Operation* op) {
    // A matmul comes first, as no other change would help.
    const bool outranks =
        first == nullptr || (llvm::isa<tile::MatmulOp>(op) && !llvm::isa<tile::MatmulOp>(first));
    if (outranks && !find_lack(op).what.empty()) first = op;
  });
  if (first == nullptr) return;
  const Lack lack = find_lack(first);
  throw CompileError(cat(first->getName().stripDialect().str(), ": ", chip.name, " has no ",
                         lack.what, "; ", lack.way_out),
                     ir::to_location(first->getLoc()));
}

bool rounds_on_310p(ElementType from, ElementType to, pto::RoundMode mode) {
  using enum pto::RoundMode;
  if (mode == None || mode == Rint || mode == CastRint) return true;
  if (is_integer(to)) return mode != Odd && to != I16;
  return size_of(to) > size_of(from) || (mode == Odd && from == F32);
}

bool may_be_ragged(Operation* store) {
  const pto::TileSpec spec = pto::spec_of(store->getOperand(0));
  const int64_t lanes = spec.is_row_major() ? spec.valid.cols : spec.valid.rows;
  return lanes == pto::dynamic || lanes * spec.element_bytes() % chip::block_bytes != 0;
}

}  // namespace tw::ascend
