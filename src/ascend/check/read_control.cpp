// Branches, loops, sections and calls.
//
// A value that a loop carries and only adds to is no variable, but a formula in the loop's trip:
//
//   before: for %i = %first to %n step %s iter_args(%at = %c0) { ...; yield %at + 64 }
//   after:  %i = %first + %s * trip, and %at = 64 * trip

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/SaveAndRestore.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/check/reader.h"
#include "ir/pto/module.h"

namespace tw::ascend::checking {
namespace {

namespace scf = mlir::scf;
using Op = Expr::Op;
using Kind = Step::Kind;
using Tuples = std::vector<Tuple>;

Tuples take(Reader& reader, mlir::ValueRange values) {
  Tuples tuples;
  for (const mlir::Value value : values) {
    if (llvm::isa<pto::LocalArrayType, pto::EventIdArrayType>(value.getType())) {
      reader.refuse("an array that a branch or a loop hands on");
    }
    tuples.push_back(reader[value]);
  }
  return tuples;
}

void define(Reader& reader, mlir::ValueRange values, const Tuples& tuples) {
  for (const auto [value, parts] : llvm::zip_equal(values, tuples)) reader.define(value, parts);
}

Tuples read_region(Reader& reader, mlir::Region& region) {
  if (region.empty()) return {};
  if (!region.hasOneBlock()) reader.refuse("a region of several blocks");
  reader.read(region.front());
  if (!region.front().mightHaveTerminator()) return {};
  return take(reader, region.front().getTerminator()->getOperands());
}

/// Emits a step that has blocks, which began at `position`.
Step& emit_around(Reader& reader, Kind kind, int position, llvm::ArrayRef<ExprId> values) {
  Step& step = reader.emit(kind, values);
  step.position = position;
  return step;
}

Tuples branch(Reader& reader, ExprId condition, mlir::TypeRange types,
              llvm::function_ref<Tuples()> if_true, llvm::function_ref<Tuples()> if_false) {
  const int position = ++reader.position;
  std::array<Tuples, 2> results;
  std::array<Block, 2> blocks{reader.nested([&] { results[0] = if_true(); }),
                              reader.nested([&] { results[1] = if_false(); })};
  Tuple variables;
  std::array<Tuple, 2> values;
  for (const auto [type, first, second] : llvm::zip_equal(types, results[0], results[1])) {
    if (first.size() != second.size()) reader.refuse("a choice between views of two ranks");
    if (first != second) {
      for (const Tuple& parts : {first, second}) reader.let_escape(type, parts);
    }
    for (const auto [part, other] : llvm::zip_equal(first, second)) {
      if (part == other) continue;
      values[0].push_back(
          std::exchange(part, variables.emplace_back(reader.variable(width_of(type)))));
      values[1].push_back(other);
    }
  }
  for (const auto [block, given] : llvm::zip_equal(blocks, values)) {
    for (Step& step : reader.nested([&] { reader.assign(variables, given); })) {
      block.push_back(std::move(step));
    }
  }
  Step& step = emit_around(reader, Kind::If, position, condition);
  step.first = std::move(blocks[0]);
  step.second = std::move(blocks[1]);
  return results[0];
}

Tuples read_cases(Reader& reader, scf::IndexSwitchOp op, size_t index) {
  if (index == op.getNumCases()) return read_region(reader, op.getDefaultRegion());
  const ExprId is_case =
      reader.compute(Op::Equal, reader.scalar(op.getArg()), reader.constant(op.getCases()[index]));
  return branch(
      reader, is_case, op.getResultTypes(),
      [&] { return read_region(reader, op.getCaseRegions()[index]); },
      [&] { return read_cases(reader, op, index + 1); });
}

void add_assigned(const Reader& reader, const Block& block, int loop, Tuple& variables) {
  for (const Step& step : block) {
    for (const ExprId id : step.variables) {
      const Expr& expr = reader.program.exprs[id];
      if (expr.position < loop && !llvm::is_contained(variables, id)) variables.push_back(id);
    }
    add_assigned(reader, step.first, loop, variables);
    add_assigned(reader, step.second, loop, variables);
  }
}

class Loop {
 public:
  Loop(Reader& reader, mlir::ValueRange initial)
      : reader_(reader),
        types_(initial.getTypes()),
        initial_(take(reader, initial)),
        carried_(initial_),
        trip_(reader.variable()) {
    for (const auto [type, parts] : llvm::zip_equal(types_, carried_)) {
      reader.let_escape(type, parts);
      for (ExprId& part : parts) part = reader.variable(width_of(type));
    }
    // The first assignments go here, once it is known which values need one.
    entry_ = reader.position + 1;
    position_ = reader.position += 4;
  }

  const Tuples& carried() const { return carried_; }

  ExprId counter(ExprId first, ExprId step) {
    return reader_.add(first, reader_.compute(Op::Mul, trip_, step));
  }

  void hand_on(const Tuples& next) {
    Tuple values;
    for (const auto [type, parts, firsts, nexts] :
         llvm::zip_equal(types_, carried_, initial_, next)) {
      if (parts.size() != nexts.size()) reader_.refuse("a loop that carries views of two ranks");
      reader_.let_escape(type, nexts);
      for (const auto [part, first, value] : llvm::zip_equal(parts, firsts, nexts)) {
        if (const std::optional<ExprId> step = step_of(part, first, value)) {
          const ExprId distance = reader_.compute(Op::Mul, trip_, *step);
          Expr& expr = reader_.program.exprs[part];
          expr = Expr{Op::Add, expr.width, 0, {first, distance}, position_};
        } else {
          variables_.push_back(part);
          firsts_.push_back(first);
          values.push_back(value);
        }
      }
    }
    reader_.assign(variables_, values);
  }

  Step& emit(Block test, ExprId condition, ExprId step, Block body) {
    const int end = std::exchange(reader_.position, entry_);
    reader_.assign(variables_, firsts_);
    reader_.position = end;
    Tuple assigned{trip_};
    add_assigned(reader_, test, position_, assigned);
    add_assigned(reader_, body, position_, assigned);
    Step& loop = emit_around(reader_, Kind::Loop, position_, {condition, step});
    loop.variables.assign(assigned.begin(), assigned.end());
    loop.first = std::move(test);
    loop.second = std::move(body);
    return loop;
  }

 private:
  /// What each trip adds, if that is always the same.
  std::optional<ExprId> step_of(ExprId part, ExprId first, ExprId next) {
    if (next == part || next == first) return 0;
    const Expr expr = reader_.program.exprs[next];
    const auto is_invariant = [&](ExprId id) {
      return reader_.program.exprs[id].position < entry_ && id != trip_ && !is_carried(id);
    };
    if (expr.width < 32 || expr.operands.size() != 2) return std::nullopt;
    const auto [lhs, rhs] = std::pair(expr.operands[0], expr.operands[1]);
    if (expr.op == Op::Add && lhs == part && is_invariant(rhs)) return rhs;
    if (expr.op == Op::Add && rhs == part && is_invariant(lhs)) return lhs;
    if (expr.op == Op::Sub && lhs == part && is_invariant(rhs)) return reader_.scale(rhs, -1);
    return std::nullopt;
  }

  bool is_carried(ExprId id) const {
    return llvm::any_of(carried_,
                        [&](const Tuple& parts) { return llvm::is_contained(parts, id); });
  }

  Reader& reader_;
  llvm::SmallVector<mlir::Type> types_;
  Tuples initial_;
  Tuples carried_;
  ExprId trip_;
  int entry_ = 0;
  int position_ = 0;
  Tuple variables_;
  Tuple firsts_;
};

void read(Reader& reader, scf::ForOp op) {
  const ExprId first = reader.scalar(op.getLowerBound());
  const ExprId end = reader.scalar(op.getUpperBound());
  const ExprId step = reader.scalar(op.getStep());
  // Its counter would pass from the largest signed value to the smallest.
  if (op.getUnsignedCmp() && width_of(op.getStep().getType()) < 32) {
    reader.refuse("a loop with unsigned bounds of fewer than 32 bits");
  }
  Loop loop(reader, op.getInitArgs());
  ExprId condition = 0;
  Block test = reader.nested([&] {
    const ExprId counter = loop.counter(first, step);
    condition = reader.compute(op.getUnsignedCmp() ? Op::LessUnsigned : Op::Less, counter, end);
    reader.define(op.getInductionVar(), {counter});
  });
  Block body = reader.nested([&] {
    define(reader, op.getRegionIterArgs(), loop.carried());
    loop.hand_on(read_region(reader, op.getRegion()));
  });
  Step& emitted = loop.emit(std::move(test), condition, step, std::move(body));
  const auto [from, to, by] =
      std::tuple(reader.known(first), reader.known(end), reader.known(step));
  if (from && to && by > 0 && (!op.getUnsignedCmp() || (from >= 0 && to >= 0))) {
    const __int128_t trips = (__int128_t{*to} - *from + *by - 1) / *by;
    emitted.trips = static_cast<int64_t>(std::clamp<__int128_t>(trips, 0, INT64_MAX));
  }
  define(reader, op.getResults(), loop.carried());
}

void read(Reader& reader, scf::WhileOp op) {
  Loop loop(reader, op.getInits());
  Tuples passed;
  Block test = reader.nested([&] {
    define(reader, op.getBeforeArguments(), loop.carried());
    passed = read_region(reader, op.getBefore());
  });
  const ExprId condition = passed.front().front();
  passed.erase(passed.begin());
  Block body = reader.nested([&] {
    define(reader, op.getAfterArguments(), passed);
    loop.hand_on(read_region(reader, op.getAfter()));
  });
  loop.emit(std::move(test), condition, reader.constant(1), std::move(body));
  define(reader, op.getResults(), passed);
}

void read(Reader& reader, scf::IfOp op) {
  define(reader, op.getResults(),
         branch(
             reader, reader.scalar(op.getCondition()), op.getResultTypes(),
             [&] { return read_region(reader, op.getThenRegion()); },
             [&] { return read_region(reader, op.getElseRegion()); }));
}

void read(Reader& reader, scf::IndexSwitchOp op) {
  define(reader, op.getResults(), read_cases(reader, op, 0));
}

void read(Reader& reader, scf::ExecuteRegionOp op) {
  define(reader, op.getResults(), read_region(reader, op.getRegion()));
}

/// Reads a section or a function, unless it is for the other kind of core.
std::optional<Tuples> read_scope(Reader& reader, mlir::Operation* scope) {
  const std::optional<pto::KernelKind> core = pto::stated_core(scope);
  if (is_other_core(reader.role, core)) return std::nullopt;
  const llvm::SaveAndRestore is_shared(reader.is_shared, reader.is_shared && !core);
  return read_region(reader, scope->getRegion(0));
}

void read(Reader& reader, mlir::func::CallOp op) {
  mlir::func::FuncOp callee = pto::callee_of(op);
  if (!callee) reader.refuse("a call of a function with no body");
  for (const auto [given, taken] : llvm::zip_equal(op.getOperands(), callee.getArguments())) {
    reader.share(given, taken);
  }
  if (const std::optional<Tuples> results = read_scope(reader, callee)) {
    define(reader, op.getResults(), *results);
  } else if (op.getNumResults() != 0) {
    reader.refuse("the result of a function for the other kind of core");
  }
}

}  // namespace

bool read_control(Reader& reader, mlir::Operation* op) {
  bool is_known = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
            mlir::func::CallOp>([&](auto typed) { read(reader, typed); })
      .Case<pto::SectionCubeOp, pto::SectionVectorOp>([&](auto) { read_scope(reader, op); })
      .Case([&](pto::TrapOp) { reader.emit(Kind::Trap); })
      .Default([&](mlir::Operation*) { is_known = false; });
  return is_known;
}

}  // namespace tw::ascend::checking
