#include "ascend/cube/pieces.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Iterators.h>

#include "ascend/cube/cube_builder.h"
#include "ascend/cube/sums.h"

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
namespace scf = mlir::scf;

/// Pieces are whole fractals of any type.
constexpr int64_t unit = 32;

struct Rectangle {
  Extents corner;
  Extents extents;

  bool operator==(const Rectangle&) const = default;
};

Extents flipped(Extents extents) { return {extents.cols, extents.rows}; }
Extents extents_of(Value tile) { return matrix_of(shape_of(tile)); }
int64_t halved(int64_t length) { return llvm::divideCeilSigned(length, 2 * unit) * unit; }

int64_t bytes_of(Extents extents, ElementType type) {
  const Extents whole = padded(extents, type);
  return whole.rows * whole.cols * size_of(type);
}

/// The offsets and the shape with which an access reaches one rectangle of its tile.
std::pair<Values, llvm::SmallVector<int64_t>> narrowed(TileOps& build, const Access& access,
                                                       Values starts, const Rectangle& part) {
  llvm::SmallVector<int64_t> shape(access.shape);
  const auto narrow = [&](size_t axis, int64_t skipped, int64_t extent) {
    if (skipped != 0) starts[axis] = build.make<AddOp>(starts[axis], build.index(skipped));
    shape[axis] = extent;
  };
  if (access.row_axis) narrow(*access.row_axis, part.corner.rows, part.extents.rows);
  narrow(shape.size() - 1, part.corner.cols, part.extents.cols);
  return {starts, shape};
}

/// Builds rectangles of tiles, as matrices, before one operation. A failure gives null, and leaves
/// only unused operations behind.
class Cutter {
 public:
  using MayRepeat = llvm::function_ref<bool(Operation*)>;

  Cutter(Operation* place, MayRepeat may_repeat) : build_(place), may_repeat_(may_repeat) {}

  Value piece(Value tile, const Rectangle& part) {
    for (const auto& [other, made] : pieces_.lookup(tile)) {
      if (other == part) return made;
    }
    Operation* op = tile.getDefiningOp();
    Value made = op != nullptr ? build_piece(op, tile, part) : Value();
    if (!made && is_outside_loops(tile)) made = piece_of_whole(tile, part);
    pieces_[tile].emplace_back(part, made);
    return made;
  }

 private:
  /// A small tile may as well stay whole, and so may a row or a column.
  Value piece_of_whole(Value tile, const Rectangle& part) {
    const Extents all = extents_of(tile);
    if (part.extents == all && shape_of(tile).size() == 2) return tile;
    if (std::min(all.rows, all.cols) != 1) return {};
    const auto type =
        TileType::get({part.extents.rows * part.extents.cols}, element_of(tile.getType()));
    const Value line = build_.reshape(tile, {all.rows * all.cols});
    const Value first = build_.index(part.corner.rows + part.corner.cols);
    return build_.reshape(build_.make<SliceOp>(type, line, first),
                          {part.extents.rows, part.extents.cols});
  }

  Value piece_of_iota(IotaOp op, const Rectangle& part, TileType type) {
    const size_t rank = op.getType().getRank();
    const bool counts_cols = op.getAxis() + 1 == rank;
    if (!counts_cols && rank != 2) return {};
    const Value counter = at(op).make<IotaOp>(type, counts_cols ? 1 : 0);
    const int64_t first = counts_cols ? part.corner.cols : part.corner.rows;
    return first == 0 ? counter : build_.make<AddOp>(counter, build_.full(type, first));
  }

  Value build_piece(Operation* op, Value tile, const Rectangle& part) {
    const auto type =
        TileType::get({part.extents.rows, part.extents.cols}, element_of(tile.getType()));
    if (const std::optional<Access> load = access_of(op)) return piece_of_load(*load, part, type);
    if (auto iota = llvm::dyn_cast<IotaOp>(op)) return piece_of_iota(iota, part, type);
    if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
      return piece_of_loop(loop, llvm::cast<mlir::OpResult>(tile).getResultNumber(), part);
    }
    if (const Factor factor = factor_of(tile); factor.source != tile) {
      if (!factor.is_transposed) return piece(factor.source, part);
      const Value source = piece(factor.source, {flipped(part.corner), flipped(part.extents)});
      return source ? at(op).make<TransposeOp>(type, source, Shape{1, 0}) : Value();
    }

    Values operands;
    if (auto product = llvm::dyn_cast<MatmulOp>(op)) {
      const int64_t depth = extents_of(product.getLhs()).cols;
      operands = {piece(product.getLhs(), {{part.corner.rows, 0}, {part.extents.rows, depth}}),
                  piece(product.getRhs(), {{0, part.corner.cols}, {depth, part.extents.cols}}),
                  piece(product.getAcc(), part)};
    } else if (llvm::isa<SplatOp>(op)) {
      operands = {scalar(op->getOperand(0))};
    } else if (llvm::isa<BroadcastOp>(op) && shape_of(tile).size() == 2) {
      Rectangle source = part;
      const Extents given = extents_of(op->getOperand(0));
      if (given.rows == 1) source = {{0, source.corner.cols}, {1, source.extents.cols}};
      if (given.cols == 1) source = {{source.corner.rows, 0}, {source.extents.rows, 1}};
      operands = {piece(op->getOperand(0), source)};
    } else if (is_lanewise(op)) {
      for (const Value operand : op->getOperands()) operands.push_back(piece(operand, part));
    } else {
      return {};
    }
    return copy(op, operands, type);
  }

  Value piece_of_load(const Access& load, const Rectangle& part, TileType type) {
    Values starts = llvm::map_to_vector<5>(load.starts, [&](Value start) { return scalar(start); });
    const Value pad = scalar(load.op->getOperands().back());
    const Value tensor = scalar(load.tensor);
    if (!may_repeat_(load.op) || !tensor || !pad || llvm::is_contained(starts, Value())) return {};
    const auto [first, shape] = narrowed(at(load.op), load, starts, part);
    const Value lanes =
        build_.make<LoadOp>(TileType::get(shape, type.getElementType()), tensor, first, pad);
    return build_.reshape(lanes, type.getShape());
  }

  /// A loop that carries only this piece.
  Value piece_of_loop(scf::ForOp op, unsigned position, const Rectangle& part) {
    const Values operands{scalar(op.getLowerBound()), scalar(op.getUpperBound()),
                          scalar(op.getStep()), piece(op.getInitArgs()[position], part)};
    if (llvm::is_contained(operands, Value())) return {};
    auto loop =
        at(op).make<scf::ForOp>(operands[0], operands[1], operands[2], operands[3],
                                [](mlir::OpBuilder&, mlir::Location, Value, mlir::ValueRange) {});
    loop->setDiscardableAttrs(op->getDiscardableAttrDictionary());

    Cutter body = *this;
    body.loops_.push_back(op);
    body.build_.ops.setInsertionPointToEnd(loop.getBody());
    body.scalars_.map(op.getInductionVar(), loop.getInductionVar());
    body.pieces_[op.getRegionIterArg(position)].emplace_back(part, loop.getRegionIterArg(0));
    const Value next = body.piece(op.getYieldedValues()[position], part);
    body.at(op).make<scf::YieldOp>(next ? next : Value(loop.getRegionIterArg(0)));
    return next ? loop.getResult(0) : Value();
  }

  /// A scalar or a tensor from inside a loop is computed again in its copy.
  Value scalar(Value value) {
    if (const Value made = scalars_.lookupOrNull(value)) return made;
    if (is_outside_loops(value)) return value;
    Operation* op = value.getDefiningOp();
    if (op == nullptr || op->getNumRegions() != 0 || llvm::isa<ItemOp>(op) ||
        (reads_tensor(op) && !may_repeat_(op))) {
      return {};
    }
    const Value made =
        copy(op, llvm::map_to_vector<5>(op->getOperands(), [&](Value v) { return scalar(v); }),
             value.getType());
    if (made) scalars_.map(value, made);
    return made;
  }

  Value copy(Operation* op, const Values& operands, mlir::Type type) {
    if (llvm::is_contained(operands, Value())) return {};
    Operation* made = build_.ops.clone(*op);
    made->setOperands(operands);
    made->getResult(0).setType(type);
    return made->getResult(0);
  }

  bool is_outside_loops(Value value) const {
    return llvm::all_of(loops_,
                        [&](scf::ForOp loop) { return loop.isDefinedOutsideOfLoop(value); });
  }

  TileOps& at(Operation* op) {
    build_.location = op->getLoc();
    return build_;
  }

  TileOps build_;
  MayRepeat may_repeat_;
  /// Those that are being copied.
  llvm::SmallVector<scf::ForOp> loops_;
  mlir::IRMapping scalars_;
  llvm::DenseMap<Value, llvm::SmallVector<std::pair<Rectangle, Value>, 1>> pieces_;
};

/// Whether a value comes from products, and whether the vector core has more to do on the way.
struct Origin {
  bool has_product = false;
  bool has_vector_work = false;
  llvm::DenseSet<Value> seen;

  /// `is_last` holds until a sum is reached.
  void visit(Value value, bool is_last) {
    Operation* op = value.getDefiningOp();
    if (op == nullptr || !is_tile(value) || is_zero(value) || !seen.insert(value).second) return;
    if (auto product = llvm::dyn_cast<MatmulOp>(op)) {
      has_product = true;
      visit(product.getAcc(), false);
    } else if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
      const unsigned position = llvm::cast<mlir::OpResult>(value).getResultNumber();
      visit(loop.getInitArgs()[position], false);
      visit(loop.getYieldedValues()[position], false);
    } else if (const Value source = is_last ? before_fixpipe(op) : Value()) {
      visit(source, true);
    } else if (repeated_row(value) != nullptr) {
      has_vector_work |= std::exchange(has_bias_, true);
    } else {
      const auto is_row = [](Value operand) { return repeated_row(operand) != nullptr; };
      has_vector_work |= !llvm::isa<AddOp>(op) || llvm::none_of(op->getOperands(), is_row);
      for (const Value operand : op->getOperands()) visit(operand, false);
    }
  }

 private:
  bool has_bias_ = false;
};

/// Whether each lane of a load reaches only the lane that is stored to the same element.
bool reads_in_place(Operation* op, const Access& store) {
  const std::optional<Access> load = access_of(op);
  if (!load || load->tensor != store.tensor || load->starts != store.starts ||
      load->shape != store.shape) {
    return false;
  }
  llvm::SetVector<Value> reached;
  reached.insert(op->getResult(0));
  for (size_t i = 0; i < reached.size(); ++i) {
    for (mlir::OpOperand& use : reached[i].getUses()) {
      Operation* user = use.getOwner();
      auto product = llvm::dyn_cast<MatmulOp>(user);
      if (is_lanewise(user) || (product && &use == &product.getAccMutable())) {
        reached.insert(user->getResult(0));
      } else if (auto loop = llvm::dyn_cast<scf::ForOp>(user)) {
        reached.insert(loop.getTiedLoopRegionIterArg(&use));
        reached.insert(loop.getTiedLoopResult(&use));
      } else if (llvm::isa<scf::YieldOp>(user)) {
        reached.insert(user->getParentOp()->getResult(use.getOperandNumber()));
      } else if (!writes_tensor(user)) {
        return false;
      }
    }
  }
  return true;
}

/// Each piece is stored before the next is loaded, which must not change what that reads.
bool may_load_again(Operation* load, const Access& store, bool may_alias) {
  const Value tensor = load->getOperand(0);
  if (!may_change(tensor, may_alias)) return true;
  Operation* first = store.op->getBlock()->findAncestorOpInBlock(*load);
  if (first == nullptr || may_change_between(first, store.op, tensor, may_alias)) return false;
  return !overlap(tensor, store.tensor, may_alias) || reads_in_place(load, store);
}

void cut_store(const Access& store, const chip::Buffers& buffers, bool may_alias) {
  const Value value = store.op->getOperands().back();
  Origin origin;
  origin.visit(value, true);
  const Extents whole = store.extents();
  const auto bytes = [](Extents extents) { return bytes_of(extents, ElementType::I32); };
  const int64_t room = origin.has_vector_work ? buffers.unified / 3 : buffers.l0c;
  if (!origin.has_product || bytes_of(whole, ElementType::F32) <= room) return;
  Extents step = whole;
  while (bytes(step) > room) {
    int64_t& longer = step.rows >= step.cols ? step.rows : step.cols;
    longer = halved(longer);
  }

  // All pieces are built before any store, which would be in the way of their loads.
  llvm::SmallVector<std::tuple<Rectangle, Value, Operation*>> pieces;
  for (int64_t row = 0; row < whole.rows; row += step.rows) {
    for (int64_t col = 0; col < whole.cols; col += step.cols) {
      const Rectangle part{
          {row, col},
          {std::min(step.rows, whole.rows - row), std::min(step.cols, whole.cols - col)}};
      const auto may_repeat = [&](Operation* load) {
        return may_load_again(load, store, may_alias);
      };
      const Value piece = Cutter(store.op, may_repeat).piece(value, part);
      if (!piece) return;
      pieces.emplace_back(part, piece, store.op->getPrevNode());
    }
  }
  for (const auto& [part, piece, last] : pieces) {
    TileOps build(store.op);
    build.ops.setInsertionPointAfter(last);
    auto [operands, shape] = narrowed(build, store, store.starts, part);
    operands.insert(operands.begin(), store.tensor);
    operands.push_back(build.reshape(piece, shape));
    build.ops.clone(*store.op)->setOperands(operands);
  }
  store.op->erase();
}

/// Two pairs of panels fit into L1 afterwards, so that one loads while the other is multiplied.
void cut_depth(MatmulOp op, const chip::Buffers& buffers, bool may_alias) {
  const auto [rows, depth] = extents_of(op.getLhs());
  const int64_t cols = extents_of(op.getRhs()).cols;
  const ElementType type = element_type_of(op.getLhs());
  const auto bytes = [&](int64_t lanes) {
    return bytes_of({rows, lanes}, type) + bytes_of({lanes, cols}, type);
  };
  if (bytes(depth) < buffers.l1) return;
  int64_t step = depth;
  while (step > unit && 2 * bytes(step) >= buffers.l1) step = halved(step);

  const auto may_repeat = [&](Operation* load) {
    const Value tensor = load->getOperand(0);
    return !may_change(tensor, may_alias) ||
           (load->getBlock() == op->getBlock() && !may_change_between(load, op, tensor, may_alias));
  };
  Cutter cutter(op, may_repeat);
  Value sum = op.getAcc();
  for (int64_t done = 0; done < depth; done += step) {
    const int64_t lanes = std::min(step, depth - done);
    const Value lhs = cutter.piece(op.getLhs(), {{0, done}, {rows, lanes}});
    const Value rhs = cutter.piece(op.getRhs(), {{done, 0}, {lanes, cols}});
    if (!lhs || !rhs) return;
    sum = TileOps(op).make<MatmulOp>(lhs, rhs, sum);
  }
  op.getResult().replaceAllUsesWith(sum);
  op.erase();
}

/// Merging equal operations here would keep a panel in L1 from one piece to the next.
void remove_unused(mlir::func::FuncOp kernel) {
  kernel->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](Operation* op) {
    if (mlir::isOpTriviallyDead(op)) op->erase();
  });
}

}  // namespace

void cut_into_pieces(mlir::func::FuncOp kernel, const chip::Chip& chip, bool may_alias) {
  const chip::Buffers& buffers = chip.architecture->buffers;
  llvm::SmallVector<Access> stores;
  kernel.walk([&](Operation* op) {
    if (const std::optional<Access> access = access_of(op); access && writes_tensor(op))
      stores.push_back(*access);
  });
  for (const Access& store : stores) cut_store(store, buffers, may_alias);
  remove_unused(kernel);

  llvm::SmallVector<MatmulOp> products;
  kernel.walk([&](MatmulOp op) { products.push_back(op); });
  for (const MatmulOp op : products) cut_depth(op, buffers, may_alias);
  remove_unused(kernel);
}

}  // namespace tw::ascend::cube
