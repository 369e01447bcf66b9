#include "interpreter/cores.h"

#include "ir/pto/cores.h"

namespace tw::interpreter {
namespace {

using mlir::func::FuncOp;
using model::CoreKind;

std::optional<CoreKind> to_model(std::optional<pto::KernelKind> kind) {
  if (!kind) return std::nullopt;
  return kind == pto::KernelKind::Cube ? CoreKind::Cube : CoreKind::Vector;
}

}  // namespace

model::BlockShape block_shape(llvm::ArrayRef<FuncOp> parts) {
  switch (pto::cores_for(parts)) {
    case pto::Cores::Vector: return {CoreKind::Vector};
    case pto::Cores::Cube: return {CoreKind::Cube};
    case pto::Cores::Unsplit: return {CoreKind::Whole};
    case pto::Cores::Both: break;
  }
  return {CoreKind::Cube, 2};
}

std::optional<CoreKind> stated_core(mlir::Operation* op) { return to_model(pto::stated_core(op)); }

std::optional<CoreKind> implied_core(mlir::Operation* op) {
  return to_model(pto::implied_core(op));
}

}  // namespace tw::interpreter
