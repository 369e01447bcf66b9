// How long each value is needed, and which values steer. Paths that differ only in the others can
// be followed as one.

#include <numeric>

#include "ascend/check/program.h"

namespace tw::ascend::checking {
namespace {

using Op = Expr::Op;
using Kind = Step::Kind;

constexpr int64_t max_period = int64_t{1} << 24;

struct Loop {
  /// Positions.
  int first;
  int last;
  /// The index of the loop around it, or -1.
  int outer;
};

class Uses {
 public:
  explicit Uses(Program& program) : program_(program), exprs_(program.exprs) {}

  void find() {
    visit(program_.body);
    // From the back, so that the first use to reach an expression is mostly its last.
    for (const auto& [id, position] : llvm::reverse(uses_)) use(id, position);
    for (Expr& expr : exprs_) expr.last_use = extended(expr.position, expr.last_use);
    for (Buffer& buffer : program_.buffers) {
      buffer.last_use = buffer.escapes ? program_.end : extended(buffer.position, buffer.last_use);
    }
  }

 private:
  void visit(const Block& block) {
    for (const Step& step : block) {
      const bool assigns = step.kind == Kind::Assign || step.kind == Kind::Pin;
      const int outer = loop_;
      if (step.kind == Kind::Loop) {
        loop_ = static_cast<int>(loops_.size());
        loops_.push_back({step.position, step.end, outer});
      }
      for (const auto [index, value] : llvm::enumerate(step.values)) {
        if (assigns) {
          assignments_[step.variables[index]].emplace_back(value, step.position);
        } else {
          uses_.emplace_back(value, step.kind == Kind::Loop ? step.end : step.position);
        }
        if (step.kind == Kind::Pin || step.kind == Kind::If) steer(value);
      }
      for (const Operand& operand : step.operands) visit(operand, step.position);
      visit(step.first);
      visit(step.second);
      loop_ = outer;
    }
  }

  void visit(const Operand& operand, int position) {
    for (const ExprId id : operand.parts) uses_.emplace_back(id, position);
    for (const auto& [row, col, rows, cols] : {operand.possible, operand.sure}) {
      for (const ExprId id : {row, col, rows, cols}) uses_.emplace_back(id, position);
    }
    if (operand.is_global) return steer(operand.parts[Tensor]);
    for (const TilePart part : {Address, StorageRows, StorageCols, Home, HomeBytes, Owner}) {
      steer(operand.parts[part]);
    }
    const Expr& owner = exprs_[operand.parts[Owner]];
    if (owner.op == Op::Constant && owner.value >= 0) {
      program_.buffers[owner.value].last_use = position;
    }
  }

  /// An assignment needs its value only if something needs its variable.
  void use(ExprId first, int first_position) {
    if (exprs_[first].last_use >= first_position) return;
    std::vector<std::pair<ExprId, int>> open{{first, first_position}};
    while (!open.empty()) {
      const auto [id, position] = open.back();
      open.pop_back();
      Expr& expr = exprs_[id];
      if (expr.last_use >= position) continue;
      const bool is_first_use = std::exchange(expr.last_use, position) == 0;
      if (expr.op != Op::Variable) {
        for (const ExprId operand : expr.operands) open.emplace_back(operand, position);
      } else if (is_first_use) {
        llvm::append_range(open, assignments_[id]);
      }
    }
  }

  /// The remainder of an operand that decides that of the result.
  int64_t period_of_operands(const Expr& expr) const {
    if (expr.op == Op::Variable || expr.operands.size() != 2) return expr.period;
    const Expr& rhs = exprs_[expr.operands[1]];
    if (rhs.op != Op::Constant || rhs.value <= 0 || rhs.value > max_period) return expr.period;
    switch (expr.op) {
      case Op::Rem:
      case Op::RemUnsigned: return rhs.value;
      case Op::And: return static_cast<int64_t>(llvm::NextPowerOf2(rhs.value));
      case Op::Mul: return expr.period / std::gcd(expr.period, rhs.value);
      case Op::Div:
      case Op::FloorDiv:
      case Op::DivUnsigned: return expr.period > 1 ? expr.period * rhs.value : 1;
      case Op::ShiftRight:
      case Op::ShiftRightUnsigned:
        return expr.period > 1 && rhs.value < 32 ? expr.period << rhs.value : 1;
      default: return expr.period;
    }
  }

  void steer(ExprId first) {
    if (exprs_[first].period != 0) return;
    std::vector<std::pair<ExprId, int64_t>> open{{first, 1}};
    while (!open.empty()) {
      const auto [id, wanted] = open.back();
      open.pop_back();
      Expr& expr = exprs_[id];
      const int64_t before = std::max<int64_t>(expr.period, 1);
      int64_t period = wanted > max_period ? before : std::lcm(before, wanted);
      if (period > max_period) period = before;
      if (std::exchange(expr.period, period) == period) continue;
      for (const ExprId operand : expr.operands) {
        open.emplace_back(operand, period_of_operands(expr));
      }
    }
  }

  /// What a loop uses from outside, it needs until it ends.
  int extended(int defined, int used) const {
    auto index = std::ranges::upper_bound(loops_, used, {}, &Loop::first) - loops_.begin() - 1;
    for (; index >= 0 && loops_[index].first > defined; index = loops_[index].outer) {
      used = std::max(used, loops_[index].last);
    }
    return used;
  }

  Program& program_;
  std::vector<Expr>& exprs_;
  std::vector<std::pair<ExprId, int>> uses_;
  llvm::DenseMap<ExprId, llvm::SmallVector<std::pair<ExprId, int>, 2>> assignments_;
  /// In the order of the text.
  std::vector<Loop> loops_;
  /// The one that `visit` is in.
  int loop_ = -1;
};

}  // namespace

void find_uses(Program& program) { Uses(program).find(); }

}  // namespace tw::ascend::checking
