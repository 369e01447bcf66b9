// Which kind of core runs a line. CANN compiles a file once for each kind, and neither has the
// other's instructions, so the preprocessor must keep them apart. The guards stand inside a
// function, since the host's pass needs its name too.

#include <set>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {
namespace {

using pto::KernelKind;

/// The kinds of core that a function's own operations are for.
std::set<KernelKind> cores_within(mlir::Operation* function) {
  std::set<KernelKind> working;
  std::set<KernelKind> waiting;
  function->walk([&](mlir::Operation* op) {
    if (pto::stated_core(op)) working = {KernelKind::Cube, KernelKind::Vector};
    if (const std::optional<KernelKind> core = guarded_core(op)) {
      (pto::instruction_of(op) != nullptr ? working : waiting).insert(*core);
    }
  });
  // Its callees may be for the other kind.
  const bool calls =
      function->walk([](mlir::func::CallOp) { return mlir::WalkResult::interrupt(); })
          .wasInterrupted();
  if (calls) return {KernelKind::Cube, KernelKind::Vector};
  return working.empty() ? waiting : working;
}

}  // namespace

std::optional<KernelKind> guarded_core(mlir::Operation* op) {
  const bool gives_scalar = pto::instruction_of(op) != nullptr && op->getNumResults() != 0;
  return gives_scalar ? std::nullopt : pto::implied_core(op);
}

llvm::StringRef macro_of(KernelKind core) {
  return core == KernelKind::Cube ? "__DAV_CUBE__" : "__DAV_VEC__";
}

void emit_for_cores(Emitter& to, mlir::Operation* scope, llvm::function_ref<void()> finish) {
  std::optional<KernelKind> own = pto::stated_core(scope);
  if (own && to.core && own != to.core) return;
  if (!own && !to.core) {
    const std::set<KernelKind> cores = cores_within(scope);
    to.is_mixed = to.is_mixed || cores.size() == 2;
    // A result must be computed on whichever core asks for it.
    const bool has_results = scope->getRegion(0).front().back().getNumOperands() != 0;
    if (cores.size() == 1 && !has_results) own = *cores.begin();
    if (cores.size() == 1 && has_results) to.is_mixed = true;
  }
  const auto emit_body = [&] {
    const bool needs_one = to.file.is_a5() && pto::is_for_first_vector_core(scope);
    if (needs_one) to.lines.open("if (" + to.file.language.subblock().text + " == 0)");
    to.emit(scope->getRegion(0).front());
    finish();
    if (needs_one) to.lines.close();
  };
  if (!own || to.core) {
    emit_body();
    return;
  }

  to.core = own;
  to.file.language.begin_core(to, *own);
  emit_body();
  to.file.language.end_core(to, *own);
  to.core.reset();
}

}  // namespace tw::ascend::emit
