#include "api/recording.h"

#include <atomic>

namespace tw::api {
namespace {

thread_local Recording* active = nullptr;

}  // namespace

Recording::Recording(std::string_view kernel_name, const Location& location)
    : builder_(kernel_name, location), outer_(active) {
  open_scope();
  active = this;
}

Recording::~Recording() { active = outer_; }

Recording* Recording::current() { return active; }

Recording& Recording::at(detail::Where where) {
  if (active == nullptr) {
    throw CompileError(
        "this operation belongs inside a kernel; pass its function to tw::Kernel instead of "
        "calling it",
        Location::from(where));
  }
  if (where.line() != 0) active->builder_.at(Location::from(where));
  return *active;
}

detail::Handle Recording::wrap(mlir::Value value) {
  values_.push_back(value);
  return {id(), static_cast<uint32_t>(values_.size() - 1)};
}

std::vector<detail::Handle> Recording::wrap(llvm::ArrayRef<mlir::Value> values) {
  std::vector<detail::Handle> handles;
  for (const mlir::Value value : values) handles.push_back(wrap(value));
  return handles;
}

mlir::Value Recording::unwrap(detail::Handle handle) {
  if (handle.recording != id()) {
    builder_.fail("this uses a value of another kernel; compute it again, or pass it in a tensor");
  }
  if (!values_[handle.index]) {
    builder_.fail("this uses a value that has left its loop through an object; use a variable");
  }
  return builder_.visible(values_[handle.index]);
}

frontend::Operand Recording::unwrap(const detail::Operand& operand) {
  if (const auto* literal = std::get_if<detail::Literal>(&operand)) return *literal;
  return unwrap(std::get<detail::Handle>(operand));
}

frontend::Values Recording::unwrap(detail::Handles handles) {
  frontend::Values values;
  for (const detail::Handle handle : handles) values.push_back(unwrap(handle));
  return values;
}

llvm::SmallVector<frontend::Operand> Recording::unwrap(detail::Operands operands) {
  llvm::SmallVector<frontend::Operand> result;
  for (const detail::Operand& operand : operands) result.push_back(unwrap(operand));
  return result;
}

void Recording::set_name(detail::Handle handle, std::string_view name) {
  mlir::Value value = handle.recording == id() ? values_[handle.index] : nullptr;
  if (!value || llvm::isa<mlir::NameLoc>(value.getLoc())) return;
  // The results of one operation share its location, and equal constants become one.
  mlir::Operation* maker = value.getDefiningOp();
  if (maker != nullptr && (maker->getNumResults() > 1 || maker->getNumRegions() != 0 ||
                           llvm::isa<tile::ConstantOp>(maker)))
    return;
  value.setLoc(mlir::NameLoc::get(mlir::StringAttr::get(value.getContext(), name), value.getLoc()));
}

void Recording::open_scope() {
  static std::atomic<uint64_t> last = 0;
  scopes_.push_back(++last);
}

size_t Recording::checkpoint() {
  checkpoints_.push_back({builder_.position(), values_.size(), scopes_.size()});
  return checkpoints_.size() - 1;
}

void Recording::roll_back(size_t checkpoint) {
  const Checkpoint state = checkpoints_.at(checkpoint);
  builder_.roll_back(state.position);
  std::ranges::fill(llvm::drop_begin(values_, state.values), mlir::Value());
  scopes_.resize(state.scopes);
  checkpoints_.resize(checkpoint + 1);
}

void Recording::check_assignment(uint64_t scope, detail::Handle value) const {
  if (value.recording != id() || !llvm::is_contained(llvm::drop_end(scopes_), scope)) return;
  // An assignment operator cannot learn where it is called, so this names the nearest known place.
  mlir::Value assigned = values_[value.index];
  mlir::Operation* construct = builder_.open_construct();
  if (construct->isAncestor(assigned.getParentBlock()->getParentOp())) {
    throw CompileError(
        "this value is assigned to a variable from outside its loop or branch, whose body is "
        "recorded only once; return it from the body to carry it",
        ir::to_location(assigned.getLoc()));
  }
  throw CompileError(
      "the body of this loop or branch assigns to a variable from outside it, but is recorded only "
      "once; return a tile or scalar from the body to carry it, and pick a tensor with tw::branch",
      ir::to_location(construct->getLoc()));
}

}  // namespace tw::api
