// A kernel's parameters, and the walk that hands each operation to its family.

#include "interpreter/cores.h"
#include "interpreter/translator.h"
#include "ir/diagnostics.h"
#include "ir/pto/hidden_parameters.h"
#include "ir/pto/kernels.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

using mlir::func::FuncOp;

/// Of regions and calls together. It keeps the walk's own stack small.
constexpr int max_depth = 256;

Register add_parameter(Translator& to, mlir::BlockArgument argument) {
  const Register target = to.make_register(argument);
  const bool is_scalar =
      target.file == Register::File::Scalar &&
      (target.element == ElementType::Mask || target.type.width == 8 * size_of(target.element)) &&
      target.type.kind != ScalarType::Kind::F64;
  if (!is_scalar && !llvm::isa<pto::PtrType>(argument.getType())) {
    std::string type;
    llvm::raw_string_ostream(type) << argument.getType();
    refuse(argument.getLoc(), cat("a kernel parameter of type ", type,
                                  "; the host can pass pointers, integers, f16, bf16 and f32"));
  }
  to.program.parameters.push_back({name_of(argument), target});
  return target;
}

/// Returns nothing unless the launch supplies the parameter.
std::optional<Register> add_hidden_parameter(Translator& to, FuncOp function,
                                             mlir::BlockArgument argument) {
  const auto marked = [&](llvm::StringRef name) {
    return function.getArgAttr(argument.getArgNumber(), name);
  };
  const mlir::Attribute workspace = marked(pto::workspace_attribute);
  if (!workspace && !marked(pto::ffts_attribute) && !marked(pto::blocks_attribute)) {
    return std::nullopt;
  }
  const Register target = to.make_register(argument);
  if (marked(pto::blocks_attribute)) {
    if (!argument.getType().isInteger(64)) {
      refuse(argument.getLoc(), cat(pto::blocks_attribute.str(), " on anything but an i64"));
    }
    to.program.block_count = target;
    return target;
  }
  const auto bytes = llvm::dyn_cast_if_present<mlir::IntegerAttr>(workspace);
  const bool has_size = bytes && bytes.getType().isSignlessInteger(64) && bytes.getInt() > 0;
  if (!llvm::isa<pto::PtrType>(argument.getType()) || (workspace && !has_size)) {
    refuse(argument.getLoc(), "a workspace that is not a pointer with a positive size in bytes");
  }
  if (workspace) to.program.workspaces.push_back({name_of(argument), bytes.getInt(), target});
  return target;
}

/// The registers of each part's parameters.
std::vector<std::vector<Register>> add_parameters(Translator& to, llvm::ArrayRef<FuncOp> parts) {
  llvm::DenseMap<mlir::Value, Register> registers;
  for (const pto::Receivers& receivers : pto::launch_parameters(parts)) {
    if (!pto::agree_in_type(receivers)) {
      throw CompileError(cat("the two functions of a kernel take the same arguments, but differ "
                             "in the type of parameter ",
                             to.program.parameters.size(), "; call them from an entry function"),
                         ir::to_location(parts.back()->getLoc()));
    }
    const std::optional<Register> hidden =
        parts.size() == 1 ? add_hidden_parameter(to, parts[0], receivers[0]) : std::nullopt;
    const Register target = hidden ? *hidden : add_parameter(to, receivers[0]);
    for (const mlir::Value receiver : receivers) registers[receiver] = target;
  }
  std::vector<std::vector<Register>> all;
  for (FuncOp part : parts) {
    std::vector<Register>& arguments = all.emplace_back();
    for (const mlir::Value argument : part.getArguments()) {
      const auto launched = registers.find(argument);
      const bool is_launched = launched != registers.end();
      arguments.push_back(is_launched ? launched->second : to.make_register(argument));
      if (!is_launched) to.emit(steps::subblock_index, {}, arguments.back());
    }
  }
  return all;
}

void translate_operation(Translator& to, mlir::Operation* op) {
  for (const auto family : {translate_instruction, translate_scalar, translate_memory,
                            translate_control, translate_sync, translate_queue}) {
    if (family(to, op)) return;
  }
  refuse(op->getLoc(), op->getName().getStringRef().str());
}

}  // namespace

void translate_block(Translator& to, mlir::Block& block) {
  if (++to.depth > max_depth) {
    refuse(block.getParentOp()->getLoc(),
           cat("calls, loops and branches that are nested more than ", max_depth, " deep"));
  }
  for (mlir::Operation& op : block.without_terminator()) {
    to.start_site(&op);
    // As ptoas does, give work that stands in no section to the core that can do it.
    const bool is_shared = !to.core && to.program.shape.cores() > 1;
    translate_for(to, is_shared ? implied_core(&op) : std::nullopt,
                  [&] { translate_operation(to, &op); });
  }
  --to.depth;
}

void translate_for(Translator& to, std::optional<model::CoreKind> core,
                   llvm::function_ref<void()> body) {
  if (!core || core == to.core || to.program.shape.kind == model::CoreKind::Whole) {
    body();
    return;
  }
  const size_t guard = to.emit(steps::jump_unless_core, {to.constant(*core)});
  const std::optional<model::CoreKind> outer = std::exchange(to.core, core);
  body();
  to.core = outer;
  to.land(guard);
}

std::shared_ptr<const Program> translate(mlir::ModuleOp module, std::string_view kernel,
                                         const chip::Chip& chip,
                                         const std::optional<Finding>& fault) {
  const std::vector<FuncOp> parts = pto::parts_of_kernel(module, kernel);
  auto program = std::make_shared<Program>();
  program->name = kernel;
  program->chip = &chip;
  program->shape = chip.family() == chip::Family::Ascend310P
                       ? model::BlockShape{model::CoreKind::Whole}
                       : block_shape(parts);

  Translator to(*program);
  to.start_site(parts.at(0));
  std::vector<std::vector<Register>> arguments;
  try {
    arguments = add_parameters(to, parts);
  } catch (const Refusal& refusal) {
    throw CompileError(refusal.finding.message, refusal.finding.location);
  }
  try {
    if (fault) throw Refusal(*fault);
    for (const auto& [part, given] : llvm::zip_equal(parts, arguments)) {
      translate_function(to, part, given);
    }
  } catch (const Refusal& refusal) {
    program->faults.push_back(refusal.finding);
  }
  to.finish();
  return program;
}

}  // namespace tw::interpreter
