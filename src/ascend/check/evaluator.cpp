#include "ascend/check/evaluator.h"

#include <llvm/ADT/APInt.h>

#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using Op = Expr::Op;
using llvm::APInt;

constexpr size_t max_consulted = 64;

std::optional<APInt> fold_bits(Op op, const APInt& lhs, const APInt& rhs) {
  using llvm::APIntOps::RoundingSDiv;
  if (op >= Op::Div && op <= Op::RemUnsigned && rhs.isZero()) return std::nullopt;
  switch (op) {
    case Op::Add: return lhs + rhs;
    case Op::Sub: return lhs - rhs;
    case Op::Mul: return lhs * rhs;
    case Op::Div: return lhs.sdiv(rhs);
    case Op::Rem: return lhs.srem(rhs);
    case Op::FloorDiv: return RoundingSDiv(lhs, rhs, APInt::Rounding::DOWN);
    case Op::CeilDiv: return RoundingSDiv(lhs, rhs, APInt::Rounding::UP);
    case Op::DivUnsigned: return lhs.udiv(rhs);
    case Op::RemUnsigned: return lhs.urem(rhs);
    case Op::Min: return llvm::APIntOps::smin(lhs, rhs);
    case Op::Max: return llvm::APIntOps::smax(lhs, rhs);
    case Op::MinUnsigned: return llvm::APIntOps::umin(lhs, rhs);
    case Op::MaxUnsigned: return llvm::APIntOps::umax(lhs, rhs);
    case Op::And: return lhs & rhs;
    case Op::Or: return lhs | rhs;
    case Op::Xor: return lhs ^ rhs;
    case Op::ShiftLeft: return lhs.shl(rhs);
    case Op::ShiftRight: return lhs.ashr(rhs);
    case Op::ShiftRightUnsigned: return lhs.lshr(rhs);
    case Op::Equal: return APInt(1, lhs == rhs ? 1 : 0);
    case Op::Less: return APInt(1, lhs.slt(rhs) ? 1 : 0);
    case Op::LessUnsigned: return APInt(1, lhs.ult(rhs) ? 1 : 0);
    case Op::ZeroExtend: return lhs.zext(64);
    default: return lhs;
  }
}

/// The same operation for values that are not negative.
std::optional<Op> signed_form(Op op) {
  switch (op) {
    case Op::DivUnsigned: return Op::Div;
    case Op::RemUnsigned: return Op::Rem;
    case Op::MinUnsigned: return Op::Min;
    case Op::MaxUnsigned: return Op::Max;
    case Op::ShiftRightUnsigned: return Op::ShiftRight;
    case Op::LessUnsigned: return Op::Less;
    default: return std::nullopt;
  }
}

Interval range_of(const Expr& expr) {
  return expr.op == Op::ZeroExtend ? Interval{.low = 0} : range_of_width(expr.result_width());
}

uint64_t scrambled(uint64_t bits) {
  bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15;
  return bits ^ (bits >> 29);
}

}  // namespace

std::optional<int64_t> fold(Op op, int width, int64_t lhs, int64_t rhs) {
  const auto bits = [&](int64_t value) {
    return APInt(width, value, false, /*implicitTrunc=*/true);
  };
  const std::optional<APInt> result = fold_bits(op, bits(lhs), bits(rhs));
  if (!result) return std::nullopt;
  return result->getBitWidth() == 1 ? static_cast<int64_t>(result->getZExtValue())
                                    : result->getSExtValue();
}

Interval range_of_width(int width) {
  if (width == 1) return {0, 1};
  return width < 32 ? Interval{llvm::minIntN(width), llvm::maxIntN(width)} : Interval{};
}

const Poly* Bindings::find(ExprId variable) const {
  const auto found =
      std::ranges::lower_bound(values, variable, {}, &std::pair<ExprId, Poly>::first);
  return found != values.end() && found->first == variable ? &found->second : nullptr;
}

void Evaluator::bind(Bindings& bindings, ExprId variable, Poly value) {
  auto& values = bindings.values;
  auto found = std::ranges::lower_bound(values, variable, {}, &std::pair<ExprId, Poly>::first);
  if (found == values.end() || found->first != variable)
    found = values.insert(found, {variable, 0});
  found->second = std::move(value);
  bindings.version = ++versions_;
}

const Poly& Evaluator::operator()(ExprId id, const Bindings& bindings) {
  Memo& memo = memos_[id];
  if (memo.version == always || memo.version == bindings.version) return memo.value;
  memo.value = compute(id, bindings);
  if (memo.value.is_lost()) memo.value = unknown(id);
  const Expr& expr = program_.exprs[id];
  const bool is_fixed = expr.op != Op::Variable && llvm::all_of(expr.operands, [&](ExprId operand) {
                          return memos_[operand].version == always;
                        });
  memo.version = is_fixed ? always : bindings.version;
  return memo.value;
}

Poly Evaluator::unknown(ExprId id) {
  const Expr& expr = program_.exprs[id];
  return terms_.leaf({.tag = id, .position = expr.position, .range = range_of(expr)});
}

Poly Evaluator::compute(ExprId id, const Bindings& bindings) {
  const Expr& expr = program_.exprs[id];
  const auto operand = [&](size_t index) { return (*this)(expr.operands[index], bindings); };
  switch (expr.op) {
    case Op::Constant: return expr.value;
    case Op::Unknown: return Poly::lost();
    case Op::Load: return load(id, operand(0), operand(1));
    case Op::Variable: {
      const Poly* value = bindings.find(id);
      return value != nullptr ? *value : Poly::lost();
    }
    case Op::Input: {
      const Input& input = program_.inputs[expr.value];
      if (trial_ == nullptr) return terms_.leaf({.tag = id, .range = input.range});
      return consulted_[input.name] = trial_->inputs[expr.value];
    }
    case Op::Select: {
      const Poly condition = operand(0);
      if (condition.is_constant()) return operand(condition.constant != 0 ? 1 : 2);
      return terms_.choice(condition - 1, operand(1), operand(2));
    }
    default: break;
  }
  const Poly lhs = operand(0);
  const Poly rhs = operand(1);
  if (!lhs.is_constant() || !rhs.is_constant()) {
    Poly result = apply(expr, lhs, rhs);
    // A narrow integer is not taken never to overflow.
    const Interval range = terms_.range(result);
    const Interval room = range_of_width(expr.width);
    const bool fits =
        expr.op == Op::ZeroExtend || (room.low <= range.low && range.high <= room.high);
    if (fits && !result.is_lost()) return result;
    return terms_.function((static_cast<int>(expr.op) << 8) + expr.width, {lhs, rhs},
                           range_of(expr));
  }
  const std::optional<int64_t> result = fold(expr.op, expr.width, lhs.constant, rhs.constant);
  has_divided_by_zero_ |= !result;
  return result ? *result : Poly::lost();
}

/// A tensor that the kernel never writes is an input like any other.
Poly Evaluator::load(ExprId id, const Poly& tensor, const Poly& offset) {
  if (!tensor.is_constant() || tensor.constant < 0 || program_.is_written[tensor.constant]) {
    return Poly::lost();
  }
  const int width = program_.exprs[id].width;
  if (trial_ == nullptr) return terms_.function(-width, {tensor, offset}, range_of_width(width));
  const mlir::Value pointer = program_.pointers[tensor.constant];
  if (!offset.is_constant() || offset.constant < 0 ||
      !pto::element_of(pointer.getType()).isInteger(width)) {
    return Poly::lost();
  }
  const uint64_t pick = scrambled(scrambled(trial_->seed + tensor.constant) + offset.constant);
  const int64_t value = *fold(Op::Truncate, width, trial_->data[pick % trial_->data.size()], 0);
  if (consulted_.size() < max_consulted) {
    consulted_[cat(name_of(pointer), "[", offset.constant / std::max(width / 8, 1), "]")] = value;
  }
  return value;
}

Poly Evaluator::apply(const Expr& expr, const Poly& lhs, const Poly& rhs) {
  const auto is_natural = [&](const Poly& poly) { return terms_.range(poly).low >= 0; };
  Op op = expr.op;
  if (expr.width == 1 && (op == Op::Less || op == Op::Min || op == Op::Max)) return Poly::lost();
  if (const std::optional<Op> plain = signed_form(op)) {
    if (op == Op::RemUnsigned && rhs.is_constant() && rhs.constant > 0 &&
        llvm::isPowerOf2_64(rhs.constant)) {
      return terms_.remainder(lhs, rhs.constant);
    }
    if (!is_natural(lhs) || !is_natural(rhs)) return Poly::lost();
    op = *plain;
  }
  const bool is_short_shift =
      rhs.is_constant() && rhs.constant >= 0 && rhs.constant < expr.width - 1;
  switch (op) {
    case Op::Add: return lhs + rhs;
    case Op::Sub: return lhs - rhs;
    case Op::Mul: return terms_.product(lhs, rhs);
    case Op::Min: return terms_.min(lhs, rhs);
    case Op::Max: return terms_.max(lhs, rhs);
    case Op::Less: return terms_.is_not_negative(rhs - lhs - 1);
    case Op::Equal:
      return terms_.is_not_negative(lhs - rhs) + terms_.is_not_negative(rhs - lhs) - 1;
    case Op::Truncate: return expr.width == 1 ? terms_.remainder(lhs, 2) : lhs;
    case Op::ZeroExtend: return is_natural(lhs) ? lhs : Poly::lost();
    case Op::ShiftLeft: return is_short_shift ? lhs * (int64_t{1} << rhs.constant) : Poly::lost();
    case Op::ShiftRight:
      return is_short_shift ? terms_.quotient(lhs, int64_t{1} << rhs.constant) : Poly::lost();
    case Op::And:
    case Op::Or:
    case Op::Xor: return apply_to_bits(expr, lhs, rhs);
    default: return divide(op, lhs, rhs);
  }
}

Poly Evaluator::divide(Op op, const Poly& lhs, const Poly& rhs) {
  if (!rhs.is_constant() || rhs.constant <= 0) {
    if (const std::optional<Poly> exact = terms_.exact_quotient(lhs, rhs)) {
      return op == Op::Rem ? 0 : *exact;
    }
    const bool is_natural = terms_.range(lhs).low >= 0 && terms_.range(rhs).low >= 0;
    return is_natural ? terms_.function(static_cast<int>(op), {lhs, rhs}, {.low = 0})
                      : Poly::lost();
  }
  const int64_t by = rhs.constant;
  switch (op) {
    case Op::FloorDiv: return terms_.quotient(lhs, by);
    case Op::CeilDiv: return terms_.quotient(lhs + (by - 1), by);
    case Op::Div: return terms_.choice(lhs, terms_.quotient(lhs, by), -terms_.quotient(-lhs, by));
    default: return terms_.choice(lhs, terms_.remainder(lhs, by), -terms_.remainder(-lhs, by));
  }
}

Poly Evaluator::apply_to_bits(const Expr& expr, const Poly& lhs, const Poly& rhs) {
  const auto is_bit = [&](const Poly& poly) {
    const Interval range = terms_.range(poly);
    return expr.width == 1 || (range.low >= 0 && range.high <= 1);
  };
  if (is_bit(lhs) && is_bit(rhs)) {
    Poly both = lhs == 1 ? rhs : (rhs == 1 ? lhs : terms_.min(lhs, rhs));
    if (expr.op == Op::And) return both;
    return expr.op == Op::Or ? 1 - terms_.min(1 - lhs, 1 - rhs) : lhs + rhs - (both * 2);
  }
  const bool is_mask = rhs.is_constant() && rhs.constant < INT64_MAX &&
                       llvm::isMask_64(rhs.constant) && rhs.constant > 0;
  return expr.op == Op::And && is_mask ? terms_.remainder(lhs, rhs.constant + 1) : Poly::lost();
}

}  // namespace tw::ascend::checking
