#include "ascend/emit/emitter.h"

#include "ascend/emit/line_marks.h"
#include "ir/diagnostics.h"

namespace tw::ascend::emit {
namespace {

/// A longer expression reads better with a line of its own.
constexpr size_t max_folded_length = 48;

bool is_used_once_nearby(mlir::Value value) {
  return value.hasOneUse() && value.user_begin()->getBlock() == value.getParentBlock();
}

bool emit_by_family(Emitter& to, mlir::Operation* op) {
  for (const auto family : {emit_scalar, emit_memory, emit_control, emit_integer, emit_float}) {
    if (family(to, op)) return true;
  }
  return to.file.language.emit(to, op);
}

}  // namespace

std::string File::alias(const std::string& wish, const std::string& type) {
  std::string& name = alias_names[type];
  if (name.empty()) {
    name = names.type(wish);
    aliases.add("using " + name + " = " + type + ";", name);
  }
  return name;
}

std::string Emitter::name_for(mlir::Value value, llvm::StringRef fallback) {
  const llvm::StringRef name = source_name(value);
  if (!name.empty()) return names.variable(name);
  return names.variable(fallback.empty() ? describe(*this, value) : fallback);
}

Expr Emitter::variable(std::string name, mlir::Type type) {
  Expr result{std::move(name)};
  if (type.isIntOrIndex()) result.is_wide = width_of(type) == 64;
  if (type.isSignlessIntOrIndex()) result.range = Range::of_width(width_of(type));
  return result;
}

Expr Emitter::snapshot(const std::string& name, mlir::Type type, const Expr& value) {
  const std::string spelling = type_text(type, file.module.getLoc());
  const std::string declaration =
      llvm::isa<pto::PtrType>(type) ? spelling + " const " : "const " + spelling + " ";
  lines.add(declaration + name + " = " + value.text + ";", name);
  Expr result = variable(name, type);
  if (result.range.contains(value.range)) result.range = value.range;
  return result;
}

Expr Emitter::shorten(const Expr& index, const std::string& wish) {
  if (index.binding == Binding::Word || index.constant()) return index;
  return snapshot(names.variable(wish), mlir::IndexType::get(file.module.getContext()), index);
}

void Emitter::define(mlir::Value value, const Expr& pure, llvm::StringRef fallback) {
  const bool is_folded = source_name(value).empty() && is_used_once_nearby(value) &&
                         pure.text.size() <= max_folded_length;
  if (is_folded || pure.binding == Binding::Word || pure.constant()) {
    bind(value, pure);
  } else {
    read(value, pure, fallback);
  }
}

void Emitter::read(mlir::Value value, const Expr& impure, llvm::StringRef fallback) {
  bind(value, snapshot(name_for(value, fallback), value.getType(), impure));
}

void Emitter::invoke(const std::string& function, llvm::ArrayRef<std::string> arguments,
                     llvm::ArrayRef<std::string> parameters) {
  lines.add(function + (parameters.empty() ? "" : "<" + joined(parameters) + ">") + "(" +
            joined(arguments) + ");");
}

void Emitter::emit(mlir::Block& block) {
  for (mlir::Operation& op : block) {
    if (op.hasTrait<mlir::OpTrait::IsTerminator>()) break;
    const std::optional<pto::KernelKind> own = is_mixed && !core ? guarded_core(&op) : std::nullopt;
    if (own) lines.open_guard(macro_of(*own));
    emit(&op);
    if (own) lines.close_guard(macro_of(*own));
  }
}

void Emitter::emit(mlir::Operation* op) {
  for (const mlir::Value result : op->getResults()) {
    if (result.getType().isIntOrFloat()) type_text(result.getType(), op->getLoc());
  }
  const bool marks_lines = file.module->hasAttr(line_marks_attribute);
  if (marks_lines) lines.add(line_mark(ir::to_location(op->getLoc())));
  if (!emit_by_family(*this, op)) refuse(op->getLoc(), op->getName().getStringRef().str());
  // What follows may be the end of a loop or a branch.
  if (marks_lines) lines.add(line_mark(ir::to_location(op->getParentOp()->getLoc())));
}

void refuse(mlir::Location location, const std::string& what, const std::string& fix) {
  throw Refusal(location, what, fix);
}

}  // namespace tw::ascend::emit
