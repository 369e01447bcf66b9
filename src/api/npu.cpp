#include "tilewright/detail/npu.h"

#include "runtime/allocation.h"
#include "runtime/device.h"
#include "runtime/kernel_file.h"
#include "support/text.h"

namespace tw::detail {

int count_cards() { return npu::count_cards(); }

std::shared_ptr<runtime::Allocation> borrow_on_card(int card, void* address) {
  return std::make_shared<runtime::Allocation>(npu::Card::open(card), address);
}

std::vector<std::string> build_kernels(const std::string& path,
                                       const std::vector<AnyKernel>& kernels, std::string_view soc,
                                       const EmitOptions& options) {
  const chip::Chip* named = runtime::named_chip(soc);
  const runtime::Route route = runtime::Route::from_environment();
  const std::optional<npu::Cann> cann = npu::Cann::find();
  const bool can_build = cann && cann->find_compiler();

  std::vector<runtime::SavedKernel> saved;
  std::vector<std::string> lines;
  for (const AnyKernel& kernel : kernels) {
    auto& [program, code] = saved.emplace_back(runtime::SavedKernel{Impl::of(kernel)});
    if (program->source()) continue;  // The file refuses it.
    const chip::Chip& chip = runtime::chip_for(*program, named);
    try {
      code = runtime::NpuCode::generate(*program, chip, options, route);
    } catch (const CompileError& error) {
      if (named != nullptr) throw;
      lines.push_back(cat(kernel.name(), ": no code for ", chip.name, ": ", error.message()));
      continue;
    }
    if (can_build) code->build(*cann);
    lines.push_back(cat(kernel.name(), ": the source for ", chip.name,
                        can_build ? ", and its binary" : "; no binary, as bisheng is not here"));
  }
  runtime::write_kernel_file(path, saved);
  return lines;
}

}  // namespace tw::detail
