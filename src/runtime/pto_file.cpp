#include "runtime/pto_file.h"

#include "interpreter/names.h"
#include "ir/pto/module.h"
#include "runtime/model_launch.h"
#include "runtime/pto_output.h"

namespace tw::runtime {

const chip::Chip& own_chip_of(std::string_view pto_text) {
  const chip::Chip* named = pto::named_chip(pto_text);
  const bool is_a5 = named != nullptr && named->family() == chip::Family::A5;
  return is_a5 ? *named : chip::find_chip("Ascend910B1");
}

PtoFile::PtoFile(std::string_view text, const std::string& file, const chip::Chip& chip) {
  read(text, file, chip);
}

PtoFile::PtoFile(std::string_view text, const std::string& file) {
  try {
    read(text, file, own_chip_of(text));
  } catch (const pto::SyntaxError&) {
    throw;
  } catch (const CompileError& first) {
    if (chip_->family() == chip::Family::A5) throw;
    try {
      read(text, file, *std::ranges::find(chip::chips(), chip::Family::A5, &chip::Chip::family));
    } catch (const Error&) {
      throw CompileError(first);
    }
  }
}

void PtoFile::read(std::string_view text, const std::string& file, const chip::Chip& chip) {
  chip_ = &chip;
  context_ = pto::make_context();
  try {
    module_ = pto::parse(*context_, text, file, chip);
  } catch (const pto::UnsupportedError& error) {
    throw error_of({.findings = {{Finding::Kind::Unsupported, error.location(), error.message()}}});
  }
  interpreter::restore_names(*module_, text, file);
  copier_.emplace(*module_);
}

std::vector<std::string> PtoFile::kernels() const { return pto::kernel_names(*module_); }

std::vector<std::string> PtoFile::functions() const {
  std::vector<std::string> names;
  for (auto function : pto::functions_of(*module_)) names.emplace_back(function.getName());
  return names;
}

std::shared_ptr<const interpreter::Program> PtoFile::translate(
    std::string_view kernel, const ascend::Options& options) const {
  return finish_for_model(copier(), kernel, *chip_, options);
}

std::string PtoFile::print() const { return ascend::print(*module_); }

std::string PtoFile::emit(std::string_view kernel, Stage stage, const EmitOptions& options,
                          const detail::PtoasOptions& ptoas) const {
  if (!kernel.empty()) {
    return finish_and_print(*copier().copy(kernel), kernel, stage, *chip_, options, ptoas);
  }
  const std::vector<std::string> names = kernels();
  return finish_and_print(*module_, names.empty() ? "module" : names.front(), stage, *chip_,
                          options, ptoas);
}

}  // namespace tw::runtime
