#include "ascend/cube/slices.h"

#include "ascend/cube/access.h"

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;

/// Fixed offsets need no clamping. A slice of columns alone stands in nobody's way.
bool is_fixed_slice_of_rows(Operation* op) {
  auto slice = llvm::dyn_cast<SliceOp>(op);
  return slice &&
         shape_of(slice.getSource()).drop_back() != shape_of(slice.getResult()).drop_back() &&
         llvm::all_of(slice.getOffsets(),
                      [](Value each) { return constant_integer(each).has_value(); });
}

/// Makes each slice of this operation's result by a copy of the operation, in its place.
void make_slices_apart(Operation* op) {
  TileOps build(op);
  for (Operation* user : llvm::to_vector(op->getUsers())) {
    auto slice = llvm::cast<SliceOp>(user);
    const Values offsets = llvm::map_to_vector<5>(slice.getOffsets(), [&](Value each) {
      return build.index(constant_integer(each).value_or(0));
    });
    Values operands(op->getOperands());
    for (const auto [index, operand] : llvm::enumerate(operands)) {
      if (is_tile(operand)) {
        const auto type = TileType::get(shape_of(slice.getResult()), element_of(operand.getType()));
        operand = build.make<SliceOp>(type, operand, offsets);
      } else if (llvm::isa<LoadOp>(op) && index >= 1 && index <= offsets.size()) {
        operand = build.make<AddOp>(operand, offsets[index - 1]);
      }
    }
    Operation* copy = build.ops.clone(*op);
    copy->setOperands(operands);
    copy->getResult(0).setType(slice.getType());
    slice->replaceAllUsesWith(copy);
    slice.erase();
  }
  op->erase();
}

void store_sources_apart(StoreOp store) {
  auto concat = tile_of(store).getDefiningOp<ConcatOp>();
  if (!concat || concat.getAxis() + 1 == shape_of(concat.getResult()).size()) return;
  TileOps build(store);
  int64_t done = 0;
  for (const Value source : concat.getSources()) {
    Values starts(store.getIndices());
    starts[concat.getAxis()] = build.make<AddOp>(starts[concat.getAxis()], build.index(done));
    build.make<StoreOp>(store.getTensor(), starts, source);
    done += shape_of(source)[concat.getAxis()];
  }
  store.erase();
  if (concat->use_empty()) concat.erase();
}

}  // namespace

void access_parts_apart(mlir::func::FuncOp kernel) {
  llvm::SmallVector<Operation*> makers;
  llvm::SmallVector<StoreOp> stores;
  kernel.walk([&](Operation* op) {
    if (auto store = llvm::dyn_cast<StoreOp>(op)) stores.push_back(store);
    if (is_lanewise(op) || llvm::isa<LoadOp, SplatOp>(op)) makers.push_back(op);
  });
  for (const StoreOp store : stores) store_sources_apart(store);
  // Backwards, so that the slices which one step leaves are there for the next.
  for (Operation* op : llvm::reverse(makers)) {
    if (!op->use_empty() && llvm::all_of(op->getUsers(), is_fixed_slice_of_rows))
      make_slices_apart(op);
  }
}

}  // namespace tw::ascend::cube
