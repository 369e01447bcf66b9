#include "ir/pto/cores.h"

#include <set>

#include "chip/rules.h"
#include "ir/pto/module.h"

namespace tw::pto {

using mlir::func::FuncOp;

std::optional<KernelKind> stated_core(mlir::Operation* op) {
  if (llvm::isa<SectionCubeOp>(op)) return KernelKind::Cube;
  if (llvm::isa<SectionVectorOp>(op)) return KernelKind::Vector;
  if (!llvm::isa<FuncOp>(op)) return std::nullopt;
  const auto kind = op->getAttrOfType<KernelKindAttr>(kernel_kind_attribute);
  return kind ? std::optional(kind.getValue()) : std::nullopt;
}

std::optional<KernelKind> owner_of_queue(mlir::Operation* op) {
  if (llvm::isa<AicInitializePipeOp, TAllocToAivOp, TPushToAivOp, TPopFromAivOp, TFreeFromAivOp>(
          op)) {
    return KernelKind::Cube;
  }
  if (llvm::isa<AivInitializePipeOp, TAllocToAicOp, TPushToAicOp, TPopFromAicOp, TFreeFromAicOp>(
          op)) {
    return KernelKind::Vector;
  }
  return std::nullopt;
}

std::optional<KernelKind> implied_core(mlir::Operation* op) {
  if (const std::optional<KernelKind> owner = owner_of_queue(op)) return owner;
  if (instruction_of(op) != nullptr) {
    for (const chip::Place place : places_of(op->getOperandTypes())) {
      if (place == chip::Place::Global || place == chip::Place::Register) continue;
      return place == chip::Place::Vec ? KernelKind::Vector : KernelKind::Cube;
    }
    return std::nullopt;
  }
  if (op->getNumResults() != 0 || op->getNumRegions() != 0) return std::nullopt;
  for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
    const auto pipe = llvm::dyn_cast<PipeAttr>(attribute.getValue());
    if (pipe && !chip::cube_core_has(pipe.getValue())) return KernelKind::Vector;
    if (pipe && !chip::vector_core_has(pipe.getValue())) return KernelKind::Cube;
  }
  return std::nullopt;
}

bool is_for_first_vector_core(mlir::Operation* scope) {
  const std::optional<KernelKind> own = stated_core(scope);
  if (own == KernelKind::Cube) return false;
  // A function that is for any core must give its result on each.
  auto function = llvm::dyn_cast<FuncOp>(scope);
  if (!own && (!function || function.getNumResults() != 0)) return false;
  bool has_whole_entries = false;
  bool tells_cores_apart = false;
  scope->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    // Its sections decide for themselves.
    if (!own && stated_core(op)) return mlir::WalkResult::skip();
    const auto split = op->getAttrOfType<mlir::IntegerAttr>("split");
    if (split && owner_of_queue(op) != KernelKind::Cube) {
      (split.getValue().isZero() ? has_whole_entries : tells_cores_apart) = true;
    }
    tells_cores_apart |= llvm::isa<GetSubblockIdxOp, GetSubblockNumOp>(op);
    return mlir::WalkResult::advance();
  });
  return has_whole_entries && !tells_cores_apart;
}

void walk_kernel(llvm::ArrayRef<FuncOp> functions,
                 llvm::function_ref<void(mlir::Operation*, std::optional<KernelKind>)> visit) {
  using Scope = std::pair<mlir::Operation*, std::optional<KernelKind>>;
  std::set<Scope> called;
  std::vector<Scope> open;
  for (const FuncOp function : functions) open.emplace_back(function, std::nullopt);
  while (!open.empty()) {
    auto [op, core] = open.back();
    open.pop_back();
    const std::optional<KernelKind> own = stated_core(op);
    if (own && core && own != core) continue;
    if (own) core = own;
    visit(op, core);
    if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op)) {
      const FuncOp callee = callee_of(call);
      if (callee && called.emplace(callee, core).second) open.emplace_back(callee, core);
    }
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Operation& inner : region.getOps()) open.emplace_back(&inner, core);
    }
  }
}

Cores cores_for(llvm::ArrayRef<FuncOp> functions) {
  std::set<KernelKind> stated;
  // Of the instructions, and of the flags and barriers, that stand in no section.
  std::set<KernelKind> worked_on;
  std::set<KernelKind> synchronised_on;
  walk_kernel(functions, [&](mlir::Operation* op, std::optional<KernelKind> core) {
    if (!core) core = owner_of_queue(op);
    if (core) {
      stated.insert(*core);
    } else if (const std::optional<KernelKind> implied = implied_core(op)) {
      (instruction_of(op) != nullptr ? worked_on : synchronised_on).insert(*implied);
    }
  });
  std::set<KernelKind> kinds = stated;
  kinds.merge(worked_on);
  if (kinds.empty()) kinds = synchronised_on;
  if (kinds.size() < 2) return kinds.contains(KernelKind::Cube) ? Cores::Cube : Cores::Vector;
  return stated.empty() ? Cores::Unsplit : Cores::Both;
}

}  // namespace tw::pto
