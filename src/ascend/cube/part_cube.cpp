// The cube core's instructions in its part.

#include <mlir/IR/Dominance.h>

#include "ascend/cube/part.h"
#include "ascend/tile_names.h"

namespace tw::ascend::cube {

using namespace tile;
using mlir::Operation;

void Part::defer(std::function<void(Lowering&)> step) {
  if (core_ != Core::Cube) return;
  Operation* placeholder =
      build_.make<mlir::UnrealizedConversionCastOp>(mlir::TypeRange(), mlir::ValueRange());
  work_.placeholders[placeholder] = std::move(step);
}

Part::Region Part::region_of(const Access& access) const {
  return {values_.lookup(access.tensor),
          llvm::map_to_vector<5>(access.starts, [&](Value start) { return values_.lookup(start); }),
          llvm::to_vector<5>(access.shape), access.row_axis};
}

/// Returns whether nothing of the operation is left for this core to copy.
bool Part::copy_cube_work(Operation* op) {
  if (!placement_.runs(Core::Cube, op)) return false;
  const bool is_cube = core_ == Core::Cube;
  if (const std::optional<Access> access = access_of(op)) {
    const Value matrix = writes_tensor(op) ? op->getOperands().back() : op->getResult(0);
    const auto biased =
        llvm::find_if(sums_.all(), [&](const Sum& sum) { return sum.bias == matrix; });
    if (biased == sums_.all().end()) {
      access_tensor(*access, matrix);
    } else if (is_cube) {
      defer([&work = work_, sum = &*biased, from = region_of(*access)](Lowering& to) {
        CubeBuilder(to).check_starts(from.lowered(to));
        work.biases[sum] =
            CubeBuilder(to).load_bias(from.lowered(to), element_type_of(sum->result));
      });
    }
    return is_cube;
  }
  if (!is_cube || !llvm::isa<MatmulOp, SplatOp>(op)) return false;
  if (auto product = llvm::dyn_cast<MatmulOp>(op)) {
    multiply(product);
  } else {
    start_sum(*sums_.find(op->getResult(0)));
  }
  return true;
}

void Part::start_sum(const Sum& sum) {
  values_.map(sum.start, truth(true));
  llvm::StringRef name = "sum";
  sum.result.getDefiningOp()->walk([&](MatmulOp product) {
    if (sums_.find(product) == &sum) name = name_or(product, name);
  });
  defer([&work = work_, &sum, name](Lowering& to) {
    SumBlocks blocks = CubeBuilder(to).allocate_sum(matrix_of(shape_of(sum.start)),
                                                    element_type_of(sum.start), name);
    if (sum.bias) {
      const Values& rows = work.biases[&sum];
      for (const auto [index, block] : llvm::enumerate(blocks))
        block.bias = rows[index % rows.size()];
    }
    work.blocks[&sum] = std::move(blocks);
  });
}

void Part::multiply(MatmulOp op) {
  defer([&work = work_, sum = sums_.find(op), lhs = factor_of(op.getLhs()),
         rhs = factor_of(op.getRhs()), is_empty = values_.lookup(op.getAcc())](Lowering& to) {
    CubeBuilder cube(to);
    const auto panel = [&](const Factor& factor) {
      return factor.is_transposed ? cube.transposed(to[factor.source]) : to[factor.source];
    };
    const Value left = panel(lhs);
    cube.multiply(work.blocks[sum], left, panel(rhs), to[is_empty]);
  });
  values_.map(op.getResult(), truth(false));
}

void Part::allocate_panel(Value source, const std::string& name) {
  defer([source, name](Lowering& to) {
    to.bind(source, CubeBuilder(to).allocate_panel(matrix_of(shape_of(source)),
                                                   element_type_of(source), name_or(source, name)));
  });
}

/// Zeros cost more than the load itself, so only those are written that may reach a result: all
/// along the depth, and on the other axis as far as the result is stored.
void Part::load_panel(Value source, const Region& from, bool checks_starts) {
  if (core_ != Core::Cube) return;
  const Extents extents = matrix_of(shape_of(source));
  const Extents whole = padded(extents, element_type_of(source));
  std::array needed{extents.rows, extents.cols};
  const llvm::ArrayRef<Panel::Use> uses = placement_.panel(source)->uses;
  const auto depth_axis = [](const Panel::Use& use) -> size_t {
    return use.is_lhs != use.is_transposed ? 1 : 0;
  };
  for (const Panel::Use& use : uses) {
    needed[depth_axis(use)] = depth_axis(use) == 0 ? whole.rows : whole.cols;
  }

  Panel::Use use = uses.front();
  std::optional<Region> stored;
  if (const std::optional<Access> store =
          access_of(placement_.only_store(*sums_.find(use.product)))) {
    const mlir::DominanceInfo dominance;
    const auto is_known = [&](Value start) {
      return source.getDefiningOp() && dominance.properlyDominates(start, source.getDefiningOp());
    };
    if (uses.size() == 1 && store->is_always_direct() && is_known(store->tensor) &&
        llvm::all_of(store->starts, is_known)) {
      stored = region_of(*store);
    }
  }
  defer([=, axis = 1 - depth_axis(use)](Lowering& to) {
    CubeBuilder cube(to);
    std::array counts{to.index(needed[0]), to.index(needed[1])};
    if (stored) counts[axis] = cube.inside(stored->lowered(to))[use.is_lhs ? 0 : 1];
    if (checks_starts) cube.check_starts(from.lowered(to));
    cube.load(to[source], from.lowered(to), counts);
  });
}

void Part::store_sum(const Drain& drain, const Region& to, bool adds, bool checks_starts) {
  defer([=, &work = work_, target = to](Lowering& lowering) {
    CubeBuilder cube(lowering);
    if (checks_starts) cube.check_starts(target.lowered(lowering));
    cube.store(work.blocks[drain.sum], target.lowered(lowering), drain.has_relu, adds);
  });
}

}  // namespace tw::ascend::cube
