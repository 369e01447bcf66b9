// Reduces a buffer by folding its second half onto its first until one repeat is left:
//
//   work[0 : half] = source[0 : half] + source[half : count]
//   while (left > one repeat) { work[0 : left - half] += work[half : left];  left = half }
//   trowsum work[0 : left]
//
// That takes a few long instructions, where the PTO library takes a barrier for each repeat, and it
// adds in the same order on every chip and in both kinds of C++. Integers have no instruction for
// the last step. They are folded down to a block, which the scalar unit finishes.

#include "ascend/local/lanes.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using enum chip::Opcode;
using tile::Combiner;

class Reduction {
 public:
  Reduction(Lowering& to, local::ReduceOp op)
      : to_(to),
        kind_(op.getKind()),
        source_(lanes_of(to, op.getSource())),
        work_(lanes_of(to, op.getWork())),
        element_(source_.element()),
        width_(lanes_per_block(element_) * (element_.isFloat() ? blocks_per_repeat : 1)) {}

  template <class T>
  T pick(T for_sum, T for_max, T for_min) const {
    if (kind_ == Combiner::Add) return for_sum;
    return kind_ == Combiner::Max ? for_max : for_min;
  }
  Opcode fold_opcode() const { return pick(TAdd, TMax, TMin); }
  Opcode row_opcode() const { return pick(TRowSum, TRowMax, TRowMin); }

  Value identity() const {
    if (kind_ == Combiner::Add) return to_.number(element_, 0);
    const bool is_lowest = kind_ == Combiner::Max;
    if (element_.isFloat()) {
      return to_.constant(to_.ops().getFloatAttr(element_, is_lowest ? -HUGE_VAL : HUGE_VAL));
    }
    const int64_t bits = element_.getIntOrFloatBitWidth();
    return to_.number(element_, is_lowest ? llvm::minIntN(bits) : llvm::maxIntN(bits));
  }

  /// The count is at least 1.
  Value reduce(Value count) {
    Value left = fold_source(count);
    if (to_.bounds().max(left) > width_) left = fold_work(left);
    return element_.isFloat() ? finish_repeat(left) : finish_block(left);
  }

 private:
  Value round_down(Value lanes, int64_t unit) {
    return to_.mul(to_.compute<arith::DivSIOp>(lanes, to_.index(unit)), to_.index(unit));
  }

  /// Rounded up to the width, so that the second half is aligned and is not the longer.
  Value half_of(Value lanes) {
    const Value pairs = to_.compute<arith::DivSIOp>(to_.add(lanes, to_.index((2 * width_) - 1)),
                                                    to_.index(2 * width_));
    return to_.mul(pairs, to_.index(width_));
  }

  void fold(Lanes from, Value half, Value rest) {
    to_.emit(fold_opcode(),
             Values{first(to_, from, rest), first(to_, advanced(to_, from, half), rest),
                    first(to_, work_, rest)});
  }

  /// Returns how many lanes of `work` that leaves.
  Value fold_source(Value count) {
    const Value half = Lowering::named(half_of(count), "half");
    const Value left = Lowering::named(to_.min(half, count), "left");
    const Value rest = Lowering::named(to_.sub(count, left), "rest");
    if (source_.tile != work_.tile || source_.offset != work_.offset) {
      // Lanes with no partner are copied, from the start of their block. That comes first, so that
      // the fold can write over those that do have one.
      const Value start = Lowering::named(round_down(rest, lanes_per_block(element_)), "paired");
      const Value unpaired = Lowering::named(to_.sub(left, start), "unpaired");
      if_any(to_, unpaired, [&] {
        const Lanes from = advanced(to_, source_, start);
        copy_lanes(to_, advanced(to_, work_, start), from, unpaired);
      });
    }
    if_any(to_, rest, [&] { fold(source_, half, rest); });
    return left;
  }

  Value fold_work(Value lanes) {
    const auto leave_empty = [](mlir::OpBuilder&, mlir::Location, mlir::ValueRange) {};
    auto loop = to_.create<scf::WhileOp>(lanes.getType(), lanes, leave_empty, leave_empty);
    const mlir::OpBuilder::InsertionGuard guard(to_.ops());
    const int64_t most = to_.bounds().max(lanes);

    to_.ops().setInsertionPointToEnd(loop.getBeforeBody());
    const Value tested = Lowering::named(loop.getBeforeArguments()[0], "left");
    to_.create<scf::ConditionOp>(to_.less(to_.index(width_), tested), tested);

    to_.ops().setInsertionPointToEnd(loop.getAfterBody());
    const Value left = Lowering::named(loop.getAfterArguments()[0], "left");
    to_.bounds().assume_range(left, width_ + 1, most);
    const Value half = Lowering::named(half_of(left), "half");
    fold(work_, half, Lowering::named(to_.sub(left, half), "rest"));
    to_.create<scf::YieldOp>(half);
    return Lowering::named(loop.getResult(0), "left");
  }

  Value finish_repeat(Value left) {
    const Value result = first(to_, work_, to_.index(1));
    // The library's function takes a scratch tile, which it leaves alone for one repeat.
    to_.emit(row_opcode(), {first(to_, work_, left, width_), result, result});
    return lane(to_.index(0));
  }

  Value finish_block(Value left) {
    return to_.accumulate(left, identity(), [&](Value index, Value total) {
      const Value next = lane(index);
      if (kind_ == Combiner::Add) return to_.add(total, next);
      return kind_ == Combiner::Max ? to_.compute<arith::MaxSIOp>(total, next)
                                    : to_.compute<arith::MinSIOp>(total, next);
    });
  }

  Value lane(Value index) {
    return to_.create<pto::TGetValOp>(element_, work_.tile, advanced(to_, work_, index).offset);
  }

  Lowering& to_;
  Combiner kind_;
  Lanes source_;
  Lanes work_;
  mlir::Type element_;
  /// The most lanes that the last step takes.
  int64_t width_;
};

}  // namespace

void lower(Lowering& to, local::ReduceOp op) {
  Reduction reduction(to, op);
  const ElementType held = local::element_type_of(op);
  if (is_unsigned(held) && op.getKind() != Combiner::Add) {
    refuse_local(op,
                 cat("it orders signed lanes, not ", to_string(held), "; cast the buffer first"));
  }
  require_instruction(to, op, reduction.fold_opcode(), lane_element(held));
  if (is_float(held)) require_instruction(to, op, reduction.row_opcode(), held);

  const Value count = to[op.getCount()];
  const auto reduce = [&] { return reduction.reduce(count); };
  const Value lane = to.value_if(to.less(to.index(0), count), reduce, reduction.identity());
  to.bind(op, Lowering::named(to.lane_to_scalar(lane, held), reduction.pick("sum", "max", "min")));
}

}  // namespace tw::ascend
