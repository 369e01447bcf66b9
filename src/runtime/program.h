// A verified kernel, apart from any device.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <memory>

#include "ascend/pipeline.h"
#include "chip/chip.h"
#include "cpu/target.h"
#include "tilewright/kernel.h"

namespace tw::interpreter {
struct Program;
}

namespace tw::toolchain {
class SourceKernel;
}

namespace tw::runtime {

class CompiledKernel;
class NpuKernels;
class PtoSource;

/// What a launch must check about a tensor, beyond its `Parameter`.
struct Layout {
  /// `mlir::ShapedType::kDynamic` where the kernel takes any.
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  bool is_read = false;
  /// In .pto text: "%x".
  std::string name;
  /// In C++, a pointer to bytes or to a struct, or a struct itself.
  bool takes_any_type = false;
  /// The size of a struct that is passed by value, else 0.
  size_t struct_bytes = 0;
};

/// Holds its IR as text, and no two compilations that run at once share a context for it. So it is
/// immutable and safe to share between threads.
class Program : public std::enable_shared_from_this<Program> {
 public:
  explicit Program(mlir::func::FuncOp kernel);
  /// A kernel of this .pto text, with its translation for the chip that it suits best.
  Program(std::shared_ptr<const PtoSource> pto, std::shared_ptr<const interpreter::Program> kernel);
  explicit Program(std::shared_ptr<const toolchain::SourceKernel> kernel);

  /// Every kernel in this tile IR. Throws CompileError, which names `file`.
  static std::vector<std::shared_ptr<const Program>> parse(std::string_view text,
                                                           std::string_view file);

  const std::string& name() const { return name_; }
  /// Whether it takes pointers, and is never compiled for the cpu: it is .pto text or C++.
  bool is_pto() const { return own_chip_ != nullptr; }
  /// Whether it is a buffer-level kernel, which the CPU runs on the model's arithmetic.
  bool has_local_buffers() const { return has_local_buffers_; }
  /// Null unless it is C++.
  const std::shared_ptr<const toolchain::SourceKernel>& source() const { return source_; }
  /// For a .pto kernel, the chip to use if the user names none.
  const chip::Chip* own_chip() const { return own_chip_; }
  /// Tile IR with source locations, or the whole .pto file.
  const std::string& text() const;
  /// Empty unless it is .pto text.
  std::string pto_file() const;
  std::span<const Parameter> parameters() const { return parameters_; }
  const Layout& layout(size_t parameter) const { return layouts_[parameter]; }
  /// Whether what it loads decides how long it runs, so that no earlier launch can tell.
  bool loops_on_data() const { return loops_on_data_; }

  std::string emit_tile() const;
  /// `stage` is PTO or its C++.
  std::string emit_pto(Stage stage, const chip::Chip& chip, const EmitOptions& asked) const;
  std::string emit_llvm(const cpu::Target& target) const;
  std::string emit_object(const cpu::Target& target) const;

  /// Throws UsageError if sync is to be inserted into C++.
  void check_sync_option(bool inserts_sync) const;
  /// Whether it gets the sync that it lacks even if nobody asks, as a kernel file can say.
  bool wants_sync() const { return wants_sync_; }
  /// A copy that does. No other thread may be using this one.
  std::shared_ptr<const Program> wanting_sync() const;

  /// The options that take effect: a tile kernel always gets its sync, and only inserted sync can
  /// allow for overlap.
  ascend::Options settle(ascend::Options options) const;
  /// Shows it as PTO that no pass has finished, in a module that the function may change.
  void with_pto(const chip::Chip& chip, const ascend::Options& options,
                llvm::function_ref<void(mlir::ModuleOp)> function) const;

  /// For the model. It is made once for each chip and options. Throws CompileError.
  std::shared_ptr<const interpreter::Program> translated(const chip::Chip& chip,
                                                         ascend::Options options) const;

  /// What the static verifiers say. Throws CompileError.
  ascend::CheckResult check(const chip::Chip& chip, bool inserts_sync, bool strict) const;

  /// With the sizes and strides of these arguments, which have been checked, in its types.
  std::shared_ptr<const Program> specialize(std::span<const detail::Argument> arguments) const;

  /// Where `CompiledKernel::of` remembers its answer, under its own lock.
  std::shared_ptr<CompiledKernel>& compiled(cpu::Isa isa) const {
    return compiled_[static_cast<size_t>(isa)];
  }

  NpuKernels& npu_kernels() const;

 private:
  template <class Function>
  auto with_kernel(Function function) const;
  /// Does work that may be long, and that an interrupt abandons. So the function must hold copies
  /// of all that it uses, except for this object and the chip.
  template <class Function>
  auto compile(Function function) const;

  void refuse_source() const;

  std::string name_;
  std::string text_;
  std::shared_ptr<const PtoSource> pto_;
  std::shared_ptr<const toolchain::SourceKernel> source_;
  const chip::Chip* own_chip_ = nullptr;
  bool wants_sync_ = false;
  bool loops_on_data_ = false;
  bool has_local_buffers_ = false;
  std::vector<Parameter> parameters_;
  std::vector<Layout> layouts_;
  mutable std::array<std::shared_ptr<CompiledKernel>, 3> compiled_;
  mutable std::shared_ptr<NpuKernels> npu_kernels_;
  mutable std::vector<std::pair<ascend::Options, std::shared_ptr<const interpreter::Program>>>
      translations_;
};

}  // namespace tw::runtime
