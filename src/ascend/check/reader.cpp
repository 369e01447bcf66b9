#include "ascend/check/reader.h"

#include "ascend/check/evaluator.h"
#include "chip/rules.h"
#include "ir/pto/kernels.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

/// A call counts once, as does each case of a switch. A loop or a branch counts twice.
constexpr int max_nesting = 512;
/// The ledger numbers tensors in 16 bits.
constexpr unsigned max_parameters = 16384;
/// Evaluation recurses, so a longer chain of arithmetic is cut by a variable.
constexpr int max_depth = 64;
constexpr int max_position = 1 << 22;

bool changes_tile(mlir::Operation* op) {
  return llvm::isa<pto::SetValidShapeOp, pto::TAssignOp>(op);
}

Tuple read_parameter(Reader& reader, mlir::BlockArgument argument) {
  const mlir::Type type = argument.getType();
  if (llvm::isa<pto::PtrType>(type)) return {reader.constant(argument.getArgNumber()), 0};
  if (type.isIntOrIndex() && width_of(type) <= 64) {
    if (pto::is_subblock_index(argument) && reader.role.has_neighbours) {
      return {reader.input(Input::Kind::Subblock, "the vector core", {0, 1})};
    }
    const int width = width_of(type);
    const ExprId input =
        reader.input(Input::Kind::Parameter, name_of(argument), range_of_width(width));
    reader.program.inputs.back().width = width;
    return {input};
  }
  if (!type.isFloat()) reader.refuse("a kernel's parameter that is no pointer and no number");
  return {reader.make({.op = Expr::Op::Unknown})};
}

}  // namespace

std::string name_of(mlir::Value value) {
  if (!value) return "the library's scratch area";
  if (const auto location = llvm::dyn_cast<mlir::NameLoc>(value.getLoc())) {
    return "%" + location.getName().str();
  }
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  return argument ? cat("%arg", argument.getArgNumber()) : "a tile";
}

int width_of(mlir::Type type) {
  return type.isInteger() ? static_cast<int>(type.getIntOrFloatBitWidth()) : 64;
}

Reader::Reader(const Role& role, const chip::Chip& chip, const CheckOptions& options)
    : role(role), chip(chip), options(options), op(role.function) {
  constant(0);
  pto::walk_kernel(role.function, [&](mlir::Operation* each, auto /*core*/) {
    changes_tiles_ |= changes_tile(each);
  });
}

ExprId Reader::constant(int64_t value) {
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) entry->second = make({.value = value});
  return entry->second;
}

std::optional<int64_t> Reader::known(ExprId id) const {
  const Expr& expr = program.exprs[id];
  return expr.op == Op::Constant ? std::optional(expr.value) : std::nullopt;
}

ExprId Reader::make(Expr expr) {
  int depth = 0;
  for (const ExprId operand : expr.operands) depth = std::max(depth, depths_[operand] + 1);
  const int width = expr.result_width();
  expr.position = expr.op == Op::Constant ? 0 : position;
  program.exprs.push_back(std::move(expr));
  depths_.push_back(depth);
  const auto id = static_cast<ExprId>(depths_.size() - 1);
  if (depth < max_depth) return id;
  const ExprId cut = variable(width);
  assign(cut, id);
  return cut;
}

ExprId Reader::compute(Op kind, ExprId lhs, ExprId rhs, int width) {
  const std::optional<int64_t> left = known(lhs);
  const std::optional<int64_t> right = known(rhs);
  if (left && right) {
    if (const auto result = fold(kind, width, *left, *right)) return constant(*result);
  }
  if (left && !right && (kind == Op::Add || kind == Op::Mul || kind == Op::And)) {
    return compute(kind, rhs, lhs, width);
  }
  if (kind == Op::Mul && right == 0) return rhs;
  const bool keeps = (kind == Op::Add && right == 0) || (kind == Op::Mul && right == 1) ||
                     (kind == Op::And && width == 1 && right == 1) ||
                     (kind == Op::Min && lhs == rhs);
  return keeps ? lhs : make({.op = kind, .width = width, .operands = {lhs, rhs}});
}

ExprId Reader::select(ExprId condition, ExprId if_true, ExprId if_false, int width) {
  if (if_true == if_false) return if_true;
  if (const auto fixed = known(condition)) return *fixed != 0 ? if_true : if_false;
  return make({.op = Op::Select, .width = width, .operands = {condition, if_true, if_false}});
}

ExprId Reader::input(Input::Kind kind, std::string name, Interval range) {
  if (kind != Input::Kind::Parameter && grid_inputs_.contains(kind)) return grid_inputs_[kind];
  program.inputs.push_back({kind, std::move(name), range});
  const ExprId id = make({.op = Op::Input, .value = std::ssize(program.inputs) - 1});
  if (kind != Input::Kind::Parameter) grid_inputs_[kind] = id;
  return id;
}

Step& Reader::emit(Step::Kind kind, llvm::ArrayRef<ExprId> values) {
  Step& step = block_->emplace_back(kind, op);
  step.position = step.end = ++position;
  step.values.assign(values.begin(), values.end());
  ++position;
  return step;
}

void Reader::assign(llvm::ArrayRef<ExprId> variables, llvm::ArrayRef<ExprId> values) {
  if (variables.empty()) return;
  emit(Step::Kind::Assign, values).variables.assign(variables.begin(), variables.end());
  for (const auto [target, value] : llvm::zip_equal(variables, values)) {
    program.exprs[target].operands.push_back(value);
  }
}

ExprId Reader::pinned(ExprId id) {
  if (known(id)) return id;
  const ExprId pin = variable();
  assign(pin, id);
  block_->back().kind = Step::Kind::Pin;
  return pin;
}

bool Reader::may_change(mlir::Value value) const {
  if (llvm::isa<pto::LocalArrayType, pto::EventIdArrayType>(value.getType())) return true;
  return changes_tiles_ && llvm::isa<pto::TileBufType>(value.getType()) &&
         llvm::any_of(value.getUsers(), [](mlir::Operation* user) {
           return changes_tile(user) || llvm::isa<mlir::func::CallOp>(user);
         });
}

Tuple Reader::copy_to_variables(Tuple parts, mlir::Type type) {
  Tuple variables;
  Tuple values;
  for (const auto [index, part] : llvm::enumerate(parts)) {
    const bool is_fixed = llvm::isa<pto::TileBufType>(type) && index > Cols && index != Home;
    if (is_fixed) continue;
    values.push_back(std::exchange(part, variables.emplace_back(variable())));
  }
  assign(variables, values);
  return parts;
}

Tuple Reader::operator[](mlir::Value value) {
  const Held held = held_.at(value);
  return held.may_change ? copy_to_variables(held.parts, value.getType()) : held.parts;
}

const Tuple& Reader::changeable(mlir::Value value) const {
  const Held& held = held_.at(value);
  if (!held.may_change) refuse("a change to a tile that a branch or a call has handed on");
  return held.parts;
}

void Reader::define(mlir::Value value, Tuple parts) {
  const bool changes = may_change(value);
  if (changes) parts = copy_to_variables(std::move(parts), value.getType());
  held_[value] = {std::move(parts), changes};
}

void Reader::share(mlir::Value from, mlir::Value to) {
  Held held = held_.at(from);
  held_[to] = std::move(held);
}

int64_t Reader::add_buffer(mlir::Value value, pto::Memory memory, int64_t bytes) {
  program.buffers.push_back({.value = value,
                             .memory = memory,
                             .bytes = bytes,
                             .is_planned = options.planned.contains(value),
                             .position = position});
  return std::ssize(program.buffers) - 1;
}

void Reader::let_escape(mlir::Type type, const Tuple& parts) {
  if (llvm::isa<pto::LocalArrayType, pto::EventIdArrayType>(type)) {
    refuse("an array that a branch, a loop or a choice hands on");
  }
  if (!llvm::isa<pto::TileBufType, pto::MultiTileType>(type)) return;
  const std::optional<int64_t> owner = known(parts[Owner]);
  if (owner >= 0) program.buffers[*owner].escapes = true;
}

void Reader::descend() {
  if (++nesting_ > max_nesting) refuse("calls, loops and branches that are nested so deep");
}

void Reader::read(mlir::Block& block) {
  descend();
  mlir::Operation* outer = op;
  for (mlir::Operation& each : block) {
    if (each.hasTrait<mlir::OpTrait::IsTerminator>()) break;
    op = &each;
    if (++position > max_position) refuse("a kernel that is so long once its calls are inlined");
    // Either kind of core may need a lane that is read.
    if (is_shared && !llvm::isa<pto::TGetValOp>(op) && is_other_core(role, pto::implied_core(op))) {
      // Only the other kind of core can use its result.
      if (op->getNumResults() == 1) {
        const auto view = llvm::dyn_cast<pto::ViewType>(op->getResult(0).getType());
        const size_t parts = view ? FirstAxis + (view.getShape().size() * AxisParts) : Owner + 1;
        define(op->getResult(0), Tuple(parts, constant(queue_slots)));
      }
      continue;
    }
    if (!read_scalar(*this, op) && !read_sync(*this, op) && !read_memory(*this, op) &&
        !read_control(*this, op) && !read_instruction(*this, op)) {
      refuse(op->getName().getStringRef().str());
    }
  }
  op = outer;
  --nesting_;
}

Block Reader::nested(llvm::function_ref<void()> body) {
  Block steps;
  Block* outer = std::exchange(block_, &steps);
  descend();
  body();
  --nesting_;
  block_ = outer;
  return steps;
}

void Reader::meet_other_core() {
  if (program.cross_core == nullptr) program.cross_core = op;
}

Program read_program(const Role& role, const chip::Chip& chip, const CheckOptions& options) {
  Reader reader(role, chip, options);
  mlir::func::FuncOp function = role.function;
  Program& program = reader.program;
  program.function = function;
  program.core = role.core;
  program.is_written.resize(function.getNumArguments());
  reader.is_shared = role.has_neighbours && !pto::stated_core(function);
  if (function.getNumArguments() > max_parameters) reader.refuse("so many parameters");
  for (const mlir::BlockArgument argument : function.getArguments()) {
    program.pointers.push_back(argument);
    reader.define(argument, read_parameter(reader, argument));
  }
  if (!function.getBody().hasOneBlock()) reader.refuse("a function of several blocks");
  reader.read(function.front());
  program.end = reader.position + 1;
  find_uses(program);
  return std::move(program);
}

}  // namespace tw::ascend::checking
