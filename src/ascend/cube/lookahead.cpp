#include "ascend/cube/lookahead.h"

#include <llvm/ADT/SetVector.h>

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
using mlir::scf::ForOp;

class Finder {
 public:
  Finder(ForOp loop, const Sums& sums, const Placement& placement, bool may_alias)
      : loop_(loop), sums_(sums), placement_(placement), may_alias_(may_alias) {}

  std::optional<Lookahead> find() const {
    const auto hint = loop_->getAttrOfType<mlir::IntegerAttr>(buffers_attribute);
    if (!hint || hint.getInt() < 2) return std::nullopt;
    for (const Sum& sum : sums_.all()) {
      Operation* last = sum.result.getDefiningOp();
      llvm::SetVector<Operation*> steps;
      if (last->getParentOp() != loop_ || !only_goes_to_vector_cores(sum) || !waits_after(last) ||
          !add_steps(sum.result, sum, steps)) {
        continue;
      }
      Lookahead found{&sum, steps.takeVector()};
      llvm::sort(found.steps, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
      return found;
    }
    return std::nullopt;
  }

 private:
  bool only_goes_to_vector_cores(const Sum& sum) const {
    const llvm::ArrayRef<Drain> drains = placement_.drains(sum);
    if (drains.size() != 1 || placement_.is_stored(sum) || sum.bias) return false;
    const Panel* panel = placement_.panel(drains.front().value);
    return panel == nullptr || panel->from != Panel::From::Sum;
  }

  bool waits_after(Operation* op) const {
    const auto is_received = [&](Value value) {
      const Panel* panel = placement_.panel(value);
      return panel != nullptr && panel->from == Panel::From::VectorCore;
    };
    while (op != nullptr && llvm::none_of(op->getResults(), is_received)) op = op->getNextNode();
    return op != nullptr;
  }

  /// Fails unless the cube core can make the value alone, for any trip and at any time.
  bool add_steps(Value value, const Sum& sum, llvm::SetVector<Operation*>& steps) const {
    ForOp loop = loop_;
    if (loop.isDefinedOutsideOfLoop(value)) return sums_.find(value) != &sum;
    Operation* op = value.getDefiningOp();
    if (op == nullptr) return value == loop.getInductionVar();
    if (!steps.insert(op)) return true;
    return is_independent(op, sum) && llvm::all_of(op->getOperands(), [&](Value operand) {
             return add_steps(operand, sum, steps);
           });
  }

  bool is_independent(Operation* op, const Sum& sum) const {
    if (op->getNumRegions() != 0 || placement_.meets_before(op)) return false;
    const Value value = op->getResult(0);
    if (!is_tile(value)) return mlir::isPure(op) && !placement_.is_handed_over(value);
    if (sums_.find(value) != nullptr) return sums_.find(value) == &sum;
    const Panel* panel = placement_.panel(value);
    if (panel == nullptr) return llvm::isa<TransposeOp, ReshapeOp>(op);
    const std::optional<Access> load = access_of(op);
    return load && load->is_always_direct() && !may_change(load->tensor, may_alias_) &&
           llvm::all_of(panel->uses,
                        [&](Panel::Use use) { return sums_.find(use.product) == &sum; });
  }

  ForOp loop_;
  const Sums& sums_;
  const Placement& placement_;
  bool may_alias_;
};

}  // namespace

Lookaheads find_lookaheads(mlir::func::FuncOp kernel, const Sums& sums, const Placement& placement,
                           bool may_alias) {
  Lookaheads found;
  kernel.walk([&](ForOp loop) {
    const auto is_inside = [&](const auto& other) { return loop->isAncestor(other.first); };
    if (llvm::any_of(found, is_inside)) return;
    if (std::optional<Lookahead> ahead = Finder(loop, sums, placement, may_alias).find()) {
      found[loop] = std::move(*ahead);
    }
  });
  return found;
}

}  // namespace tw::ascend::cube
