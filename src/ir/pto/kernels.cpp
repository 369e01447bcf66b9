#include "ir/pto/kernels.h"

#include <llvm/ADT/StringSet.h>

#include <set>

#include "ir/pto/cores.h"

namespace tw::pto {
namespace {

using mlir::func::FuncOp;

bool is_entry(FuncOp function) { return function->hasAttr(entry_attribute); }

std::vector<FuncOp> uncalled_functions(mlir::ModuleOp module) {
  llvm::StringSet<> called;
  module.walk([&](mlir::func::CallOp call) {
    auto caller = call->getParentOfType<FuncOp>();
    if (!caller || caller.getName() != call.getCallee()) called.insert(call.getCallee());
  });
  std::vector<FuncOp> functions = functions_of(module);
  std::erase_if(functions, [&](FuncOp function) { return called.contains(function.getName()); });
  return functions;
}

/// Of `sync.set`: between a cube core and its vector cores.
constexpr uint32_t mode_across_kinds = 2;

/// Whether the function, or one that it calls, talks to the other kind of core.
bool needs_other_kind(FuncOp function) {
  bool addresses_other_kind = false;
  bool signals_own_kind = false;
  bool awaits_signals = false;
  walk_kernel(function, [&](mlir::Operation* op, auto /*core*/) {
    if (auto set = llvm::dyn_cast<SyncSetOp>(op)) {
      const bool goes_across = set.getFftsMode().value_or(mode_across_kinds) == mode_across_kinds;
      (goes_across ? addresses_other_kind : signals_own_kind) = true;
    } else if (auto all = llvm::dyn_cast<SyncAllOp>(op)) {
      addresses_other_kind |=
          all.getCoreType() != SyncCores::VectorOnly && all.getCoreType() != SyncCores::CubeOnly;
    }
    addresses_other_kind |= owner_of_queue(op) || llvm::isa<SetIntraBlockOp, WaitIntraBlockOp>(op);
    signals_own_kind |= llvm::isa<SetCrossBlockOp>(op);
    awaits_signals |= llvm::isa<SyncWaitOp>(op);
  });
  // A wait does not say whose signal it takes.
  return addresses_other_kind || (awaits_signals && !signals_own_kind);
}

}  // namespace

std::vector<Pair> find_pairs(mlir::ModuleOp module) {
  std::vector<FuncOp> halves = uncalled_functions(module);
  std::erase_if(halves, [](FuncOp function) { return !stated_core(function); });
  // A half that has lost its set or its wait must still run, for that to be found.
  const auto is_silent = [](FuncOp half) { return !needs_other_kind(half); };
  if (halves.size() != 2 || llvm::all_of(halves, is_silent)) std::erase_if(halves, is_silent);

  std::set<std::pair<llvm::StringRef, llvm::StringRef>> imports;
  for (FuncOp half : halves) {
    half.walk([&](ImportReservedBufferOp op) {
      imports.emplace(half.getName(), op.getPeerFunc());
      imports.emplace(op.getPeerFunc(), half.getName());
    });
  }
  std::vector<Pair> pairs;
  for (const auto [index, first] : llvm::enumerate(halves)) {
    for (FuncOp second : llvm::drop_begin(halves, index + 1)) {
      const bool are_tied =
          halves.size() == 2 || imports.contains({first.getName(), second.getName()});
      if (are_tied && stated_core(first) != stated_core(second)) pairs.push_back({first, second});
    }
  }
  return pairs;
}

std::vector<FuncOp> functions_of(mlir::ModuleOp module) {
  std::vector<FuncOp> functions;
  module.walk([&](FuncOp function) {
    if (!function.isExternal()) functions.push_back(function);
  });
  return functions;
}

std::vector<std::string> kernel_names(mlir::ModuleOp module) {
  std::vector<FuncOp> kernels = functions_of(module);
  if (llvm::any_of(kernels, is_entry)) {
    std::erase_if(kernels, std::not_fn(is_entry));
  } else if (std::vector<FuncOp> roots = uncalled_functions(module); !roots.empty()) {
    kernels = std::move(roots);
    const auto is_private = [](FuncOp function) { return function.isPrivate(); };
    if (!llvm::all_of(kernels, is_private)) std::erase_if(kernels, is_private);
  }
  for (const auto& [first, second] : find_pairs(module)) {
    if (llvm::is_contained(kernels, first)) std::erase(kernels, second);
  }
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (FuncOp kernel : kernels) names.push_back(kernel.getName().str());
  return names;
}

std::vector<FuncOp> parts_of_kernel(mlir::ModuleOp module, llvm::StringRef name) {
  for (auto [first, second] : find_pairs(module)) {
    if (first.getName() == name || second.getName() == name) return {first, second};
  }
  for (FuncOp function : functions_of(module)) {
    if (function.getName() == name) return {function};
  }
  return {};
}

bool is_subblock_index(mlir::BlockArgument parameter) {
  const auto named = llvm::dyn_cast<mlir::NameLoc>(parameter.getLoc());
  return named && named.getName() == "__pypto_spmd_subblock_idx" &&
         parameter.getType().isIntOrIndex();
}

std::vector<Receivers> launch_parameters(llvm::ArrayRef<FuncOp> parts) {
  std::vector<Receivers> all;
  for (FuncOp part : parts) {
    size_t position = 0;
    for (const mlir::BlockArgument parameter : part.getArguments()) {
      if (parts.size() > 1 && is_subblock_index(parameter)) continue;
      if (position == all.size()) all.emplace_back();
      all[position++].push_back(parameter);
    }
  }
  return all;
}

}  // namespace tw::pto
