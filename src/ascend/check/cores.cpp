#include "ascend/check/cores.h"

#include <set>

#include "chip/rules.h"
#include "ir/pto/module.h"
#include "ir/pto/ops.h"

namespace tw::ascend::checking {
namespace {

using mlir::func::FuncOp;

struct Survey {
  std::set<Core> stated;
  /// Of what stands in no section.
  std::set<Core> worked_on;
  std::set<Core> synchronised_on;
};

Survey survey_of(FuncOp function) {
  Survey survey;
  using Scope = std::pair<mlir::Operation*, std::optional<Core>>;
  std::set<Scope> seen;
  std::vector<Scope> open{{function, std::nullopt}};
  while (!open.empty()) {
    auto [scope, core] = open.back();
    open.pop_back();
    const std::optional<Core> own = stated_core(scope);
    if ((own && core && own != core) || !seen.emplace(scope, core).second) continue;
    if (own) survey.stated.insert(*(core = own));
    for (mlir::Region& region : scope->getRegions()) {
      for (mlir::Operation& op : region.getOps()) {
        auto call = llvm::dyn_cast<mlir::func::CallOp>(op);
        if (call && pto::callee_of(call)) open.emplace_back(pto::callee_of(call), core);
        if (op.getNumRegions() != 0) open.emplace_back(&op, core);
        const std::optional<Core> implied = core ? std::nullopt : implied_core(&op);
        if (!implied) continue;
        (pto::instruction_of(&op) != nullptr ? survey.worked_on : survey.synchronised_on)
            .insert(*implied);
      }
    }
  }
  return survey;
}

std::vector<FuncOp> kernels_of(mlir::ModuleOp module) {
  llvm::DenseSet<llvm::StringRef> called;
  module.walk([&](mlir::func::CallOp call) { called.insert(call.getCallee()); });
  std::vector<FuncOp> kernels;
  module.walk([&](FuncOp function) {
    const bool is_root =
        function->hasAttr(pto::entry_attribute) || !called.contains(function.getName());
    if (is_root && !function.isExternal()) kernels.push_back(function);
  });
  // Helpers that nothing calls are no kernels, if the module has better ones.
  const auto rank = [](FuncOp function) {
    return function->hasAttr(pto::entry_attribute) ? 2 : (function.isPrivate() ? 0 : 1);
  };
  int best = 0;
  for (const FuncOp function : kernels) best = std::max(best, rank(function));
  std::erase_if(kernels,
                [&](FuncOp function) { return rank(function) < best && !stated_core(function); });
  return kernels;
}

}  // namespace

std::vector<Role> find_roles(mlir::ModuleOp module) {
  std::vector<Role> roles;
  for (const FuncOp function : kernels_of(module)) {
    Survey survey = survey_of(function);
    std::set<Core> kinds = survey.stated;
    kinds.merge(survey.worked_on);
    if (kinds.empty()) kinds = survey.synchronised_on;
    if (kinds.size() < 2) {
      roles.push_back({function, kinds.empty() ? Core::Vector : *kinds.begin()});
    } else if (survey.stated.empty()) {
      roles.push_back({function, Core::Whole});
    } else {
      for (const Core core : {Core::Cube, Core::Vector}) roles.push_back({function, core, true});
    }
  }
  // The two halves of a pair may be kernels of their own.
  const auto has = [&](Core core) {
    return llvm::any_of(roles, [&](const Role& role) { return role.core == core; });
  };
  if (has(Core::Cube) && has(Core::Vector)) {
    for (Role& role : roles) role.has_neighbours |= stated_core(role.function).has_value();
  }
  return roles;
}

std::optional<Core> stated_core(mlir::Operation* op) {
  if (llvm::isa<pto::SectionCubeOp>(op)) return Core::Cube;
  if (llvm::isa<pto::SectionVectorOp>(op)) return Core::Vector;
  const auto kind = op->getAttrOfType<pto::KernelKindAttr>(pto::kernel_kind_attribute);
  if (!kind) return std::nullopt;
  return kind.getValue() == pto::KernelKind::Cube ? Core::Cube : Core::Vector;
}

std::optional<Core> implied_core(mlir::Operation* op) {
  using namespace pto;
  if (llvm::isa<AicInitializePipeOp, TAllocToAivOp, TPushToAivOp, TPopFromAivOp, TFreeFromAivOp>(
          op)) {
    return Core::Cube;
  }
  if (llvm::isa<AivInitializePipeOp, TAllocToAicOp, TPushToAicOp, TPopFromAicOp, TFreeFromAicOp>(
          op)) {
    return Core::Vector;
  }
  if (op->getNumResults() != 0 || op->getNumRegions() != 0) return std::nullopt;
  if (instruction_of(op) != nullptr) {
    for (const mlir::Type type : op->getOperandTypes()) {
      if (const auto tile = llvm::dyn_cast<TileBufType>(type)) {
        return tile.getSpec().memory == Memory::Vec ? Core::Vector : Core::Cube;
      }
    }
    return std::nullopt;
  }
  for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
    const auto pipe = llvm::dyn_cast<PipeAttr>(attribute.getValue());
    if (pipe && !chip::cube_core_has(pipe.getValue())) return Core::Vector;
    if (pipe && !chip::vector_core_has(pipe.getValue())) return Core::Cube;
  }
  return std::nullopt;
}

}  // namespace tw::ascend::checking
