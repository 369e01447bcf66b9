#include "interpreter/kernels.h"

#include <llvm/ADT/StringSet.h>

#include <set>

#include "ir/pto/cores.h"

namespace tw::interpreter {
namespace {

using mlir::func::FuncOp;
using model::CoreKind;

bool is_entry(FuncOp function) { return function->hasAttr(pto::entry_attribute); }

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

std::optional<CoreKind> to_model(std::optional<pto::KernelKind> kind) {
  if (!kind) return std::nullopt;
  return kind == pto::KernelKind::Cube ? CoreKind::Cube : CoreKind::Vector;
}

/// How a kernel and all that it calls talk to other cores.
struct Survey {
  bool uses_queues = false;
  bool splits_tiles = false;
  bool addresses_other_kind = false;
  bool signals_own_kind = false;
  bool awaits_signals = false;

  explicit Survey(llvm::ArrayRef<FuncOp> parts) {
    pto::walk_kernel(parts, [&](mlir::Operation* op, auto /*core*/) { visit(op); });
  }

  /// A wait does not say whose signal it takes.
  bool needs_other_kind() const {
    return addresses_other_kind || (awaits_signals && !signals_own_kind);
  }

  void visit(mlir::Operation* op) {
    using namespace pto;
    if (const auto split = op->getAttrOfType<mlir::IntegerAttr>("split")) {
      uses_queues = true;
      splits_tiles = splits_tiles || !split.getValue().isZero();
    }
    constexpr auto across = static_cast<uint32_t>(model::SignalScope::CubeVectors);
    if (auto set = llvm::dyn_cast<SyncSetOp>(op)) {
      const bool goes_across = set.getFftsMode().value_or(across) == across;
      (goes_across ? addresses_other_kind : signals_own_kind) = true;
    } else if (auto all = llvm::dyn_cast<SyncAllOp>(op)) {
      addresses_other_kind |=
          all.getCoreType() != SyncCores::VectorOnly && all.getCoreType() != SyncCores::CubeOnly;
    }
    addresses_other_kind |= owner_of_queue(op) || llvm::isa<SetIntraBlockOp, WaitIntraBlockOp>(op);
    signals_own_kind |= llvm::isa<SetCrossBlockOp>(op);
    awaits_signals |= llvm::isa<SyncWaitOp>(op);
  }
};

}  // namespace

std::vector<Pair> find_pairs(mlir::ModuleOp module) {
  std::vector<FuncOp> halves = uncalled_functions(module);
  std::erase_if(halves, [](FuncOp function) { return !stated_core(function); });
  // A half that has lost its set or its wait must still run, for that to be found.
  const auto is_silent = [](FuncOp half) { return !Survey(half).needs_other_kind(); };
  if (halves.size() != 2 || llvm::all_of(halves, is_silent)) std::erase_if(halves, is_silent);

  std::set<std::pair<llvm::StringRef, llvm::StringRef>> imports;
  for (FuncOp half : halves) {
    half.walk([&](pto::ImportReservedBufferOp op) {
      imports.emplace(half.getName(), op.getPeerFunc());
      imports.emplace(op.getPeerFunc(), half.getName());
    });
  }
  std::vector<Pair> pairs;
  for (const auto [index, first] : llvm::enumerate(halves)) {
    for (FuncOp second : llvm::drop_begin(halves, index + 1)) {
      const bool are_tied =
          halves.size() == 2 || imports.contains({first.getName(), second.getName()});
      if (are_tied && stated_core(first) != stated_core(second)) pairs.emplace_back(first, second);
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

model::BlockShape block_shape(llvm::ArrayRef<FuncOp> parts, bool is_a5) {
  switch (pto::cores_for(parts)) {
    case pto::Cores::Vector: return {CoreKind::Vector};
    case pto::Cores::Cube: return {CoreKind::Cube};
    case pto::Cores::Unsplit: return {CoreKind::Whole};
    case pto::Cores::Both: break;
  }
  const Survey survey(parts);
  // On the 950, a tile that is not split goes to the first vector core, and the second sits out.
  const bool needs_one = is_a5 && survey.uses_queues && !survey.splits_tiles;
  return {CoreKind::Cube, needs_one ? 1 : 2};
}

std::optional<CoreKind> stated_core(mlir::Operation* op) { return to_model(pto::stated_core(op)); }

std::optional<CoreKind> implied_core(mlir::Operation* op) {
  return to_model(pto::implied_core(op));
}

}  // namespace tw::interpreter
