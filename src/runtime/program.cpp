#include "runtime/program.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/check/language.h"
#include "ascend/pipeline.h"
#include "cpu/pipeline.h"
#include "ir/diagnostics.h"
#include "ir/local/ops.h"
#include "ir/tile/kernel.h"
#include "ir/tile/ops.h"
#include "runtime/npu_code.h"
#include "runtime/pto_output.h"
#include "runtime/pto_source.h"
#include "runtime/queue.h"
#include "support/environment.h"
#include "support/interrupts.h"
#include "support/progress.h"
#include "support/text.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime {

using mlir::func::FuncOp;

/// Takes whatever a loop or branch carries to come from data.
static bool has_loop_on_data(FuncOp kernel) {
  llvm::DenseSet<mlir::Value> from_data;
  const auto uses_data = [&](mlir::ValueRange values) {
    return llvm::any_of(values, [&](mlir::Value value) { return from_data.contains(value); });
  };
  const auto visit = [&](mlir::Operation* op) {
    if (tile::reads_tensor(op) || op->getNumRegions() != 0 || uses_data(op->getOperands())) {
      from_data.insert_range(op->getResults());
    }
    if (llvm::isa<mlir::scf::WhileOp>(op)) return mlir::WalkResult::interrupt();
    auto loop = llvm::dyn_cast<mlir::scf::ForOp>(op);
    if (!loop) return mlir::WalkResult::advance();
    from_data.insert_range(loop.getRegionIterArgs());
    bool is_steered = uses_data(op->getOperands().take_front(loop.getNumControlOperands()));
    for (auto branch = op->getParentOfType<mlir::scf::IfOp>(); branch;
         branch = branch->getParentOfType<mlir::scf::IfOp>()) {
      is_steered = is_steered || from_data.contains(branch.getCondition());
    }
    return is_steered ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return kernel.walk<mlir::WalkOrder::PreOrder>(visit).wasInterrupted();
}

Program::Program(FuncOp kernel)
    : name_(kernel.getName()),
      text_(tile::print(kernel, tile::Locations::Keep)),
      loops_on_data_(has_loop_on_data(kernel)),
      has_local_buffers_(local::find_first(kernel) != nullptr) {
  for (const mlir::Value value : kernel.getArguments()) {
    Parameter& parameter = parameters_.emplace_back(Parameter{tile::element_type_of(value)});
    Layout& layout = layouts_.emplace_back();
    if (auto type = llvm::dyn_cast<tile::TensorType>(value.getType())) {
      parameter.rank = static_cast<int>(type.getRank());
      parameter.is_written = tile::is_written(value);
      layout = {type.getShape(), type.getStrides(), tile::is_read(value)};
    }
  }
  if (is_dumping()) dump_stage(name_, "tile.mlir", tile::print(kernel, tile::Locations::Omit));
}

Program::Program(std::shared_ptr<const PtoSource> pto,
                 std::shared_ptr<const interpreter::Program> kernel)
    : name_(kernel->name), pto_(std::move(pto)), own_chip_(&pto_->own_chip()) {
  for (const interpreter::Parameter& parameter : kernel->parameters) {
    parameters_.push_back(
        {parameter.target.element, parameter.is_pointer() ? 1 : 0, parameter.may_be_written});
    layouts_.push_back({.name = parameter.name});
  }
  translations_.emplace_back(ascend::Options{.inserts_sync = false}, std::move(kernel));
}

Program::Program(std::shared_ptr<const toolchain::SourceKernel> kernel)
    : name_(kernel->name()), source_(std::move(kernel)), own_chip_(&source_->own_chip()) {
  using Form = compat::ParameterType::Form;
  for (const auto& [name, type] : source_->parameters()) {
    parameters_.push_back({type.element, type.form == Form::Scalar ? 0 : 1, !type.is_const});
    layouts_.push_back(
        {.name = name,
         .takes_any_type = type.form == Form::PointerToBytes || type.form == Form::Struct,
         .struct_bytes = type.form == Form::Struct ? type.bytes : 0});
  }
}

const std::string& Program::text() const { return pto_ ? pto_->text() : text_; }

std::string Program::pto_file() const { return pto_ ? pto_->file() : ""; }

void Program::refuse_source() const {
  if (!source_) return;
  throw UsageError(cat("kernel '", name_,
                       "' is C++, which Tilewright can run on the model, but cannot translate or "
                       "check without an input; use `tilewright run`"),
                   {source_->file()});
}

void Program::check_sync_option(bool inserts_sync) const {
  if (!source_ || !inserts_sync) return;
  throw UsageError("sync can be inserted into a .pto file, but not into C++", {source_->file()});
}

std::shared_ptr<const Program> Program::wanting_sync() const {
  auto copy = std::make_shared<Program>(*this);
  copy->wants_sync_ = true;
  return copy;
}

std::vector<std::shared_ptr<const Program>> Program::parse(std::string_view text,
                                                           std::string_view file) {
  const auto context = tile::make_context();
  auto module = tile::parse(*context, text, file);
  std::vector<std::shared_ptr<const Program>> programs;
  for (const FuncOp kernel : module->getOps<FuncOp>()) {
    programs.push_back(std::make_shared<Program>(kernel));
  }
  return programs;
}

template <class Function>
auto Program::with_kernel(Function function) const {
  refuse_source();
  if (is_pto()) {
    throw UsageError(cat("kernel '", name_, "' is written in PTO, so it has no tile IR or LLVM IR"),
                     {pto_file()});
  }
  const auto context = tile::make_context();
  auto module = tile::parse(*context, text_, name_);
  return function(*module->getOps<FuncOp>().begin());
}

template <class Function>
auto Program::compile(Function function) const {
  const Progress progress("compiling", name_);
  return run_interruptibly(
      [function = std::move(function), alive = shared_from_this()] { return function(); });
}

std::string Program::emit_tile() const {
  return with_kernel([](FuncOp kernel) { return tile::print(kernel, tile::Locations::Omit); });
}

std::string Program::emit_pto(Stage stage, const chip::Chip& chip, const EmitOptions& asked) const {
  refuse_source();
  const EmitOptions options{asked.insert_sync || wants_sync_, asked.may_alias};
  if (!chip.has_pto() && stage != Stage::AscendC) {
    const auto line = [](FuncOp kernel) { return ir::to_location(kernel.getLoc()); };
    refuse_pto(chip, is_pto() ? Location{pto_file()} : with_kernel(line));
  }
  if (is_pto()) {
    return compile([this, stage, &chip, options] {
      return pto_->with_reading(&chip, [&](const PtoFile& file) {
        const bool is_unchanged = stage == Stage::Pto && !options.insert_sync;
        return is_unchanged ? file.print() : file.emit(name_, stage, options);
      });
    });
  }
  const ascend::Options how{.may_alias = options.may_alias,
                            .syncs_local_buffers = options.insert_sync};
  const auto emit = [this, stage, &chip, how](FuncOp kernel) {
    if (stage != Stage::Pto) return ascend::compile_to_cpp(kernel, chip, language_of(stage), how);
    std::string text = ascend::emit_pto(kernel, chip, how);
    dump_stage(name_, "pto", text);
    return text;
  };
  return compile([this, emit] { return with_kernel(emit); });
}

std::string Program::emit_llvm(const cpu::Target& target) const {
  if (has_local_buffers_) {
    throw UsageError(cat("kernel '", name_,
                         "' is a buffer-level kernel, which the CPU runs on the model's "
                         "arithmetic, so it has no LLVM IR; emit pto, pto-cpp or ascendc"));
  }
  return compile([this, target] {
    return with_kernel([&](FuncOp kernel) { return cpu::emit_llvm(kernel, target); });
  });
}

std::string Program::emit_object(const cpu::Target& target) const {
  return compile([this, target] {
    return with_kernel([&](FuncOp kernel) { return cpu::emit_object(kernel, target); });
  });
}

ascend::Options Program::settle(ascend::Options options) const {
  options.inserts_sync |= wants_sync_;
  options.syncs_local_buffers = options.inserts_sync && has_local_buffers_;
  options.inserts_sync |= !is_pto();
  options.may_alias &= options.inserts_sync;
  return options;
}

void Program::with_pto(const chip::Chip& chip, const ascend::Options& options,
                       llvm::function_ref<void(mlir::ModuleOp)> function) const {
  refuse_source();
  if (is_pto()) {
    pto_->with_reading(&chip, [&](const PtoFile& file) { function(*file.copier().copy(name_)); });
  } else {
    with_kernel([&](FuncOp kernel) { function(*ascend::lower_to_pto(kernel, chip, options)); });
  }
}

NpuKernels& Program::npu_kernels() const {
  const std::scoped_lock lock(queue_lists_mutex());
  if (!npu_kernels_) npu_kernels_ = std::make_shared<NpuKernels>();
  return *npu_kernels_;
}

std::shared_ptr<const interpreter::Program> Program::translated(const chip::Chip& chip,
                                                                ascend::Options options) const {
  options = settle(options);
  // This lock is safe across a fork, and is not held while translating.
  std::unique_lock lock(queue_lists_mutex());
  for (const auto& [made_with, translation] : translations_) {
    if (translation->chip == &chip && made_with == options) return translation;
  }
  lock.unlock();
  auto translation = compile([this, &chip, options] {
    if (is_pto()) {
      return pto_->with_reading(
          &chip, [&](const PtoFile& file) { return file.translate(name_, options); });
    }
    return with_kernel([&](FuncOp kernel) {
      return finish_for_model(KernelCopier(*ascend::lower_to_pto(kernel, chip, options)), name_,
                              chip, options);
    });
  });
  lock.lock();
  return translations_.emplace_back(options, std::move(translation)).second;
}

ascend::CheckResult Program::check(const chip::Chip& chip, bool inserts_sync, bool strict) const {
  refuse_source();
  const ascend::Options options = settle({.inserts_sync = inserts_sync});
  const Progress progress("checking", name_);
  if (is_pto()) {
    return pto_->with_reading(&chip, [&](const PtoFile& file) {
      return finish_for_check(file.copier(), name_, chip, options, strict);
    });
  }
  return with_kernel([&](FuncOp kernel) {
    const mlir::OwningOpRef<mlir::ModuleOp> module = ascend::lower_to_pto(kernel, chip, options);
    if (has_local_buffers_) ascend::mark_as_buffer_kernel(*module);
    return finish_for_check(KernelCopier(*module), name_, chip, options, strict);
  });
}

std::shared_ptr<const Program> Program::specialize(
    std::span<const detail::Argument> arguments) const {
  return with_kernel([&](FuncOp kernel) {
    for (auto [parameter, argument] : llvm::zip_equal(kernel.getArguments(), arguments)) {
      const auto* view = std::get_if<detail::RawView>(&argument);
      if (view == nullptr) continue;
      parameter.setType(tile::TensorType::get(llvm::ArrayRef(view->sizes.data(), view->rank),
                                              tile::element_of(parameter.getType()),
                                              llvm::ArrayRef(view->strides.data(), view->rank)));
    }
    kernel.setType(
        mlir::FunctionType::get(kernel.getContext(), kernel.front().getArgumentTypes(), {}));
    const auto fixed = std::make_shared<const Program>(kernel);
    return wants_sync_ ? fixed->wanting_sync() : fixed;
  });
}

}  // namespace tw::runtime
