// Loops, branches and calls. A value that one of them carries or gives back becomes a variable.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {
namespace {

namespace scf = mlir::scf;
using Meaning = Emitter::Meaning;

/// The variables for values that are given in several places. A tile's C++ type and a view's layout
/// are those of the first that is given, so their declarations are filled in then.
class Variables {
 public:
  Variables(Emitter& to, mlir::ValueRange values) : to_(to), values_(values) {
    for (const mlir::Value value : values) {
      size_t count = 1;
      if (llvm::isa<pto::ViewType, pto::WindowType>(value.getType())) count += 2 * View::rank;
      if (llvm::isa<pto::TileBufType>(value.getType()) && carries_valid_shapes()) count += 2;
      for (size_t part = 0; part < count; ++part) parts_.push_back({to.lines.add("")});
    }
  }

  /// `is_initial` if nothing has been printed since the constructor.
  void assign(mlir::ValueRange given, bool is_initial = false) {
    std::vector<Source> sources;
    for (const auto [value, source] : llvm::zip_equal(values_, given))
      split(value, source, sources);
    const bool is_first = meanings_.empty();
    for (const auto [part, source] : llvm::zip_equal(parts_, sources)) {
      if (is_first) {
        part.name = to_.names.variable(source.wish);
        part.type = source.type;
        part.storage = source.storage;
        to_.lines.fill(
            part.line,
            part.type + " " + part.name + (is_initial ? " = " + source.text + ";" : "{};"),
            part.name);
      } else if (part.type != source.type || part.storage != source.storage) {
        refuse(source.location, "a choice between tiles of different strides");
      }
    }
    if (is_first) remember(given);
    if (!is_initial) assign_at_once(sources);
  }

  /// Makes `values` stand for the variables.
  void bind(mlir::ValueRange values) const {
    for (const auto [value, meaning] : llvm::zip_equal(values, meanings_)) to_.bind(value, meaning);
  }

 private:
  struct Part {
    size_t line;
    std::string name;
    std::string type;
    pto::Extents storage;
  };
  struct Source {
    std::string text;
    std::string type;
    std::string wish;
    mlir::Location location;
    pto::Extents storage;
  };

  /// A `LocalTensor` has no shape of its own.
  bool carries_valid_shapes() const { return to_.file.options.language == CppOptions::AscendC; }

  void split(mlir::Value value, mlir::Value source, std::vector<Source>& sources) const {
    const mlir::Location location = value.getLoc();
    std::string wish = source_name(value).str();
    if (wish.empty()) wish = llvm::isa<mlir::BlockArgument>(value) ? "carried" : "result";
    if (const auto* tile = std::get_if<Tile>(&to_.meaning(source))) {
      sources.push_back({tile->name, to_.file.language.tile_type(to_.file, tile->spec), wish,
                         location, tile->spec.shape});
      if (!carries_valid_shapes()) return;
      sources.push_back({valid_rows(*tile).text, "int64_t", wish + "_rows", location});
      sources.push_back({valid_cols(*tile).text, "int64_t", wish + "_cols", location});
    } else if (const auto* view = std::get_if<View>(&to_.meaning(source))) {
      sources.push_back({view->start().text,
                         type_text(pto::PtrType::get(value.getContext(), view->element), location),
                         wish + "_start", location});
      for (size_t axis = 0; axis < View::rank; ++axis) {
        sources.push_back({view->sizes[axis].text, "int64_t", wish + "_size", location});
        sources.push_back({view->strides[axis].text, "int64_t", wish + "_stride", location});
      }
    } else {
      sources.push_back({to_[source].text, type_text(value.getType(), location), wish, location});
    }
  }

  void remember(mlir::ValueRange given) {
    const Part* part = parts_.data();
    for (const mlir::Value source : given) {
      Meaning meaning = to_.meaning(source);
      if (auto* tile = std::get_if<Tile>(&meaning)) {
        *tile = {(part++)->name, tile->spec};
        if (carries_valid_shapes()) {
          tile->valid = {changing_extent(part[0].name, tile->spec.shape.rows),
                         changing_extent(part[1].name, tile->spec.shape.cols)};
          part += 2;
        }
      } else if (auto* view = std::get_if<View>(&meaning)) {
        view->pointer = {(part++)->name};
        view->offset = literal(0);
        view->variable.clear();
        view->outer_span.reset();
        const auto whole = llvm::dyn_cast<pto::ViewType>(source.getType());
        const llvm::ArrayRef<int64_t> shape =
            whole ? whole.getShape() : llvm::cast<pto::WindowType>(source.getType()).getShape();
        const size_t lacking = View::rank - shape.size();
        for (size_t axis = 0; axis < View::rank; ++axis, part += 2) {
          const int64_t fixed = axis < lacking ? 1 : shape[axis - lacking];
          view->sizes[axis] =
              fixed == pto::dynamic ? Expr{.text = part[0].name, .is_wide = true} : literal(fixed);
          view->strides[axis] = {.text = part[1].name, .is_wide = true};
        }
      } else {
        meaning = Emitter::variable((part++)->name, source.getType());
      }
      meanings_.push_back(std::move(meaning));
    }
  }

  /// A source that reads a variable which is set before its turn is saved first.
  void assign_at_once(std::vector<Source>& sources) {
    std::vector<const Part*> changed;
    for (auto [part, source] : llvm::zip_equal(parts_, sources)) {
      if (source.text == part.name) continue;
      if (llvm::any_of(changed,
                       [&](const Part* each) { return mentions(source.text, each->name); })) {
        const std::string saved = to_.names.variable("next_" + part.name);
        to_.lines.add(part.type + " " + saved + " = " + source.text + ";", saved);
        source.text = saved;
      }
      changed.push_back(&part);
    }
    for (const auto [part, source] : llvm::zip_equal(parts_, sources)) {
      if (source.text != part.name) to_.lines.add(part.name + " = " + source.text + ";", part.name);
    }
  }

  Emitter& to_;
  llvm::SmallVector<mlir::Value> values_;
  std::vector<Part> parts_;
  std::vector<Meaning> meanings_;
};

/// Whether `index += step` cannot overflow. With small steps that would take 2^46 trips.
bool has_room_to_step(Range all, Range begin, Range end, Range step) {
  const std::optional<Range> past = range_of({0, std::max<int64_t>(end.high, 0)}, '+', step);
  return (past && all.contains(*past)) ||
         (all.high == INT64_MAX && begin.high <= INT64_MAX / 2 && step.high <= 1 << 16);
}

void emit_into(Emitter& to, mlir::Block& block, Variables& results) {
  to.emit(block);
  results.assign(block.getTerminator()->getOperands());
}

void emit(Emitter& to, scf::ForOp loop) {
  const mlir::Type type = loop.getInductionVar().getType();
  const Expr begin = to[loop.getLowerBound()];
  const Expr end = to.shorten(to[loop.getUpperBound()], "end");
  const Expr step = to.shorten(to[loop.getStep()], "step");
  Variables carried(to, loop.getRegionIterArgs());
  carried.assign(loop.getInitArgs(), /*is_initial=*/true);
  carried.bind(loop.getRegionIterArgs());

  Expr index = Emitter::variable(to.name_for(loop.getInductionVar(), "i"), type);
  const bool is_signed = !loop.getUnsignedCmp() || (begin.range.low >= 0 && end.range.low >= 0);
  const auto compared = [&](const Expr& value) {
    return is_signed ? value : as_unsigned(value, type);
  };
  std::string advance =
      index.text + " = " +
      call("arith::advance", {compared(index), compared(step), compared(end)}).text;
  if (is_signed && has_room_to_step(index.range, begin.range, end.range, step.range)) {
    advance = index.text + " += " + step.text;
  }
  if (is_signed && step.is(1)) advance = "++" + index.text;
  to.lines.open("for (" + type_text(type, loop.getLoc()) + " " + index.text + " = " + begin.text +
                "; " + infix(compared(index), "<", compared(end)).text + "; " + advance + ")");
  if (is_signed && end.range.high > begin.range.low) {
    index.range = {begin.range.low, end.range.high - 1};
    if (index.constant()) index = literal(index.range.low);
  }
  to.bind(loop.getInductionVar(), index);
  emit_into(to, *loop.getBody(), carried);
  to.lines.close();
  carried.bind(loop.getResults());
}

void emit(Emitter& to, scf::WhileOp loop) {
  Variables carried(to, loop.getBeforeArguments());
  carried.assign(loop.getInits(), /*is_initial=*/true);
  carried.bind(loop.getBeforeArguments());
  Variables passed(to, loop.getAfterArguments());
  to.lines.open("while (true)");
  to.emit(*loop.getBeforeBody());
  passed.assign(loop.getConditionOp().getArgs());
  to.lines.add("if (" + prefix("!", to[loop.getConditionOp().getCondition()]).text + ") break;");
  passed.bind(loop.getAfterArguments());
  emit_into(to, *loop.getAfterBody(), carried);
  to.lines.close();
  passed.bind(loop.getResults());
}

/// Narrows the numbers that `condition` shows to be positive, so that no second test of them is
/// printed. `before` gets what each has stood for.
void assume(Emitter& to, mlir::Value condition, std::vector<std::pair<mlir::Value, Expr>>& before) {
  if (auto both = condition.getDefiningOp<mlir::arith::AndIOp>()) {
    for (const mlir::Value part : both->getOperands()) {
      if (!part.getDefiningOp<mlir::arith::AndIOp>() || part.hasOneUse()) assume(to, part, before);
    }
  }
  auto test = condition.getDefiningOp<mlir::arith::CmpIOp>();
  if (!test || test.getPredicate() != mlir::arith::CmpIPredicate::sgt || !to[test.getRhs()].is(0)) {
    return;
  }
  Expr number = to[test.getLhs()];
  if (number.range.low >= 1 || number.range.high <= 1) return;
  before.emplace_back(test.getLhs(), number);
  number.range.low = 1;
  to.bind(test.getLhs(), number);
}

void emit(Emitter& to, scf::IfOp branch) {
  Variables results(to, branch.getResults());
  to.lines.open("if (" + to[branch.getCondition()].text + ")");
  std::vector<std::pair<mlir::Value, Expr>> before;
  assume(to, branch.getCondition(), before);
  emit_into(to, *branch.thenBlock(), results);
  for (const auto& [value, meaning] : before) to.bind(value, meaning);
  mlir::Block* otherwise = branch.elseBlock();
  if (otherwise != nullptr &&
      (branch.getNumResults() != 0 || !llvm::hasSingleElement(*otherwise))) {
    to.lines.reopen("else");
    emit_into(to, *otherwise, results);
  }
  to.lines.close();
  results.bind(branch.getResults());
}

void emit(Emitter& to, scf::IndexSwitchOp choice) {
  Variables results(to, choice.getResults());
  to.lines.open("switch (" + widened(to[choice.getArg()]).text + ")");
  for (const auto [index, label] : llvm::enumerate(choice.getCases())) {
    to.lines.open("case " + literal(label).text + ":");
    emit_into(to, choice.getCaseBlock(index), results);
    to.lines.add("break;");
    to.lines.close();
  }
  to.lines.open("default:");
  emit_into(to, choice.getDefaultBlock(), results);
  to.lines.close();
  to.lines.close();
  results.bind(choice.getResults());
}

void emit(Emitter& to, scf::ExecuteRegionOp op) {
  if (!op.getRegion().hasOneBlock()) refuse(op.getLoc(), "a region of several blocks");
  Variables results(to, op.getResults());
  emit_into(to, op.getRegion().front(), results);
  results.bind(op.getResults());
}

void emit(Emitter& to, mlir::arith::SelectOp op) {
  if (!op.getCondition().getType().isInteger(1)) refuse(op.getLoc(), "arithmetic on vectors");
  const Expr condition = to[op.getCondition()];
  if (std::holds_alternative<Expr>(to.meaning(op.getTrueValue()))) {
    to.define(op, choice(condition, to[op.getTrueValue()], to[op.getFalseValue()]));
    return;
  }
  Variables result(to, op->getResults());
  result.assign(op.getFalseValue(), /*is_initial=*/true);
  to.lines.open("if (" + condition.text + ")");
  result.assign(op.getTrueValue());
  to.lines.close();
  result.bind(op->getResults());
}

void expand(Emitter& to, mlir::func::CallOp op, mlir::func::FuncOp callee) {
  if (!callee.getBody().hasOneBlock()) refuse(callee.getLoc(), "a function of several blocks");
  Variables results(to, op.getResults());
  to.lines.add("// " + to.file.function_names.at(callee));
  to.lines.open("");
  for (const auto [parameter, argument] :
       llvm::zip_equal(callee.getArguments(), op.getOperands())) {
    if (std::holds_alternative<Tile>(to.meaning(argument))) {
      // A tile is passed by value, so what the callee does to its valid shape stays there.
      Variables copy(to, parameter);
      copy.assign(argument, /*is_initial=*/true);
      copy.bind(parameter);
    } else {
      to.bind(parameter, to.meaning(argument));
    }
  }
  to.callers.push_back(callee);
  if (op.getNumResults() != 0 && to.core &&
      pto::stated_core(callee).value_or(*to.core) != to.core) {
    refuse(op.getLoc(), "a result from a function for the other kind of core");
  }
  emit_for_cores(to, callee,
                 [&] { results.assign(callee.front().getTerminator()->getOperands()); });
  to.callers.pop_back();
  to.lines.close();
  results.bind(op.getResults());
}

void emit(Emitter& to, mlir::func::CallOp op) {
  auto callee = to.file.symbols.lookup<mlir::func::FuncOp>(op.getCallee());
  if (llvm::is_contained(to.callers, callee)) refuse(op.getLoc(), "recursion");
  if (is_expanded(callee)) {
    expand(to, op, callee);
    return;
  }
  std::vector<Expr> arguments;
  for (const mlir::Value operand : op.getOperands()) {
    if (std::holds_alternative<View>(to.meaning(operand))) {
      refuse(op.getLoc(), "a view that is passed to a function in another file");
    }
    const auto* tile = std::get_if<Tile>(&to.meaning(operand));
    arguments.push_back(tile != nullptr ? Expr{tile->name} : to[operand]);
  }
  if (to.file.workspace_bytes != 0 && !callee.isExternal()) arguments.push_back(to.workspace);
  const Expr invocation = call(to.file.function_names.at(callee), arguments);
  if (op.getNumResults() == 0 || op.use_empty()) {
    to.lines.add(invocation.text + ";");
    return;
  }
  // The call may have effects, so its line belongs to no name.
  const mlir::Value result = op.getResult(0);
  const std::string name = to.name_for(result, "result");
  to.lines.add(type_text(result.getType(), op.getLoc()) + " " + name + " = " + invocation.text +
               ";");
  to.bind(result, Emitter::variable(name, result.getType()));
}

void emit(Emitter& to, pto::SectionCubeOp op) { emit_for_cores(to, op); }
void emit(Emitter& to, pto::SectionVectorOp op) { emit_for_cores(to, op); }

}  // namespace

bool is_expanded(mlir::func::FuncOp function) {
  const auto is_plain = [](mlir::Type type) {
    return type.isIntOrIndexOrFloat() || llvm::isa<pto::PtrType>(type);
  };
  return !function.isExternal() &&
         (function.getNumResults() > 1 || !llvm::all_of(function.getArgumentTypes(), is_plain) ||
          !llvm::all_of(function.getResultTypes(), is_plain));
}

bool emit_control(Emitter& to, mlir::Operation* op) {
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
            mlir::arith::SelectOp, mlir::func::CallOp, pto::SectionCubeOp, pto::SectionVectorOp>(
          [&](auto typed) {
            emit(to, typed);
            return true;
          })
      .Default(false);
}

}  // namespace tw::ascend::emit
