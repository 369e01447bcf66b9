// The text of a .pto file, read for one chip.
#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include "runtime/finish.h"
#include "tilewright/detail/ptoas.h"

namespace tw::runtime {

/// A 950 if the text names that architecture, else Ascend910B1.
const chip::Chip& own_chip_of(std::string_view pto_text);

/// Reading throws CompileError, or for what Tilewright lacks a KernelError with that finding.
class PtoFile {
 public:
  PtoFile(std::string_view text, const std::string& file, const chip::Chip& chip);
  /// For its own chip. Text that names none may yet be meant for a 950, so that is tried too.
  PtoFile(std::string_view text, const std::string& file);

  /// The names of its kernels, and of all functions that a user can pick as one.
  std::vector<std::string> kernels() const;
  std::vector<std::string> functions() const;

  std::shared_ptr<const interpreter::Program> translate(std::string_view kernel,
                                                        const ascend::Options& options = {
                                                            .inserts_sync = false}) const;
  const chip::Chip& chip() const { return *chip_; }
  mlir::ModuleOp module() const { return *module_; }
  const KernelCopier& copier() const { return *copier_; }
  std::string print() const;
  /// One kernel, finished. With no name it is all functions, and can be asked for only once.
  std::string emit(std::string_view kernel, Stage stage, const EmitOptions& options,
                   const detail::PtoasOptions& ptoas = {}) const;

 private:
  void read(std::string_view text, const std::string& file, const chip::Chip& chip);

  const chip::Chip* chip_ = nullptr;
  std::unique_ptr<mlir::MLIRContext> context_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
  std::optional<KernelCopier> copier_;
};

}  // namespace tw::runtime
