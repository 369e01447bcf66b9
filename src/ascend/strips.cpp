#include "ascend/strips.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Iterators.h>

#include "ascend/legalize.h"
#include "ascend/lowering.h"
#include "ir/tile/kernel.h"

namespace tw::ascend {
namespace {

using mlir::Operation;
using mlir::func::FuncOp;

/// What `strips_attribute` holds on the operations of a chain: whether it is the last, which alone
/// has a buffer.
std::optional<bool> ends_chain(Operation* op) {
  const auto mark = op != nullptr ? op->getAttrOfType<mlir::BoolAttr>(strips_attribute) : nullptr;
  return mark ? std::optional(mark.getValue()) : std::nullopt;
}

/// The operations that one loop computes, and what they read from outside it.
struct Chain {
  explicit Chain(Operation* last) { add(last); }

  void add(Operation* op) {
    if (steps.contains(op)) return;
    for (const Value operand : op->getOperands()) {
      if (ends_chain(operand.getDefiningOp()) == false) {
        add(operand.getDefiningOp());
      } else {
        inputs.insert(operand);
      }
    }
    steps.insert(op);
  }

  Value result() const { return steps.back()->getResult(0); }

  /// Whether an input reaches nothing but the result. Only a step that reads one can be in two
  /// chains.
  bool consumes(Value input) const {
    const auto is_step = [&](Operation* op) { return steps.contains(op); };
    return llvm::all_of(input.getUsers(), [&](Operation* user) {
      return is_step(user) && (user == steps.back() || llvm::all_of(user->getUsers(), is_step));
    });
  }

  llvm::SetVector<Operation*> steps;
  llvm::SetVector<Value> inputs;
};

/// An input with a buffer of its own that the result can take over, or null.
Value find_spare_input(const Chain& chain) {
  Value result = chain.result();
  if (!ends_chain(result.getDefiningOp())) return {};
  for (Value input : chain.inputs) {
    Operation* maker = input.getDefiningOp();
    if (input.getType() == result.getType() && input.getParentBlock() == result.getParentBlock() &&
        (llvm::isa_and_present<tile::LoadOp>(maker) || ends_chain(maker)) &&
        chain.consumes(input)) {
      return input;
    }
  }
  return {};
}

/// How an input is passed to a strip: as the scalar, column or row that it repeats, or else as the
/// strip's part of it.
std::pair<Repeats, Value> source_of(Value input) {
  if (auto splat = input.getDefiningOp<tile::SplatOp>())
    return {Repeats::Scalar, splat.getSource()};
  auto broadcast = input.getDefiningOp<tile::BroadcastOp>();
  const bool is_matrix = broadcast && tile::shape_of(input).back() != 1;
  const Repeats repeats = is_matrix ? find_repeats(broadcast) : Repeats::None;
  if (repeats == Repeats::None || repeats == Repeats::Scalar) return {Repeats::None, input};
  return {repeats, broadcast.getSource()};
}

/// Adds an input's parameter to the function of a strip, and returns the strip's part of the input.
Value add_input(mlir::OpBuilder& ops, mlir::Location place, Value input, Extents strip) {
  mlir::Block* body = ops.getBlock();
  const mlir::Type element = tile::element_of(input.getType());
  const auto matrix = [&](int64_t rows, int64_t cols) {
    return tile::TileType::get({rows, cols}, element);
  };
  const tile::TileType type = matrix(strip.rows, strip.cols);
  const Repeats repeats = source_of(input).first;
  if (repeats == Repeats::None) return body->addArgument(type, place);
  if (repeats == Repeats::Scalar) {
    return tile::SplatOp::create(ops, place, type, body->addArgument(element, place));
  }

  // A column is a dense row in its buffer, so both are sliced as rows.
  const bool is_column = repeats == Repeats::RowValues;
  const Extents all = layout_of(tile::shape_of(input));
  const int64_t lanes = is_column ? strip.rows : strip.cols;
  Value line = body->addArgument(matrix(1, is_column ? all.rows : all.cols), place);
  if (line.getType() != matrix(1, lanes)) {
    const Value zero = tile::ConstantOp::create(ops, place, ops.getI64IntegerAttr(0));
    line = tile::SliceOp::create(ops, place, matrix(1, lanes), line,
                                 Values{zero, body->getArgument(is_column ? 0 : 1)});
  }
  if (is_column) line = tile::ReshapeOp::create(ops, place, matrix(lanes, 1), line);
  return tile::BroadcastOp::create(ops, place, type, line);
}

/// A legal function that does the chain on one strip. It takes the strip's first row and column,
/// then the inputs. It stays in the kernel, because the lowering's tables go on naming its values.
FuncOp outline(const Chain& chain, Extents strip, chip::Family family) {
  mlir::OpBuilder ops(chain.steps.back());
  const mlir::Location place = chain.result().getLoc();
  auto function = FuncOp::create(ops, place, "strip", ops.getFunctionType({}, {}));
  mlir::Block* body = function.addEntryBlock();
  body->addArguments({ops.getI64Type(), ops.getI64Type()}, {place, place});
  ops.setInsertionPointToEnd(body);

  mlir::IRMapping parts;
  for (const Value input : chain.inputs) parts.map(input, add_input(ops, place, input, strip));
  for (Operation* step : chain.steps) {
    Operation* copy = ops.clone(*step, parts);
    copy->removeAttr(strips_attribute);
    Value part = copy->getResult(0);
    part.setType(tile::TileType::get({strip.rows, strip.cols}, tile::element_of(part.getType())));
  }
  mlir::func::ReturnOp::create(ops, place, parts.lookup(chain.result()));
  legalize(function, family);
  tile::simplify(function);
  return function;
}

/// Lowers a grid of equal strips, `count` of them from the lane at `first`.
void lower_strips(Lowering& to, const Chain& chain, Extents strip, Extents first, Extents count) {
  if (strip.rows * strip.cols * count.rows * count.cols == 0) return;
  mlir::Block& body = outline(chain, strip, to.chip().family()).front();
  to.for_each_position(to.indices({count.rows, count.cols}), [&](llvm::ArrayRef<Value> at) {
    const Value row = to.add(to.mul(at[0], to.index(strip.rows)), to.index(first.rows));
    const Value col = to.add(to.mul(at[1], to.index(strip.cols)), to.index(first.cols));
    to.bind(body.getArgument(0), row);
    to.bind(body.getArgument(1), col);
    for (const auto [given, input] :
         llvm::zip_equal(body.getArguments().drop_front(2), chain.inputs)) {
      const auto [repeats, source] = source_of(input);
      to.bind(given,
              repeats == Repeats::None ? to.subview(to[source], row, col, strip) : to[source]);
    }
    lower_block(to, body);
    to.copy(to.subview(to[chain.result()], row, col, strip),
            to[body.getTerminator()->getOperand(0)]);
  });
}

}  // namespace

bool is_large(Value value) {
  const auto type = llvm::dyn_cast<tile::TileType>(value.getType());
  return type && type.getNumElements() > strip_lanes;
}

void mark_chains(FuncOp kernel) {
  // For each marked operation, the last of its chain.
  llvm::DenseMap<Operation*, Operation*> ends;
  const auto is_splat = [](Value tile) { return tile.getDefiningOp<tile::SplatOp>(); };
  kernel->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([&](Operation* op) {
    if (!tile::is_lanewise(op) || !is_large(op->getResult(0)) || op->use_empty() ||
        llvm::all_of(op->getOperands(), is_splat)) {
      return;
    }
    // Rather than keep a wider copy of a loaded tile, each chain makes its own.
    const bool may_repeat = llvm::isa<tile::CastOp>(op) &&
                            llvm::isa_and_present<tile::LoadOp>(op->getOperand(0).getDefiningOp());
    Operation* end = ends.lookup(*op->user_begin());
    const bool is_inner = llvm::all_of(op->getUsers(), [&](Operation* user) {
      return user->getBlock() == op->getBlock() && ends.contains(user) &&
             (may_repeat || ends.at(user) == end);
    });
    ends[op] = is_inner ? end : op;
    op->setAttr(strips_attribute, mlir::BoolAttr::get(op->getContext(), !is_inner));
  });
}

void lower_in_strips(Lowering& to, Operation* op) {
  if (ends_chain(op) == false) return;
  const Chain chain(op);
  if (const Value spare = find_spare_input(chain)) {
    to.bind(chain.result(), to[spare]);
  } else {
    to.define(chain.result());
  }
  const auto [rows, cols] = layout_of(tile::shape_of(chain.result()));
  if (cols > strip_lanes) {
    const int64_t rest = cols % strip_lanes;
    lower_strips(to, chain, {1, strip_lanes}, {}, {rows, cols / strip_lanes});
    lower_strips(to, chain, {1, rest}, {0, cols - rest}, {rows, 1});
  } else {
    const int64_t band = strip_lanes / padded_for_strips(cols);
    const int64_t rest = rows % band;
    lower_strips(to, chain, {band, cols}, {}, {rows / band, 1});
    lower_strips(to, chain, {rest, cols}, {rows - rest, 0}, {1, 1});
  }
}

}  // namespace tw::ascend
