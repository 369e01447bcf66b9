#include "tilewright/kernel.h"

#include "api/recording.h"
#include "ir/pto/module.h"
#include "runtime/arguments.h"
#include "runtime/compiled_kernel.h"
#include "runtime/device.h"
#include "runtime/kernel_file.h"
#include "runtime/pto_file.h"
#include "support/text.h"
#include "tilewright/detail/parameters.h"
#include "tilewright/detail/ptoas.h"
#include "toolchain/source_kernel.h"

namespace tw {

static_assert(detail::RawView::max_rank == tile::max_rank && cpu::abi::max_rank == tile::max_rank);

AnyKernel::AnyKernel(std::string_view name, std::span<const Parameter> declared,
                     const std::function<void(detail::Handles)>& body, detail::Where where) {
  api::Recording recording(name, Location::from(where));
  frontend::Builder& builder = recording.builder();
  std::vector<detail::Handle> parameters;
  for (const Parameter& parameter : declared) {
    parameters.push_back(recording.wrap(parameter.rank == 0
                                            ? builder.add_scalar_parameter(parameter.element)
                                            : builder.add_tensor_parameter(parameter.element)));
  }
  body(parameters);
  impl_ = std::make_shared<runtime::Program>(builder.finish());
}

AnyKernel AnyKernel::load(const std::string& path, std::string_view name) {
  return AnyKernel(runtime::read_kernel(path, name));
}

const std::string& AnyKernel::name() const { return impl_->name(); }

std::span<const Parameter> AnyKernel::parameters() const { return impl_->parameters(); }

std::string AnyKernel::emit(Stage stage, std::string_view soc, const EmitOptions& options) const {
  const chip::Chip& chip = runtime::chip_for(*impl_, runtime::named_chip(soc));
  switch (stage) {
    case Stage::Tile: return impl_->emit_tile();
    case Stage::Pto:
    case Stage::PtoCpp:
    case Stage::AscendC: return impl_->emit_pto(stage, chip, options);
    case Stage::Llvm: return impl_->emit_llvm(cpu::Target::host());
  }
  throw UsageError("emit: unknown stage");
}

void AnyKernel::compile(const Device& device) const {
  const runtime::Device& target = *detail::Impl::of(device);
  if (target.card()) {
    target.load(*impl_, /*may_alias=*/false);
  } else if (impl_->source()) {
    impl_->source()->prepare(target.chip_for(*impl_));
  } else if (target.interprets(*impl_)) {
    impl_->translated(target.chip_for(*impl_), {target.model_options().insert_sync});
  } else {
    runtime::CompiledKernel::of(*impl_, target.target());
  }
}

void AnyKernel::check_signature(std::span<const Parameter> declared, detail::Where where) const {
  const auto fail = [&](const std::string& cause) {
    throw UsageError(cat("kernel '", name(), "' ", cause), Location::from(where));
  };
  if (declared.size() != parameters().size()) {
    fail(cat("has ", count_text(parameters().size(), "parameter"), ", but this type gives it ",
             declared.size()));
  }
  for (const auto [index, stated, actual] : llvm::enumerate(declared, parameters())) {
    const bool fits = stated.element == actual.element || impl_->layout(index).takes_any_type;
    if (!fits || (stated.rank == 0) != (actual.rank == 0)) {
      fail(cat("takes ", runtime::describe(actual), " as parameter ", index,
               ", but this type gives it ", runtime::describe(stated)));
    }
    if (actual.is_written && !stated.is_written) {
      fail(cat("writes parameter ", index, ", but this type makes it const"));
    }
  }
}

AnyKernel AnyKernel::with_layouts_of(std::span<const detail::Argument> arguments) const {
  runtime::check_arguments(*impl_, arguments);
  return impl_->is_pto() ? *this : AnyKernel(impl_->specialize(arguments));
}

void save_kernels(const std::string& path, const std::vector<AnyKernel>& kernels) {
  std::vector<runtime::SavedKernel> saved;
  saved.reserve(kernels.size());
  for (const AnyKernel& kernel : kernels) saved.push_back({detail::Impl::of(kernel)});
  runtime::write_kernel_file(path, saved);
}

std::vector<AnyKernel> load_kernels(const std::string& path) {
  const runtime::Programs programs = runtime::read_kernels(path);
  return {programs.begin(), programs.end()};
}

bool detail::takes_pointers(const AnyKernel& kernel) { return Impl::of(kernel)->is_pto(); }

const std::string& detail::parameter_name(const AnyKernel& kernel, size_t index) {
  return Impl::of(kernel)->layout(index).name;
}

std::string detail::compile_pto(std::string_view text, const std::string& file, Stage stage,
                                std::string_view soc, const EmitOptions& options,
                                const PtoasOptions& ptoas) {
  const chip::Chip* named = runtime::named_chip(soc);
  const runtime::PtoFile read =
      named != nullptr ? runtime::PtoFile(text, file, *named) : runtime::PtoFile(text, file);
  return read.emit({}, stage, options, ptoas);
}

std::string_view detail::soc_named_in(std::string_view pto_text) {
  const chip::Chip* named = pto::named_chip(pto_text);
  return named != nullptr ? named->name : "";
}

}  // namespace tw
