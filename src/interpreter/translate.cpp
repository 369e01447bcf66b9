// A kernel's parameters, and the walk that hands each operation to its family.

#include "interpreter/kernels.h"
#include "interpreter/translator.h"
#include "ir/diagnostics.h"
#include "ir/pto/hidden_parameters.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

using mlir::func::FuncOp;

/// Of regions and calls together. It keeps the walk's own stack small.
constexpr int max_depth = 256;

/// PyPTO's runtime gives this to the vector half of a pair. It differs between a block's cores, so
/// no launch could.
bool is_subblock_index(mlir::Value parameter) {
  return name_of(parameter) == "%__pypto_spmd_subblock_idx" && parameter.getType().isIntOrIndex();
}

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

/// The two functions of a pair share their parameters by position.
std::vector<std::vector<Register>> add_parameters(Translator& to, llvm::ArrayRef<FuncOp> parts) {
  std::vector<mlir::Type> types;
  std::vector<std::vector<Register>> all;
  for (FuncOp part : parts) {
    std::vector<Register>& arguments = all.emplace_back();
    size_t position = 0;
    for (const mlir::BlockArgument argument : part.getArguments()) {
      if (parts.size() > 1 && is_subblock_index(argument)) {
        arguments.push_back(to.make_register(argument));
        to.emit(steps::subblock_index, {}, arguments.back());
        continue;
      }
      if (const auto hidden =
              parts.size() == 1 ? add_hidden_parameter(to, part, argument) : std::nullopt) {
        arguments.push_back(*hidden);
        continue;
      }
      if (position == types.size()) {
        types.push_back(argument.getType());
        add_parameter(to, argument);
      } else if (types[position] != argument.getType()) {
        throw CompileError(cat("the two functions of a kernel take the same arguments, but differ "
                               "in the type of parameter ",
                               position, "; call them from an entry function"),
                           ir::to_location(part.getLoc()));
      }
      arguments.push_back(to.program.parameters[position++].target);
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
  const std::vector<FuncOp> parts = parts_of_kernel(module, kernel);
  auto program = std::make_shared<Program>();
  program->name = kernel;
  program->chip = &chip;
  program->shape = chip.family() == chip::Family::Ascend310P
                       ? model::BlockShape{model::CoreKind::Whole}
                       : block_shape(parts, chip.family() == chip::Family::A5);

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
