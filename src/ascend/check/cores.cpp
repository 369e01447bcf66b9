#include "ascend/check/cores.h"

#include "ir/pto/kernels.h"

namespace tw::ascend::checking {
namespace {

using mlir::func::FuncOp;

std::vector<FuncOp> kernels_of(mlir::ModuleOp module) {
  llvm::DenseSet<llvm::StringRef> called;
  module.walk([&](mlir::func::CallOp call) { called.insert(call.getCallee()); });
  std::vector<FuncOp> kernels = pto::functions_of(module);
  const auto is_called = [&](FuncOp function) { return called.contains(function.getName()); };
  // They call each other in a circle, and to check none would prove anything.
  if (llvm::all_of(kernels, is_called)) return kernels;

  // Helpers that nothing calls are no kernels, if the module has better ones.
  const auto is_entry = [](FuncOp function) { return function->hasAttr(pto::entry_attribute); };
  const auto rank = [&](FuncOp function) {
    return is_entry(function) ? 2 : (function.isPrivate() ? 0 : 1);
  };
  int best = 0;
  for (const FuncOp function : kernels) {
    if (!is_called(function)) best = std::max(best, rank(function));
  }
  std::erase_if(kernels, [&](FuncOp function) {
    return is_called(function) ? !is_entry(function)
                               : rank(function) < best && !pto::stated_core(function);
  });
  return kernels;
}

}  // namespace

std::vector<Role> find_roles(mlir::ModuleOp module) {
  std::vector<Role> roles;
  for (const FuncOp function : kernels_of(module)) {
    switch (pto::cores_for(function)) {
      case pto::Cores::Vector: roles.push_back({function, Core::Vector}); break;
      case pto::Cores::Cube: roles.push_back({function, Core::Cube}); break;
      case pto::Cores::Unsplit: roles.push_back({function, Core::Whole}); break;
      case pto::Cores::Both:
        for (const Core core : {Core::Cube, Core::Vector}) roles.push_back({function, core, true});
        break;
    }
  }
  // The two halves of a pair may be kernels of their own.
  const auto has = [&](Core core) {
    return llvm::any_of(roles, [&](const Role& role) { return role.core == core; });
  };
  if (has(Core::Cube) && has(Core::Vector)) {
    for (Role& role : roles) role.has_neighbours |= pto::stated_core(role.function).has_value();
  }
  return roles;
}

bool is_other_core(const Role& role, std::optional<pto::KernelKind> kind) {
  return kind && role.core != (kind == pto::KernelKind::Cube ? Core::Cube : Core::Vector);
}

}  // namespace tw::ascend::checking
