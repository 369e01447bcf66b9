#include "ir/pto/module.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include "ir/diagnostics.h"
#include "ir/pto/limits.h"
#include "ir/pto/normalize.h"
#include "ir/pto/ops.h"
#include "ir/source_text.h"
#include "support/text.h"

namespace tw::pto {
namespace {

using mlir::LogicalResult;
using mlir::success;
using Module = mlir::OwningOpRef<mlir::ModuleOp>;
namespace scf = mlir::scf;

/// The string that the text first gives to an attribute, outside comments. Empty if none.
llvm::StringRef find_setting(llvm::StringRef text, llvm::StringRef name) {
  for (size_t at = text.find(name); at != llvm::StringRef::npos; at = text.find(name, at + 1)) {
    llvm::StringRef rest = text.substr(at + name.size()).ltrim("\" \t\r\n");
    if (!rest.consume_front("=")) continue;
    rest = rest.ltrim();
    const llvm::StringRef line = text.slice(text.rfind('\n', at) + 1, at);
    if (rest.consume_front("\"") && !line.contains("//")) return rest.split('"').first;
  }
  return {};
}

/// MLIR refuses other dialects itself, and only its words tell that from a mistake in the text.
std::optional<std::string> foreign_operation(llvm::StringRef message) {
  if (!message.starts_with("Dialect `")) return std::nullopt;
  return message.split("custom op '").second.split('\'').first.str();
}

/// Keeps the first error that a context reports, and whether it is about something unsupported.
class FirstError {
 public:
  explicit FirstError(mlir::MLIRContext* context)
      : handler_(context, [this](mlir::Diagnostic& diagnostic) { keep(diagnostic); }) {}

  template <class Error>
  [[noreturn]] void raise(const std::string& advice = "") const {
    if (is_unsupported_) throw UnsupportedError(message_, location_);
    throw Error(message_ + advice, location_);
  }

 private:
  void keep(mlir::Diagnostic& diagnostic) {
    if (!message_.empty() || diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error) return;
    message_ = diagnostic.str();
    location_ = ir::to_location(diagnostic.getLocation());
    is_unsupported_ = is_unsupported(diagnostic);
    if (const std::optional<std::string> name = foreign_operation(message_)) {
      message_ = cat("the operation ", *name, " is not supported");
      is_unsupported_ = true;
    }
  }

  std::string message_;
  Location location_;
  bool is_unsupported_ = false;
  mlir::ScopedDiagnosticHandler handler_;
};

/// Refuses memrefs, unknown operations, and the parts of `scf` that do not run in order on one
/// core.
LogicalResult check_supported(mlir::Operation* op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<mlir::BaseMemRefType>)) {
    return unsupported(mlir::emitError(op->getLoc()))
           << "a memref is not supported; use !pto.ptr and pto.make_tensor_view";
  }
  const bool is_parallel = llvm::isa_and_present<scf::SCFDialect>(op->getDialect()) &&
                           !llvm::isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::ConditionOp,
                                      scf::YieldOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op);
  if (op->isRegistered() && !is_parallel) return success();
  return unsupported(mlir::emitError(op->getLoc()))
         << "the operation " << op->getName() << " is not supported";
}

/// Null after an error, which `error` then has. It throws one of syntax.
Module read(mlir::MLIRContext& context, const std::string& source, std::string_view file,
            const chip::Chip& chip, const FirstError& error) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source, file), llvm::SMLoc());
  // Only the positions of operations tell which were in generic form, and they take time to keep.
  mlir::AsmParserState positions;
  const bool has_generic_form = source.find("\"(") != std::string::npos;
  mlir::Block block;
  auto* dialect = context.getOrLoadDialect<PtoDialect>();
  dialect->target = chip.family();
  const LogicalResult parsed = mlir::parseAsmSourceFile(
      sources, &block, mlir::ParserConfig(&context, /*verifyAfterParse=*/false),
      has_generic_form ? &positions : nullptr);
  dialect->target.reset();
  if (failed(parsed)) error.raise<SyntaxError>();

  const auto start = mlir::FileLineColLoc::get(&context, file, 1, 1);
  Module module = mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, &context, start);
  if (!module) return nullptr;
  const mlir::WalkResult walked =
      module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) -> mlir::WalkResult {
        if (op->getDiscardableAttr(target_arch_attribute) || op == *module) {
          op->setDiscardableAttr(target_arch_attribute,
                                 mlir::StringAttr::get(&context, chip.pto_arch));
        }
        const auto* position = positions.getOpDef(op);
        const bool is_generic = position && *position->loc.Start.getPointer() == '"';
        return success(succeeded(check_supported(op)) &&
                       (!is_generic || succeeded(reorder_generic_operands(op))));
      });
  if (walked.wasInterrupted() || failed(mlir::verify(*module)) || failed(normalize(*module)) ||
      failed(check_limits(*module))) {
    return nullptr;
  }
  return module;
}

}  // namespace

std::unique_ptr<mlir::MLIRContext> make_context() {
  auto context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);
  context->loadDialect<PtoDialect, mlir::func::FuncDialect, mlir::math::MathDialect,
                       scf::SCFDialect>();
  context->printOpOnDiagnostic(false);
  // Front ends leave attributes of their own dialects on functions and modules.
  context->allowUnregisteredDialects();
  return context;
}

const chip::Chip* named_chip(std::string_view text) {
  std::string arch = find_setting(text, target_arch_attribute).lower();
  const llvm::StringRef device = find_setting(text, "pto.device-spec");
  if (arch.empty() && device.empty()) return nullptr;
  if (arch.empty()) {
    const auto found =
        std::ranges::find(chip::chips(), std::string_view(device), &chip::Chip::name);
    if (found != chip::chips().end() && found->has_pto()) return &*found;
    if (device.starts_with("Ascend950") || device.starts_with("Ascend910_95")) arch = "a5";
  }
  // A2 and A3 share an instruction set, which is also what ptoas takes any other name for.
  if (arch != "a3" && arch != "a5") arch = "a2";
  return &*std::ranges::find(chip::chips(), arch, &chip::Chip::pto_arch);
}

Module parse(mlir::MLIRContext& context, std::string_view text, std::string_view file,
             const chip::Chip& chip) {
  const ir::Source source = ir::prepare_source(text, file, "PTO");
  FirstError error(&context);
  if (failed(check_limits(source.outline, mlir::StringAttr::get(&context, file)))) {
    error.raise<CompileError>();
  }
  if (Module module = read(context, source.text, file, chip, error)) return module;

  const chip::Chip* named = named_chip(source.text);
  if (!named || named->family() == chip.family() ||
      !read(context, source.text, file, *named, error)) {
    error.raise<CompileError>();
  }
  error.raise<CompileError>(cat("; the file is written for ", named->pto_arch,
                                " and was checked for ", chip.name, ", so try --soc ",
                                named->name));
}

mlir::func::FuncOp callee_of(mlir::func::CallOp call) {
  auto callee =
      mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
  return callee && !callee.isExternal() ? callee : nullptr;
}

}  // namespace tw::pto
